//! The CUDA runtime, and the types that cuRAND and cuBLAS share.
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
//! # Releases
//!
//! Each name has the signature and the structs of CUDA 13, or of its last release if 13 dropped it.
//! On an older runtime, a call goes to the symbol that has the same ABI. If there is none, it may run an
//! *adapter*: code in this crate that does the job with the older runtime's functions. Otherwise the
//! call returns `cudaErrorSharedObjectSymbolNotFound`, and `Library::has` returns false.
//!
//! An adapter behaves like CUDA 13's function on the same driver and GPU, except for what an old
//! release cannot do:
//!
//! | Before | Calls | Return `cudaErrorNotSupported` for |
//! |---|---|---|
//! | 12.2 | [`cudaMemPrefetchAsync`], [`cudaMemAdvise`] | A NUMA location, or flags |
//! | 12.3 | Those that add or remove edges, such as [`cudaGraphAddDependencies`] | Edge data other than the default |
//! | 12.3 | [`cudaStreamGetCaptureInfo`] | The edge data of more than 65,536 nodes |
//! | 13.1 | [`cudaGraphConditionalHandleCreate_v2`] | A context |
//! | 13.2 | [`cudaLaunchHostFunc_v2`] | A `syncMode` other than 0 |
//!
//! Before 12.5, [`cudaGetDriverEntryPoint`] may fail on a driver that is older than the runtime. On 11.8,
//! [`cudaGraphExecUpdate`] cannot report `errorFromNode`, which is null, and its `result` may say
//! "not supported" when the number of nodes has changed.
//!
//! A struct that grew has its largest size. Start from `Default::default()`. If the runtime is too old
//! to fill a field, this crate asks the driver for it. If the driver is too old as well, the field gets
//! the value that means "none", which its docs state.
//!
//! # The last error
//!
//! With `std`, a status that this crate returns itself, for a missing library or function or from an
//! adapter, is the thread's last error too. Only this crate's [`cudaGetLastError`] and
//! [`cudaPeekAtLastError`] see it, so C code in the program does not. Without `std`, check what each
//! call returns.
//!
//! If the program links a runtime for [kernels of its own](crate::manual::kernels), this module calls
//! that runtime, and so sees their failed launches. This crate does not clear an error that is pending.
//! If an adapter's own query fails while an error is pending, C code sees the query's status instead,
//! and Rust code still sees the first error.
//!
#![cfg_attr(doc, doc = include_str!("generated/cudart.md"))]

pub(crate) mod adapters;
mod complex;

pub use crate::generated::cudart::*;

loader!(CUDART, "cudart", version_of);

#[cfg(all(runtime_table, not(feature = "std")))]
pub(crate) static LOADER: crate::linked_runtime::Loader = crate::linked_runtime::Loader;

#[cfg(feature = "std")]
fn version_of(library: &Library) -> Option<crate::Version> {
    // Asked for its version, CUDA 11 calls `cuInit`, after which a child of `fork` has no GPU.
    if let Some([major @ 11, minor, _]) = library.release.version {
        return Some(crate::Version { major, minor, patch: 0 });
    }
    let mut number: core::ffi::c_int = 0;
    // SAFETY: `number` is valid for the one write.
    let status: cudaError = unsafe { cudaRuntimeGetVersion(&mut number) };
    (status == cudaError::cudaSuccess).then(|| crate::Version::decode(number))
}
