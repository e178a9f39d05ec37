//! Raw bindings for cuRAND, cuBLAS, the CUDA runtime and driver, NVRTC and OpenCL.
//!
//! Items keep their C names and are checked against a C compiler. One binary runs on CUDA 11.8 to
//! 13.x, and with `dynamic-loading` also on a machine that has no GPU software. The [`manual`] covers
//! installing, linking and what is tested.
//!
//! | Module | Feature | Binds |
//! |---|---|---|
//! | `curand` | `curand` | `curand.h` |
//! | `cublas`, `cublas_lt`, `cublas_xt` | `cublas` | `cublas_v2.h`, `cublasLt.h`, `cublasXt.h` |
//! | `cudart` | `cudart`, implied by both above | `cuda_runtime_api.h` |
//! | `driver` | `driver`, off by default | `cuda.h` |
//! | `nvrtc` | `nvrtc`, off by default | `nvrtc.h` |
//! | `opencl` | `opencl` | OpenCL 1.0 to 3.1, its extensions, `cl_icd.h` and `cl_layer.h` |
//!
//! | Other feature | Effect |
//! |---|---|
//! | `bindgen` (default) | Also reads the installed headers, and adds what is newer than this crate |
//! | `std` (default) | Adds `load()` to each module. Without it the crate is `no_std` |
//! | `dynamic-loading` | Opens each library on first use instead of linking it |
//! | `static` | Links NVIDIA's static archives |
//!
//! # Safety
//!
//! Each function has the contract of its C original, and its page links to the vendor's reference.
//!
//! An enum that a library may write is a newtype with associated constants, so an unknown value is
//! not undefined behaviour. Some that only the caller writes are Rust enums. Both are spelled
//! `Type::NAME` and work in `match`. [`status::Check`] turns a status into a `Result`.

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[cfg(feature = "std")]
extern crate std;

#[cfg(any(feature = "cudart", feature = "driver", feature = "nvrtc", feature = "opencl"))]
#[macro_use]
mod missing;
#[cfg(any(feature = "cudart", feature = "driver", feature = "nvrtc", feature = "opencl"))]
#[macro_use]
mod declare;
#[cfg(all(
    feature = "std",
    any(feature = "cudart", feature = "driver", feature = "nvrtc", feature = "opencl")
))]
mod loader;
#[cfg(all(
    feature = "std",
    any(feature = "cudart", feature = "driver", feature = "nvrtc", feature = "opencl")
))]
#[allow(dead_code, reason = "the build script uses the rest")]
mod routes;
#[cfg(feature = "cudart")]
mod unknown_value;

#[cfg(feature = "cublas")]
pub mod cublas;
#[cfg(feature = "cublas")]
pub mod cublas_lt;
#[cfg(feature = "cublas")]
pub mod cublas_xt;
#[cfg(feature = "cudart")]
pub mod cudart;
#[cfg(feature = "curand")]
pub mod curand;
#[cfg(feature = "driver")]
pub mod driver;
#[cfg(feature = "nvrtc")]
pub mod nvrtc;
#[cfg(feature = "opencl")]
#[macro_use]
pub mod opencl;
pub mod status;

#[cfg(any(doc, doctest))]
pub mod manual;

// After the modules whose macros it uses.
#[rustfmt::skip]
#[allow(unused_imports, dead_code, reason = "no module and no link mode needs all of them")]
#[allow(clashing_extern_declarations, reason = "two names may reach one symbol")]
#[allow(clippy::missing_safety_doc, reason = "the contracts are the vendors'")]
#[allow(clippy::approx_constant, clippy::too_many_arguments, reason = "as in C")]
mod generated;

#[cfg(all(
    feature = "std",
    any(feature = "cudart", feature = "driver", feature = "nvrtc", feature = "opencl")
))]
pub use loader::{Library, LoadError, LoadErrorKind, Version};
#[cfg(feature = "cudart")]
pub use unknown_value::UnknownEnumValue;

#[cfg(all(doctest, feature = "curand", feature = "std"))]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
