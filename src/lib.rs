//! Raw bindings for cuRAND, cuBLAS, OpenCL, and the NVIDIA libraries that are used with them.
//!
//! Items keep their C names and are checked against a C compiler. With `dynamic-loading`, one binary
//! runs on CUDA 11.8 to 13.x, and starts on a machine that has no GPU software. A default build links
//! a system toolkit, and then needs that major version. Begin with
//! [Getting started](manual::getting_started); the [`manual`] has the rest. The default libraries are `curand`, `cublas` and `opencl`, and the first two imply
//! `cudart`.
//!
#![doc = include_str!("generated/libraries.md")]
//!
//! The other features are `bindgen` and `std`, which are on by default, `dynamic-loading` and
//! `static`. [Linking](manual::linking) says what each does.
//!
//! # Safety
//!
//! Each function has the contract of its C original, and its page links to the vendor's reference.
//! [Safety](manual::safety) has the forms that C's enums, structs and unions take.
//! [`status::Check`] turns a status into a `Result`.

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[cfg(feature = "std")]
extern crate std;

// `build/cfg.rs` sets the conditions that are not features.
#[cfg(any_call_can_fail)]
#[macro_use]
mod missing;
#[cfg(any_library)]
#[macro_use]
mod declare;
#[cfg(any(feature = "cudart", feature = "driver"))]
mod adapting;
#[cfg(any_old_constructors)]
mod constructors;
#[cfg(runtime_table)]
mod linked_runtime;
#[cfg(all(any_library, feature = "std"))]
mod loader;
#[cfg(any(any_call_asks_the_loader, runtime_table))]
mod symbol;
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
#[cfg(feature = "cudnn")]
pub mod cudnn;
#[cfg(feature = "cufft")]
pub mod cufft;
#[cfg(feature = "curand")]
pub mod curand;
#[cfg(feature = "cusolver")]
pub mod cusolver;
#[cfg(feature = "cusparse")]
pub mod cusparse;
#[cfg(feature = "driver")]
pub mod driver;
#[cfg(feature = "nccl")]
pub mod nccl;
#[cfg(feature = "nvjitlink")]
pub mod nvjitlink;
#[cfg(feature = "nvrtc")]
pub mod nvrtc;
#[macro_use]
#[cfg(feature = "opencl")]
pub mod opencl;
pub mod status;

#[cfg(any(doc, doctest))]
pub mod manual;

// After the modules whose macros it uses.
#[rustfmt::skip]
#[allow(unused_imports, reason = "no module and no link mode needs all of them")]
#[allow(clashing_extern_declarations, reason = "two names may reach one symbol")]
#[allow(clippy::missing_safety_doc, reason = "the contracts are the vendors'")]
#[allow(clippy::approx_constant, clippy::too_many_arguments, reason = "as in C")]
mod generated;

#[cfg(all(any_library, feature = "std"))]
pub use loader::{Library, LoadError, LoadErrorKind, Version};
#[cfg(feature = "cudart")]
pub use unknown_value::UnknownEnumValue;

#[cfg(all(doctest, feature = "curand", feature = "std"))]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
