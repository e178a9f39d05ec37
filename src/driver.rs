//! The CUDA driver API. It needs no CUDA runtime or toolkit on the machine, only NVIDIA's driver.
//!
//! ```
//! use gpu_compute_sys::{driver::*, status::Check};
//!
//! fn count_gpus() -> Result<i32, CUresult> {
//!     let mut count = 0;
//!     unsafe {
//!         cuInit(0).result()?;
//!         cuDeviceGetCount(&mut count).result()?;
//!     }
//!     Ok(count)
//! }
//!
//! match count_gpus() {
//!     Ok(count) => println!("{count} GPUs"),
//!     // `CUDA_ERROR_SHARED_OBJECT_INIT_FAILED` if there is no driver.
//!     Err(status) => println!("no GPU: {status}"),
//! }
//! ```
//!
//! [`CUstream`], [`CUevent`], [`CUgraph`] and the other handles that the runtime shares are the
//! same types as the runtime's, such as `cudaStream_t`.
//!
//! # Releases
//!
//! A plain name such as [`cuMemAlloc`] means what it does in CUDA 13's `cuda.h`. A versioned one
//! such as [`cuCtxCreate_v2`] means exactly that symbol. On an older driver, a plain name calls the
//! symbol that has the same ABI. If there is none, it may run an *adapter*: code in this crate that does
//! the job with the older driver's functions. A versioned name has an adapter only if no plain name has
//! its signature. Otherwise the call returns `CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND`, and
//! `Library::has` returns false.
//!
//! An adapter behaves like CUDA 13's function, except for what an old driver cannot do:
//!
//! | Before | Calls | Return `CUDA_ERROR_NOT_SUPPORTED` for |
//! |---|---|---|
//! | 12.2 | [`cuMemPrefetchAsync`], [`cuMemAdvise`] | A NUMA location, or flags |
//! | 12.3 | Those that add or remove edges, such as [`cuGraphAddDependencies`] | Edge data other than the default |
//! | 12.3 | [`cuStreamGetCaptureInfo`] | The edge data of more than 65,536 nodes |
//! | 12.5 | [`cuCtxCreate`] | `cigParams` |
//! | 12.5 | [`cuStreamGetCtx_v2`] | A green context's stream |
//! | 13.2 | [`cuLaunchHostFunc_v2`] | A `syncMode` other than 0 |
//!
//! On 11.8, [`cuGraphExecUpdate`] cannot report `errorFromNode`, which is null. The docs of each field
//! that an older driver lacks say what it holds there.
//!
#![cfg_attr(doc, doc = include_str!("generated/driver.md"))]

pub(crate) mod adapters;

pub use crate::generated::driver::*;

loader!(DRIVER, "cuda", version_of);

/// Returns the newest CUDA version that the driver supports, and not the driver's own version.
#[cfg(feature = "std")]
fn version_of(_: &Library) -> Option<crate::Version> {
    let mut number: core::ffi::c_int = 0;
    // SAFETY: `number` is valid for the one write.
    let status: CUresult = unsafe { cuDriverGetVersion(&mut number) };
    (status == CUresult::CUDA_SUCCESS).then(|| crate::Version::decode(number))
}
