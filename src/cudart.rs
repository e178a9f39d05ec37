//! The CUDA runtime, as far as cuRAND and cuBLAS need it, and the types that they share.
//!
//! ```
//! use gpu_compute_sys::cudart::*;
//!
//! let mut count = 0;
//! match unsafe { cudaGetDeviceCount(&mut count) } {
//!     cudaError_t::cudaSuccess => println!("{count} GPUs"),
//!     error => {
//!         let reason = unsafe { std::ffi::CStr::from_ptr(cudaGetErrorString(error)) };
//!         println!("no GPU: {error:?}, {reason:?}");
//!     }
//! }
//! ```
//!
//! A function is here only if its signature and its structs are the same in every supported
//! release, because otherwise one binary could not call it on all of them.
//!
//! | Left out | Call instead |
//! |---|---|
//! | `cudaGetDeviceProperties` | [`cudaDeviceGetAttribute`], [`cudaMemGetInfo`], [`cudaDeviceGetPCIBusId`] |
//! | `cudaPointerGetAttributes` | [`cudaHostGetFlags`] to recognise pinned memory; otherwise track what you allocate |
//! | `cudaMemPrefetchAsync`, `cudaMemAdvise` | [`cudaStreamAttachMemAsync`], or copy with [`cudaMemcpyAsync`] |
//! | `cudaGraphInstantiate` | [`cudaGraphInstantiateWithFlags`] |
//! | `cudaStreamGetCaptureInfo` | [`cudaStreamIsCapturing`] |

declarations!("cudart.rs" from "cudart");

loader!(CUDART, "cudart", version_of);

#[cfg(feature = "std")]
fn version_of(_: &Library) -> Option<crate::Version> {
    let mut number: core::ffi::c_int = 0;
    // SAFETY: `number` is valid for the one write.
    let status = unsafe { cudaRuntimeGetVersion(&mut number) };
    let (major, minor) = (number as u32 / 1000, number as u32 % 1000 / 10);
    (status == cudaError::cudaSuccess).then_some(crate::Version { major, minor, patch: 0 })
}
