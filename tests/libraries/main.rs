//! Tests on the real libraries, which `cargo xtask test` installs. Tests that need a GPU are
//! ignored, and `cargo xtask bundle` packs them for a machine that has one.

mod attribute_types;
mod blas;
mod cublas;
mod cublas_lt;
mod cudart;
#[cfg(feature = "cudnn")]
mod cudnn;
#[cfg(feature = "cufft")]
mod cufft;
mod curand;
#[cfg(feature = "cusolver")]
mod cusolver;
#[cfg(feature = "cusparse")]
mod cusparse;
mod enums;
mod fp_config;
#[cfg(all(feature = "driver", feature = "nvrtc"))]
mod kernels;
mod library;
mod matrix;
#[cfg(feature = "nccl")]
mod nccl;
#[cfg(all(feature = "nvjitlink", feature = "nvrtc"))]
mod nvjitlink;
mod opencl;
mod opencl_types;
mod support;
