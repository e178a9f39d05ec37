//! NVRTC: compiles CUDA C++ to PTX or a cubin while the program runs. It needs no GPU.
//!
//! ```
//! use gpu_compute_sys::{nvrtc::*, status::Check};
//! use std::ptr::{null, null_mut};
//!
//! let source = cr#"extern "C" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }"#;
//! let (mut program, mut size) = (null_mut(), 0);
//! unsafe {
//!     nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).result()?;
//!     nvrtcCompileProgram(program, 1, &c"-arch=sm_80".as_ptr()).result()?;
//!     nvrtcGetCUBINSize(program, &mut size).result()?;
//!     let mut cubin = vec![0u8; size];
//!     nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
//!     nvrtcDestroyProgram(&mut program).result()?;
//!     assert!(cubin.starts_with(b"\x7FELF"));
//! }
//! # Ok::<(), nvrtcResult>(())
//! ```
//!
//! A driver refuses PTX from an NVRTC that is newer than itself, so prefer a cubin for the device's
//! own architecture. `include_dirs` returns the directories of `cuda_fp16.h` and the other headers for kernels.
//!
//! A function returns `NVRTC_ERROR_INTERNAL_ERROR` if the library or the function is missing. Use
//! `load` and `Library::has` to tell which.
//!
#![cfg_attr(doc, doc = include_str!("generated/nvrtc.md"))]

#[cfg(feature = "std")]
mod include_dirs;

pub use crate::generated::nvrtc::*;
#[cfg(feature = "std")]
pub use include_dirs::include_dirs;

loader!(NVRTC, "nvrtc", version_of);

#[cfg(feature = "std")]
fn version_of(_: &Library) -> Option<crate::Version> {
    let (mut major, mut minor): (core::ffi::c_int, core::ffi::c_int) = (0, 0);
    // SAFETY: each is valid for its one write.
    let status: nvrtcResult = unsafe { nvrtcVersion(&mut major, &mut minor) };
    let version = crate::Version { major: major as u32, minor: minor as u32, patch: 0 };
    (status == nvrtcResult::NVRTC_SUCCESS).then_some(version)
}
