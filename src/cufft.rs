//! cuFFT: Fourier transforms in one to three dimensions, of real or complex numbers.
//!
//! ```
//! use gpu_compute_sys::{cudart::cuComplex, cufft::*, status::Check};
//!
//! /// Transforms 1,024 numbers in device memory, in place.
//! unsafe fn transform(numbers: *mut cuComplex) -> Result<(), cufftResult> {
//!     let mut plan = 0;
//!     unsafe {
//!         cufftPlan1d(&mut plan, 1024, cufftType::CUFFT_C2C, 1).result()?;
//!         let outcome = cufftExecC2C(plan, numbers, numbers, CUFFT_FORWARD).result();
//!         cufftDestroy(plan).result().and(outcome)
//!     }
//! }
//! println!("cuFFT {:?}", load()?.version());
//! # Ok::<(), LoadError>(())
//! ```
//!
//! `examples/spectrum.rs` is a whole program. The complex types are those of cuBLAS.
//!
//! - No transform is scaled, so a forward and an inverse transform together multiply each number by the transform's size.
//! - A real signal of `n` numbers has `n / 2 + 1` complex ones in its last dimension. A transform
//!   from complex to real numbers overwrites its input.
//! - The callbacks are device code, so no Rust function can be one. Those of `cufftXtSetCallback`
//!   need a device link, and so work in no link mode of this crate: use `cufftXtSetJITCallback`.
//! - A function returns `CUFFT_SETUP_FAILED` if cuFFT is not installed, and `CUFFT_NOT_SUPPORTED` if
//!   the release lacks the function. Use `load` and `Library::has` to tell these from cuFFT's own errors.
//!
#![cfg_attr(doc, doc = include_str!("generated/cufft.md"))]

pub use crate::generated::cufft::*;

loader!(CUFFT, "cufft", version from cufftGetProperty);
