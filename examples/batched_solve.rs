//! Solves a thousand small linear systems at once, by LU factorisation.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cudart::*};

const N: usize = 8;
const SYSTEMS: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut noise = (1u32..).map(|index| f64::from(index).powi(2).sin() as f32);
    let b: Vec<f32> = noise.by_ref().take(SYSTEMS * N).collect();
    let mut a: Vec<f32> = noise.take(SYSTEMS * N * N).collect();
    for matrix in a.chunks_mut(N * N) {
        // A dominant diagonal keeps each system well conditioned.
        matrix.iter_mut().step_by(N + 1).for_each(|element| *element += N as f32);
    }
    let (mut x, mut singular): (Vec<f32>, Vec<c_int>) = (vec![0.0; SYSTEMS * N], vec![-1; SYSTEMS]);

    // Both are overwritten: A by its factors, and b by the solution.
    let (factors, solutions): (*mut f32, *mut f32) = (upload(&a)?, upload(&b)?);
    let each_factors: *mut *mut f32 = pointers(factors, N * N)?;
    let each_solution: *mut *mut f32 = pointers(solutions, N)?;
    let (pivots, outcomes): (*mut c_int, *mut c_int) =
        (upload(&[0; SYSTEMS * N])?, upload(&singular)?);
    let (n, count): (c_int, c_int) = (N as c_int, SYSTEMS as c_int);
    let (mut handle, mut bad_argument): (cublasHandle_t, c_int) = (null_mut(), -1);
    unsafe {
        cublasCreate(&mut handle).result()?;
        cublasSgetrfBatched(handle, n, each_factors, n, pivots, outcomes, count).result()?;
        #[rustfmt::skip]
        let status: cublasStatus_t = cublasSgetrsBatched(
            handle, cublasOperation_t::CUBLAS_OP_N, n, 1,
            each_factors.cast(), n, pivots, each_solution, n, &mut bad_argument, count,
        );
        status.result()?;
        download(outcomes, &mut singular)?;
        download(solutions, &mut x)?;
        cublasDestroy(handle).result()?;
    }
    assert_eq!((bad_argument, singular), (0, vec![0; SYSTEMS]));

    let row_times_x = |at: usize| -> f32 {
        (0..N).map(|k| a[at / N * N * N + at % N + k * N] * x[at / N * N + k]).sum()
    };
    let residuals = (0..SYSTEMS * N).map(|at| (row_times_x(at) - b[at]).abs());
    let residual: f32 = residuals.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("solved {SYSTEMS} systems of {N} equations; the largest residual is {residual:.1e}");
    assert!(residual < 1e-4);
    Ok(())
}

/// Uploads an array of pointers to the matrices, which batched functions need in device memory.
fn pointers(first: *mut f32, stride: usize) -> Result<*mut *mut f32, cudaError> {
    let all: Vec<*mut f32> =
        (0..SYSTEMS).map(|system| first.wrapping_add(system * stride)).collect();
    upload(&all)
}

/// Copies `host` to device memory, which is freed when the process ends.
fn upload<T: Copy>(host: &[T]) -> Result<*mut T, cudaError> {
    let (mut device, size): (*mut c_void, usize) = (null_mut(), size_of_val(host));
    unsafe {
        cudaMalloc(&mut device, size).result()?;
        cudaMemcpy(device, host.as_ptr().cast(), size, cudaMemcpyKind::cudaMemcpyHostToDevice)
            .result()?;
    }
    Ok(device.cast())
}

/// Waits for the default stream, and fills `host` from `device`, which must hold as many `T`s.
unsafe fn download<T: Copy>(device: *const T, host: &mut [T]) -> Result<(), cudaError> {
    let direction: cudaMemcpyKind = cudaMemcpyKind::cudaMemcpyDeviceToHost;
    unsafe { cudaMemcpy(host.as_mut_ptr().cast(), device.cast(), size_of_val(host), direction) }
        .result()
}
