//! cuBLASLt: matrix products with free choice of layout, precision, algorithm and epilogue.
//!
//! ```
//! use gpu_compute_sys::cublas_lt::*;
//!
//! const OK: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_SUCCESS;
//! // Descriptors need no GPU, and `*Init` builds one in memory that you own.
//! let mut product = cublasLtMatmulDescOpaque_t::default();
//! let epilogue = cublasLtEpilogue_t::CUBLASLT_EPILOGUE_RELU_BIAS;
//! unsafe {
//!     let compute = cublasComputeType_t::CUBLAS_COMPUTE_32F;
//!     assert_eq!(cublasLtMatmulDescInit(&mut product, compute, cudaDataType::CUDA_R_32F), OK);
//!     let status = cublasLtMatmulDescSetAttribute(
//!         &mut product,
//!         cublasLtMatmulDescAttributes_t::CUBLASLT_MATMUL_DESC_EPILOGUE,
//!         (&raw const epilogue).cast(),
//!         size_of_val(&epilogue),
//!     );
//!     assert_eq!(status, OK);
//! }
//! ```
//!
//! Each `*Opaque_t` has the largest size of any release, which all releases accept.
//!
//! To read an attribute whose type is a Rust enum, such as [`cublasOperation_t`], read a `u32`
//! and convert it with `try_from`.
//!
//! cuBLASLt may open NVRTC to compile a kernel. If this crate opens cuBLASLt at run time, it also
//! [finds that NVRTC](crate::manual::linking#dependencies), whether or not the feature `nvrtc` is on.
//!
//! `cublasLtDisableCpuInstructionsSetMask` is left out: no release exports it.

pub use crate::generated::cublas_lt::*;

pub use libc::FILE;

loader!(CUBLAS_LT, "cublasLt", version from cublasLtGetProperty);
