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
//! same types as `cudaStream_t` and its like.
//!
//! # Releases
//!
//! A plain name such as [`cuMemAlloc`] means what it does in CUDA 13's `cuda.h`. A versioned one
//! such as [`cuCtxCreate_v2`] is that symbol. On an older driver a plain name goes to the symbol
//! that has its ABI, or through an adapter. Failing both it gives
//! `CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND`, and `Library::has` says false.
//!
//! | Adapter | Used on | Gives `CUDA_ERROR_NOT_SUPPORTED` for |
//! |---|---|---|
//! | [`cuCtxCreate`] | 11.8 to 12.4 | `cigParams` |
//! | [`cuMemPrefetchAsync`] | 11.8 to 12.1 | A NUMA location, or flags |
//! | [`cuMemAdvise`] | 11.8 to 12.1 | A NUMA location |
//!
#![cfg_attr(doc, doc = include_str!("generated/driver.md"))]

pub(crate) mod adapters;

pub use crate::generated::driver::*;

loader!(DRIVER, "cuda", version_of);

/// The newest CUDA that the driver can run, which is not the number of its package.
#[cfg(feature = "std")]
fn version_of(_: &Library) -> Option<crate::Version> {
    let mut number: core::ffi::c_int = 0;
    // SAFETY: `number` is valid for the one write.
    let status: CUresult = unsafe { cuDriverGetVersion(&mut number) };
    (status == CUresult::CUDA_SUCCESS).then(|| crate::Version::decode(number))
}
