//! cuSPARSE: products, triangular solves and format conversions for sparse matrices.
//!
//! ```
//! use gpu_compute_sys::{cusparse::*, status::Check};
//!
//! /// Computes `y = A x` in `f64`. The workspace has the size from `cusparseSpMV_bufferSize`.
//! unsafe fn multiply(
//!     handle: cusparseHandle_t,
//!     (a, x, y): (cusparseSpMatDescr_t, cusparseDnVecDescr_t, cusparseDnVecDescr_t),
//!     workspace: *mut std::ffi::c_void,
//! ) -> Result<(), cusparseStatus_t> {
//!     let [alpha, beta] = [&1.0, &0.0].map(|it: &f64| (it as *const f64).cast());
//!     let plain = cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;
//!     let (double, default) = (cudaDataType::CUDA_R_64F, cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT);
//!     unsafe { cusparseSpMV(handle, plain, alpha, a, x, beta, y, double, default, workspace) }.result()
//! }
//! println!("cuSPARSE {:?}", load()?.version());
//! # Ok::<(), LoadError>(())
//! ```
//!
//! `examples/conjugate_gradients.rs` is a whole program. Prefer the generic API, whose functions take
//! descriptors and a `cudaDataType`. Most functions with a type letter, such as `cusparseDcsr2bsr`,
//! are deprecated.
//!
//! - A descriptor holds only pointers. Its arrays are in device memory, and must outlive its last use.
//! - You allocate each workspace, in device memory, with the size from the function's
//!   `_bufferSize`, which in the generic API counts bytes. Pass that function the same arguments.
//! - `alpha` and `beta` are `void *`, and must have the type that `computeType` names. Rust's `&1.0`
//!   is an `f64` unless you say otherwise.
//! - A dense matrix of the generic API is row-major or column-major, as its descriptor says. That of
//!   a function with a type letter is column-major.
//! - The functions have the signatures of CUDA 12 and 13. A `cusparseSpMatDescr_t` coerces to their
//!   `cusparseConstSpMatDescr_t`, and the same call works on CUDA 11.8.
//! - A function returns `CUSPARSE_STATUS_NOT_INITIALIZED` if there is no cuSPARSE,
//!   and `CUSPARSE_STATUS_NOT_SUPPORTED` if the release lacks the function. `load` and `Library::has`
//!   tell those from cuSPARSE's own statuses. A getter such as `cusparseGetMatType` then returns a
//!   value that is none of its enum's constants.
//!
#![cfg_attr(doc, doc = include_str!("generated/cusparse.md"))]

pub use crate::generated::cusparse::*;

loader!(CUSPARSE, "cusparse", version from cusparseGetProperty);
