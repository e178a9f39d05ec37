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
//! On an older runtime a call goes to the symbol that has that ABI, or through an adapter. Failing
//! both it gives `cudaErrorSharedObjectSymbolNotFound`, and `Library::has` says false.
//!
//! With one driver and GPU, an adapted call answers as CUDA 13's does, but for what an old release
//! cannot do:
//!
//! | Before | Calls | Give `cudaErrorNotSupported` for |
//! |---|---|---|
//! | 12.2 | [`cudaMemPrefetchAsync`], [`cudaMemAdvise`] | A NUMA location, or flags |
//! | 12.3 | Those that add or remove edges, such as [`cudaGraphAddDependencies`] | Edge data other than the default |
//! | 12.3 | [`cudaStreamGetCaptureInfo`] | The edge data of more than 65,536 nodes |
//! | 13.1 | [`cudaGraphConditionalHandleCreate_v2`] | A context |
//! | 13.2 | [`cudaLaunchHostFunc_v2`] | A `syncMode` other than 0 |
//!
//! Before 12.5, [`cudaGetDriverEntryPoint`] may fail on a driver that is older than the runtime. On 11.8,
//! [`cudaGraphExecUpdate`] cannot tell `errorFromNode`, which is null, and may call a changed
//! number of nodes "not supported" in `result`.
//!
//! A struct that grew has its largest size. Start from `Default::default()`. A field that the runtime
//! lacks is asked of the driver, and is the field's own "none" if that cannot tell. Its docs say which.
//!
//! # The last error
//!
//! With `std`, a status that this crate gives itself, for a missing library or function or from an
//! adapter, is the thread's last error too. Only this crate's [`cudaGetLastError`] and
//! [`cudaPeekAtLastError`] see it, so C code in the program does not. Without `std`, check what each
//! call returns.
//!
//! If the program links a runtime for [kernels of its own](crate::manual::kernels), this module calls
//! that one, and so sees their failed launches. An error that is pending stays so for C until someone
//! takes it. If a query that an adapter makes for itself fails meanwhile, C sees that query's status
//! in its place, and Rust still sees the first.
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
