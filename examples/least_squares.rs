//! Fits a cubic polynomial to noisy samples, by the QR factorization of cuSOLVER.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cudart::*, cusolver::*};

const SAMPLES: usize = 1000;
/// The polynomial that the samples come from, starting with its constant term.
const COEFFICIENTS: [f64; 4] = [1.0, -2.0, 0.5, 3.0];

fn main() -> Result<(), Box<dyn Error>> {
    let times: Vec<f64> = (0..SAMPLES).map(|i| 2.0 * i as f64 / SAMPLES as f64 - 1.0).collect();
    let value = |t: f64| COEFFICIENTS.iter().rfold(0.0, |sum, coefficient| sum * t + coefficient);
    let noise = |i: usize| 0.01 * ((i * i) as f64).sin();
    let samples: Vec<f64> = times.iter().enumerate().map(|(i, t)| value(*t) + noise(i)).collect();
    // The matrix is column-major, so each power of the times is contiguous.
    let powers = 0..COEFFICIENTS.len() as i32;
    let matrix: Vec<f64> = powers.flat_map(|k| times.iter().map(move |t| t.powi(k))).collect();

    let fitted: Vec<f64> = least_squares(&matrix, &samples)?;
    println!("fitted {fitted:.3?} to samples of {COEFFICIENTS:?}");
    assert!(fitted.iter().zip(COEFFICIENTS).all(|(fitted, exact)| (fitted - exact).abs() < 0.01));
    Ok(())
}

/// Returns the `x` with the least `‖A x − b‖`. With `A = Q R`, it solves `R x = Qᵀ b`.
#[rustfmt::skip]
fn least_squares(a: &[f64], b: &[f64]) -> Result<Vec<f64>, Box<dyn Error>> {
    let (m, n) = (b.len() as c_int, (a.len() / b.len()) as c_int);
    let (mut x, mut outcomes) = (vec![0.0; n as usize], [0; 2]);
    let (a, b, tau, info) = (upload(a)?, upload(b)?, upload(&x)?, upload(&outcomes)?);
    let (left, transposed) = (cublasSideMode_t::CUBLAS_SIDE_LEFT, cublasOperation_t::CUBLAS_OP_T);
    let (mut solver, mut blas, mut sizes) = (null_mut(), null_mut(), [0; 2]);
    unsafe {
        cusolverDnCreate(&mut solver).result()?;
        cublasCreate(&mut blas).result()?;

        // One workspace serves both calls. Its size counts elements, not bytes.
        cusolverDnDgeqrf_bufferSize(solver, m, n, a, m, &mut sizes[0]).result()?;
        cusolverDnDormqr_bufferSize(solver, left, transposed, m, 1, n, a, m, tau, b, m, &mut sizes[1]).result()?;
        let size: c_int = sizes[0].max(sizes[1]);
        let work: *mut f64 = upload(&vec![0.0; size as usize])?;

        cusolverDnDgeqrf(solver, m, n, a, m, tau, work, size, info).result()?;
        cusolverDnDormqr(solver, left, transposed, m, 1, n, a, m, tau, b, m, work, size, info.add(1)).result()?;
        // `R` is now the upper triangle of `a`.
        cublasDtrsv(
            blas, cublasFillMode_t::CUBLAS_FILL_MODE_UPPER, cublasOperation_t::CUBLAS_OP_N,
            cublasDiagType_t::CUBLAS_DIAG_NON_UNIT, n, a, m, b, 1,
        ).result()?;

        download(info, &mut outcomes)?;
        download(b, &mut x)?;
        cublasDestroy(blas).result()?;
        cusolverDnDestroy(solver).result()?;
    }
    // cuSOLVER reports some failures only here, in device memory.
    if outcomes != [0; 2] {
        return Err(format!("cuSOLVER reports {outcomes:?}").into());
    }
    Ok(x)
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
