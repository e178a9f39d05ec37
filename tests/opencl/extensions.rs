//! Calls through the extension tables other than command buffers, and vendor-specific queries.

use std::ptr::{null, null_mut};

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::offers::{require, require_revision};
use crate::support::{Device, Session, check, create, text, value};

const TRIPLE: &std::ffi::CStr = c"kernel void run(global int *x) { x[get_global_id(0)] *= 3; }";

pub fn a_kernel_writes_unified_shared_memory(session: &Session) -> Outcome {
    let (Session { device, context, queue }, mut numbers) = (session, [1, 2, 3, 4]);
    device.require("cl_intel_unified_shared_memory")?;
    let (size, host) = (size_of_val(&numbers), numbers.as_mut_ptr().cast());
    let kernel = session.build(TRIPLE).unwrap();
    unsafe {
        let usm = require_revision(cl_intel_unified_shared_memory::try_load(device.platform))?;
        let (allocate, copy) =
            (usm.clDeviceMemAllocINTEL.unwrap(), usm.clEnqueueMemcpyINTEL.unwrap());
        let memory = create(|status| allocate(*context, device.id, null(), size, 0, status));
        let describe = usm.clGetMemAllocInfoINTEL.unwrap();
        let kind: cl_unified_shared_memory_type_intel = value(|size, out, needed| {
            describe(*context, memory, CL_MEM_ALLOC_TYPE_INTEL, size, out, needed)
        });
        assert_eq!(kind, CL_MEM_TYPE_DEVICE_INTEL);
        check(copy(*queue, CL_BLOCKING, memory, host, size, 0, null(), null_mut()));
        check(usm.clSetKernelArgMemPointerINTEL.unwrap()(kernel, 0, memory));
        session.launch(kernel, &[], 4);
        check(copy(*queue, CL_BLOCKING, host, memory, size, 0, null(), null_mut()));
        check(usm.clMemBlockingFreeINTEL.unwrap()(*context, memory));
    }
    assert_eq!(numbers, [3, 6, 9, 12]);
    Ok(())
}

/// PoCL 7.1's platform and device list this extension at revisions with different signatures.
pub fn a_kernel_takes_a_buffers_device_address(session: &Session) -> Outcome {
    session.device.require("cl_ext_buffer_device_address")?;
    let mut numbers: [cl_int; 4] = [1, 2, 3, 4];
    let (size, host) = (size_of_val(&numbers), numbers.as_mut_ptr().cast());
    let kernel = session.build(TRIPLE).unwrap();
    let properties = [CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE.into(), 0];
    unsafe {
        let table =
            require_revision(cl_ext_buffer_device_address::try_load(session.device.platform))?;
        let (list, flags) = (properties.as_ptr(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR);
        let buffer = create(|status| {
            clCreateBufferWithProperties(session.context, list, flags, size, host, status)
        });
        let address: cl_mem_device_address_ext = value(|size, out, needed| {
            clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, size, out, needed)
        });
        check(table.clSetKernelArgDevicePointerEXT.unwrap()(kernel, 0, address + 8));
        session.launch(kernel, &[], 2);
        session.take(buffer, &mut numbers);
    }
    assert_eq!(numbers, [1, 2, 9, 12]);
    Ok(())
}

/// PoCL lists this extension at 2.1.0, a revision that does not exist.
pub fn a_program_is_made_from_spir_v(session: &Session) -> Outcome {
    session.device.require("cl_khr_il_program")?;
    require(session.device.text(CL_DEVICE_IL_VERSION_KHR).contains("SPIR-V_1.0"), "SPIR-V 1.0")?;
    require(session.device.info::<cl_uint>(CL_DEVICE_ADDRESS_BITS) == 64, "64-bit addresses")?;
    #[rustfmt::skip]
    let module: [u32; 30] = [
        0x0723_0203, 0x1_0000, 0, 5, 0,                 // SPIR-V 1.0, with ids below 5
        0x2_0011, 4, 0x2_0011, 6,                       // capabilities Addresses and Kernel
        0x3_000E, 2, 2,                                 // 64-bit OpenCL memory
        0x4_000F, 6, 3, u32::from_le_bytes(*b"run\0"),  // %3 is the kernel `run`
        0x2_0013, 1, 0x3_0021, 2, 1,                    // %1 = void, %2 = fn() -> void
        0x5_0036, 1, 3, 0, 2,                           // %3 = a function of type %2
        0x2_00F8, 4, 0x1_00FD, 0x1_0038,                // that returns at once
    ];
    let (words, size) = (module.as_ptr().cast(), size_of_val(&module));
    unsafe {
        let table = require_revision(cl_khr_il_program::try_load(session.device.platform))?;
        let from_il = table.clCreateProgramWithILKHR.unwrap();
        let program = create(|status| from_il(session.context, words, size, status));
        let kept = value::<[u32; 30]>(|size, out, needed| {
            clGetProgramInfo(program, CL_PROGRAM_IL_KHR, size, out, needed)
        });
        assert_eq!(kept, module);
        check(clReleaseProgram(program));
    }
    Ok(())
}

pub fn a_kernel_reports_its_sub_groups(session: &Session) -> Outcome {
    let (device, local_size) = (session.device, 4usize);
    device.require("cl_khr_subgroups")?;
    let ask = require_revision(unsafe { cl_khr_subgroups::try_load(device.platform) })?
        .clGetKernelSubGroupInfoKHR;
    let (kernel, input) = (session.build(TRIPLE).unwrap(), (&raw const local_size).cast());
    let count = value::<usize>(|size, out, needed| unsafe {
        let what = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE_KHR;
        ask.unwrap()(kernel, device.id, what, size_of::<usize>(), input, size, out, needed)
    });
    assert!((1..=4).contains(&count), "{count}");
    Ok(())
}

pub fn a_kernel_suggests_a_work_size(session: &Session) -> Outcome {
    session.device.require("cl_khr_suggested_local_work_size")?;
    let table = require_revision(unsafe {
        cl_khr_suggested_local_work_size::try_load(session.device.platform)
    })?;
    let suggest = table.clGetKernelSuggestedLocalWorkSizeKHR.unwrap();
    let (kernel, mut local) = (session.build(c"kernel void run() {}").unwrap(), 0);
    check(unsafe { suggest(session.queue, kernel, 1, null(), &96, &mut local) });
    assert!((1..=96).contains(&local), "{local}");
    Ok(())
}

pub fn a_semaphore_is_signalled_and_awaited(session: &Session) -> Outcome {
    session.device.require("cl_khr_semaphore")?;
    let Device { platform, id } = session.device;
    #[rustfmt::skip]
    let properties = [
        CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR.into(),
        CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, id as cl_semaphore_properties_khr,
        CL_SEMAPHORE_DEVICE_HANDLE_LIST_END_KHR,
        0,
    ];
    unsafe {
        let table = require_revision(cl_khr_semaphore::try_load(platform))?;
        let new = table.clCreateSemaphoreWithPropertiesKHR.unwrap();
        let semaphore = create(|status| new(session.context, properties.as_ptr(), status));
        for enqueue in [table.clEnqueueSignalSemaphoresKHR, table.clEnqueueWaitSemaphoresKHR] {
            check(enqueue.unwrap()(session.queue, 1, &semaphore, null(), 0, null(), null_mut()));
        }
        check(clFinish(session.queue));
        check(table.clReleaseSemaphoreKHR.unwrap()(semaphore));
    }
    Ok(())
}

pub fn a_buffer_takes_a_content_size(session: &Session) -> Outcome {
    let listed = session.device.listed_on_platform();
    require(listed.contains("cl_pocl_content_size"), "cl_pocl_content_size")?;
    let table =
        require_revision(unsafe { cl_pocl_content_size::try_load(session.device.platform) })?;
    let set = table.clSetContentSizeBufferPoCL.unwrap();
    let (buffer, size, too_small) =
        (session.buffer(&[0u8; 64]), session.buffer(&[16u64]), session.buffer(&[16u8]));
    assert_ne!(unsafe { set(buffer, too_small) }, CL_SUCCESS);
    check(unsafe { set(buffer, size) });
    Ok(())
}

pub fn the_icd_table_leads_to_its_own_platform(session: &Session) -> Outcome {
    let (platform, mut listed) = (session.device.platform, [null_mut(); 16]);
    let list = unsafe { cl_khr_icd::load(platform) }.clIcdGetPlatformIDsKHR;
    require(list.is_some(), "a loader that does not keep cl_khr_icd to itself")?;
    check(unsafe { list.unwrap()(16, listed.as_mut_ptr(), null_mut()) });
    assert!(listed.contains(&platform));
    Ok(())
}

pub fn the_loader_names_itself(session: &Session) -> Outcome {
    // No extension list includes the ICD loader's own extensions, so check for the function.
    let ask = unsafe { cl_loader_info::load(session.device.platform) }.clGetICDLoaderInfoOCLICD;
    require(ask.is_some(), "a loader with cl_loader_info")?;
    let claimed =
        text(|size, out, needed| unsafe { ask.unwrap()(CL_ICDL_OCL_VERSION, size, out, needed) });
    let version = load().unwrap().version().unwrap();
    assert_eq!(claimed, format!("OpenCL {}.{}", version.major, version.minor));
    Ok(())
}

pub fn nvidias_queries_agree_with_khronoss(session: &Session) -> Outcome {
    let device = session.device;
    device.require("cl_nv_device_attribute_query")?;
    device.require("cl_khr_pci_bus_info")?;
    let pci: cl_device_pci_bus_info_khr = device.info(CL_DEVICE_PCI_BUS_INFO_KHR);
    let ask = |name| device.info::<cl_uint>(name);
    assert_eq!(ask(CL_DEVICE_PCI_DOMAIN_ID_NV), pci.pci_domain);
    assert_eq!(ask(CL_DEVICE_PCI_BUS_ID_NV), pci.pci_bus);
    assert_eq!(ask(CL_DEVICE_PCI_SLOT_ID_NV), pci.pci_device);
    // Any count is acceptable, but the driver must recognize the query.
    ask(CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV);
    Ok(())
}
