//! Vendor and legacy names that Khronos's current headers lack. Each group states its source.

use super::{
    cl_bitfield, cl_char, cl_context_properties, cl_device_info,
    cl_external_memory_handle_type_khr, cl_gl_platform_info, cl_int, cl_mem_flags, cl_properties,
    cl_uint,
};

// From `CL/cl_ext.h` in NVIDIA's wheel nvidia-cuda-opencl-cu12 12.9.19.

/// NVIDIA: the number of copy engines, as a `cl_uint`.
pub const CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV: cl_device_info = 0x4007;
/// NVIDIA: the PCI bus, as a `cl_uint`.
pub const CL_DEVICE_PCI_BUS_ID_NV: cl_device_info = 0x4008;
/// NVIDIA: the PCI device number (the 6 in `0000:00:06.0`), as a `cl_uint`. It is not a physical
/// slot, and does not include the PCI function number, although `clinfo` decodes it that way.
pub const CL_DEVICE_PCI_SLOT_ID_NV: cl_device_info = 0x4009;
/// NVIDIA: the PCI domain, as a `cl_uint`.
pub const CL_DEVICE_PCI_DOMAIN_ID_NV: cl_device_info = 0x400A;
/// `cl_khr_external_memory_dx`: a Direct3D 11 texture, by its NT handle.
pub const CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KHR: cl_external_memory_handle_type_khr = 0x2063;
/// `cl_khr_external_memory_dx`: a Direct3D 11 texture, by its global share handle.
pub const CL_EXTERNAL_MEMORY_HANDLE_D3D11_TEXTURE_KMT_KHR: cl_external_memory_handle_type_khr =
    0x2064;
/// `cl_khr_external_memory_dx`: a Direct3D 12 heap.
pub const CL_EXTERNAL_MEMORY_HANDLE_D3D12_HEAP_KHR: cl_external_memory_handle_type_khr = 0x2065;
/// `cl_khr_external_memory_dx`: a Direct3D 12 resource.
pub const CL_EXTERNAL_MEMORY_HANDLE_D3D12_RESOURCE_KHR: cl_external_memory_handle_type_khr = 0x2066;

// From `OpenCL/cl_gl_ext.h` in Apple's OpenCL framework.

/// Apple: the context property whose value is a CGL share group.
pub const CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE: cl_context_properties = 0x1000_0000;
/// Apple: the device behind a CGL context's current virtual screen.
pub const CL_CGL_DEVICE_FOR_CURRENT_VIRTUAL_SCREEN_APPLE: cl_gl_platform_info = 0x1000_0002;
/// Apple: the devices behind all of a CGL context's virtual screens.
pub const CL_CGL_DEVICES_FOR_SUPPORTED_VIRTUAL_SCREENS_APPLE: cl_gl_platform_info = 0x1000_0003;
/// Apple: the error for an invalid CGL context. Khronos's GL sharing extension uses the same code.
pub const CL_INVALID_GL_CONTEXT_APPLE: cl_int = -1000;

// From `CL/cl_ext.h` in Debian's opencl-c-headers 3.0~2023.02.06.

/// `cl_ext_atomic_counters_32` and `_64`: how many counters a kernel may take, as a `cl_uint`.
pub const CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT: cl_device_info = 0x4032;
/// AMD: the context property that includes devices that are not installed.
pub const CL_CONTEXT_OFFLINE_DEVICES_AMD: cl_context_properties = 0x403F;
/// AMD: the first `cl_uint` of a `CL_DEVICE_TOPOLOGY_AMD` that describes a PCI Express device.
pub const CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD: cl_uint = 1;
/// AMD: puts a buffer in device memory that the host can address.
pub const CL_MEM_USE_PERSISTENT_MEM_AMD: cl_mem_flags = 1 << 6;
/// Starts a list of devices, for revision 0.9.0 of semaphores and external memory.
pub const CL_DEVICE_HANDLE_LIST_KHR: cl_properties = 0x2051;
/// Ends a list that [`CL_DEVICE_HANDLE_LIST_KHR`] starts.
pub const CL_DEVICE_HANDLE_LIST_END_KHR: cl_properties = 0;
/// Arm: the result type of the `CL_EVENT_COMMAND_TERMINATION_REASON_ARM` query.
pub type cl_command_termination_reason_arm = cl_uint;
/// Imagination: the value of the property `CL_MEM_ALLOC_FLAGS_IMG`.
pub type cl_mem_alloc_flags_img = cl_bitfield;

record! {
    size = 24, align = 4;
    /// AMD: the result type of the `CL_DEVICE_TOPOLOGY_AMD` query.
    #[repr(C)]
    pub union cl_device_topology_amd {
        pub raw: cl_device_topology_amd_raw,
        pub pcie: cl_device_topology_amd_pcie,
    }
}

record! {
    size = 24, align = 4;
    /// AMD: a topology of any kind.
    #[derive(Debug, PartialEq)]
    #[repr(C)]
    pub struct cl_device_topology_amd_raw {
        pub type_: cl_uint,
        pub data: [cl_uint; 5],
    }
}

record! {
    size = 24, align = 4;
    /// AMD: a topology whose `type_` is [`CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD`]. `bus` is signed, so
    /// cast it with `as u8` to read a bus number above 127.
    #[derive(Debug, PartialEq)]
    #[repr(C)]
    pub struct cl_device_topology_amd_pcie {
        pub type_: cl_uint,
        pub unused: [cl_char; 17],
        pub bus: cl_char,
        pub device: cl_char,
        pub function: cl_char,
    }
}
