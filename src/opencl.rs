//! OpenCL 1.0 to 3.0, with GL and EGL sharing and the extensions.
//!
//! ```
//! use gpu_compute_sys::opencl::*;
//! use std::ptr::null_mut;
//!
//! let (mut platform, mut device) = (null_mut(), null_mut());
//! let mut bits: cl_device_fp_config = 0;
//! unsafe {
//!     assert_eq!(clGetPlatformIDs(1, &mut platform, null_mut()), CL_SUCCESS);
//!     let status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut());
//!     assert_eq!(status, CL_SUCCESS);
//!     let (size, out) = (size_of_val(&bits), (&raw mut bits).cast());
//!     let status = clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, size, out, null_mut());
//!     assert_eq!(status, CL_SUCCESS);
//! }
//! assert!(FPConfig::values_of(bits).contains(FPConfig::INF_NAN));
//! ```
//!
//! # Extensions
//!
//! An extension with functions has a table of its name, such as [`cl_khr_semaphore`]. Its `load`
//! fills it for one platform, and leaves every pointer `None` if the platform lacks the extension
//! or has an incompatible revision.
//!
//! ```no_run
//! # use gpu_compute_sys::opencl::*;
//! # let (platform, context) = (std::ptr::null_mut(), std::ptr::null_mut());
//! let table = unsafe { cl_khr_terminate_context::load(platform) };
//! if let Some(terminate) = table.clTerminateContextKHR {
//!     assert_eq!(unsafe { terminate(context) }, CL_SUCCESS);
//! }
//! ```
//!
//! The GL and EGL sharing functions that end in `KHR` are free functions as well, but of the ICD
//! loaders only ocl-icd exports them. Portable code takes them from their tables.
//!
//! # Unions
//!
//! A vector such as [`cl_float4`] is a struct around the array `s`, aligned as in a kernel; C's
//! `x`, `lo` and `s0` are views of that array. In [`cl_image_desc`], `buffer` is also C's
//! `mem_object`.

#[macro_use]
mod extension;
mod fp_config;
mod version;

pub use fp_config::{FPConfig, FPConfigSet, ParseFPConfigError};
pub use version::*;

declarations!("opencl.rs" from "OpenCL");

loader!(OPENCL, "OpenCL", version_of);

#[cfg(feature = "std")]
fn version_of(library: &Library) -> Option<crate::Version> {
    // Keeps a linked loader in the program even if nothing else refers to it.
    core::hint::black_box(clGetPlatformIDs as *const ());
    const NEW_IN: [(&str, u32, u32); 7] = [
        ("clCreateBufferWithProperties", 3, 0),
        ("clSetProgramSpecializationConstant", 2, 2),
        ("clCloneKernel", 2, 1),
        ("clSVMAlloc", 2, 0),
        ("clCreateImage", 1, 2),
        ("clCreateSubBuffer", 1, 1),
        ("clGetPlatformIDs", 1, 0),
    ];
    let &(_, major, minor) = NEW_IN.iter().find(|(function, ..)| library.has(function))?;
    Some(crate::Version { major, minor, patch: 0 })
}
