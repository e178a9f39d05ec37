//! Solves a thousand small linear systems at once, by LU factorisation.

#[path = "support/cuda.rs"]
mod cuda;

use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::cublas::*;

const N: usize = 8;
const SYSTEMS: usize = 1000;

/// Batched functions take an array, itself on the device, of pointers to the matrices.
fn pointers(all: &Buffer<f32>, stride: usize) -> Buffer<*mut f32> {
    Buffer::from(
        &(0..SYSTEMS).map(|system| all.pointer.wrapping_add(system * stride)).collect::<Vec<_>>(),
    )
}

fn main() {
    let (mut a, b) = (cuda::random_values(SYSTEMS * N * N, 1), cuda::random_values(SYSTEMS * N, 2));
    for matrix in a.chunks_mut(N * N) {
        // A heavy diagonal keeps each system well conditioned.
        matrix.iter_mut().step_by(N + 1).for_each(|element| *element += N as f32);
    }
    // Both are overwritten: A by its factors, and b by the solution.
    let (factors, x) = (Buffer::from(&a), Buffer::from(&b));
    let (each_factors, each_x) = (pointers(&factors, N * N), pointers(&x, N));
    let (pivots, singular) = (Buffer::from(&[0; SYSTEMS * N]), Buffer::from(&[-1; SYSTEMS]));
    let (mut handle, mut bad_argument, n, count) = (null_mut(), -1, N as i32, SYSTEMS as i32);
    unsafe {
        cublasCreate(&mut handle).check();
        cublasSgetrfBatched(
            handle,
            n,
            each_factors.pointer,
            n,
            pivots.pointer,
            singular.pointer,
            count,
        )
        .check();
        #[rustfmt::skip]
        let status = cublasSgetrsBatched(
            handle, cublasOperation_t::CUBLAS_OP_N, n, 1,
            each_factors.pointer.cast(), n, pivots.pointer, each_x.pointer, n, &mut bad_argument, count,
        );
        status.check();
        cublasDestroy(handle).check();
    }
    assert_eq!((bad_argument, singular.to_vec()), (0, vec![0; SYSTEMS]));

    let x = x.to_vec();
    let row_times_x =
        |at: usize| (0..N).map(|k| a[at / N * N * N + at % N + k * N] * x[at / N * N + k]).sum();
    let residual =
        cuda::largest_difference(&(0..SYSTEMS * N).map(row_times_x).collect::<Vec<f32>>(), &b);
    println!("solved {SYSTEMS} systems of {N} equations; the largest residual is {residual:.1e}");
    assert!(residual < 1e-4);
}
