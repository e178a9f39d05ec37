//! cuBLASXt: level 3 BLAS on host memory, spread over one or more GPUs.
//!
//! It is part of the cuBLAS library, so it shares `load()` with [`cublas`](crate::cublas).
//!
//! ```no_run
//! use gpu_compute_sys::cublas_xt::*;
//!
//! const OK: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_SUCCESS;
//! const N: cublasOperation_t = cublasOperation_t::CUBLAS_OP_N;
//! let (a, b, mut c) = ([1f32, 2.0], [3f32, 4.0], 0f32);
//! let mut handle = std::ptr::null_mut();
//! unsafe {
//!     assert_eq!(cublasXtCreate(&mut handle), OK);
//!     assert_eq!(cublasXtDeviceSelect(handle, 1, [0].as_mut_ptr()), OK);
//!     let (a, b) = (a.as_ptr(), b.as_ptr());
//!     assert_eq!(cublasXtSgemm(handle, N, N, 1, 1, 2, &1.0, a, 1, b, 2, &0.0, &mut c, 1), OK);
//!     assert_eq!(cublasXtDestroy(handle), OK);
//! }
//! assert_eq!(c, 11.0);
//! ```

#[cfg(feature = "std")]
pub use crate::cublas::{Library, LoadError, load, load_from};

pub use crate::generated::cublas_xt::*;
