//! cuSOLVER: LAPACK's factorizations, linear solvers, eigenvalues and singular values.
//!
//! ```
//! use gpu_compute_sys::{cudart::*, cusolver::{self, *}, status::Check};
//!
//! /// Factorizes the `n` × `n` matrix `a` in place. All three pointers are to device memory.
//! unsafe fn factorize(
//!     handle: cusolverDnHandle_t,
//!     n: i32,
//!     (a, pivots, info): (*mut f64, *mut i32, *mut i32),
//! ) -> Result<(), Box<dyn std::error::Error>> {
//!     let (mut elements, mut workspace) = (0, std::ptr::null_mut());
//!     unsafe {
//!         cusolverDnDgetrf_bufferSize(handle, n, n, a, n, &mut elements).result()?;
//!         cudaMalloc(&mut workspace, elements as usize * size_of::<f64>()).result()?;
//!         let status = cusolverDnDgetrf(handle, n, n, a, n, workspace.cast(), pivots, info);
//!         cudaFree(workspace).result()?;
//!         Ok(status.result()?)
//!     }
//! }
//! println!("cuSOLVER {:?}", cusolver::load()?.version());
//! # Ok::<(), gpu_compute_sys::LoadError>(())
//! ```
//!
//! `examples/least_squares.rs` is a whole program. The letter after `cusolverDn` is the type of the
//! elements: `S` for `f32`, `D` for `f64`, and `C` and `Z` for complex numbers of each. A function
//! with `X` takes the types as arguments, and has 64-bit sizes.
//!
//! - **Matrices are column-major.** Element `(i, j)` is at `i + j * lda`. cuSOLVER reads a row-major
//!   matrix as its transpose, which also swaps its upper and lower triangles.
//! - **You allocate each workspace.** With one type letter, `_bufferSize` counts elements, not bytes.
//!   With `X` it counts bytes, and there is a second workspace in host memory. The page of each
//!   `_bufferSize` function gives its unit.
//! - **Success does not mean that the factorization worked.** A singular matrix, or an iteration that
//!   does not converge, is reported only in `devInfo` or `info`. That is an `int` in *device* memory,
//!   so copy it to the host. It is 0 for success, `-i` if argument `i` is wrong, not counting the handle,
//!   and positive for a numerical failure. A batched factorization writes one for each matrix.
//! - **Pivots count from 1.** Those of LU are a sequence of swaps, not a permutation: row `i` was swapped
//!   with row `pivots[i] - 1`, for `i` = 0, 1, 2 and so on. With `X` they have 64 bits.
//! - **`gesvd` accepts only `m ≥ n`**, and writes `Vᴴ`. Transpose a wide matrix, or use `gesvdj`,
//!   which accepts any shape and writes `V`. `jobu` and `jobvt` are letters, such as `b'S' as i8`.
//! - The functions that start with `cusolverSp` or `cusolverRf`, for sparse matrices, are deprecated.
//!   Those whose names end in `Host` run on the CPU, and take host memory.
//! - A function returns `CUSOLVER_STATUS_NOT_INITIALIZED` if there is no cuSOLVER, and
//!   `CUSOLVER_STATUS_NOT_SUPPORTED` if the release lacks the function. `load` and `Library::has` tell
//!   those from cuSOLVER's own statuses.
//!
#![cfg_attr(doc, doc = include_str!("generated/cusolver.md"))]

pub use crate::generated::cusolver::*;

loader!(CUSOLVER, "cusolver", version from cusolverGetProperty);
