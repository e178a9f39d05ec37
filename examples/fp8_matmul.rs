//! Multiplies scaled FP8 matrices with cuBLASLt. Needs compute capability 8.9 or later.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

use gpu_compute_sys::cublas_lt::{cublasLtMatmulDescAttributes_t as Attribute, *};
use gpu_compute_sys::cudart::*;
use gpu_compute_sys::status::Check;

const N: usize = 128;
const SCALE_A: f32 = 0.5;
const SCALE_B: f32 = 0.125;
const WORKSPACE: usize = 32 << 20;
const F32: cudaDataType = cudaDataType::CUDA_R_32F;

fn main() -> Result<(), Box<dyn Error>> {
    let (a, b): (Vec<u8>, Vec<u8>) = (random_matrix(1), random_matrix(2));
    let mut d: Vec<f32> = vec![0.0; N * N];

    let (mut handle, mut product): (cublasLtHandle_t, cublasLtMatmulDesc_t) =
        (null_mut(), null_mut());
    let [mut input, mut output]: [cublasLtMatrixLayout_t; 2] = [null_mut(); 2];
    let (n, alpha, beta): (u64, f32, f32) = (N as u64, 1.0, 0.0);
    let (on_gpu_d, mut workspace): (*mut f32, *mut c_void) = (upload(&d)?, null_mut());
    unsafe {
        cudaMalloc(&mut workspace, WORKSPACE).result()?;
        cublasLtCreate(&mut handle).result()?;
        cublasLtMatmulDescCreate(&mut product, cublasComputeType_t::CUBLAS_COMPUTE_32F, F32)
            .result()?;
        // FP8 kernels require A to be transposed and B not to be.
        set(product, Attribute::CUBLASLT_MATMUL_DESC_TRANSA, cublasOperation_t::CUBLAS_OP_T)?;
        set(product, Attribute::CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, upload(&[SCALE_A])?)?;
        set(product, Attribute::CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, upload(&[SCALE_B])?)?;
        cublasLtMatrixLayoutCreate(&mut input, cudaDataType::CUDA_R_8F_E4M3, n, n, n as i64)
            .result()?;
        cublasLtMatrixLayoutCreate(&mut output, F32, n, n, n as i64).result()?;
        #[rustfmt::skip]
        let status: cublasStatus_t = cublasLtMatmul(
            handle, product,
            (&raw const alpha).cast(), upload(&a)?.cast(), input, upload(&b)?.cast(), input,
            (&raw const beta).cast(), on_gpu_d.cast(), output, on_gpu_d.cast(), output,
            // A null algorithm lets cuBLASLt pick one. The last argument is the default stream.
            null(), workspace, WORKSPACE, null_mut(),
        );
        status.result()?;
        download(on_gpu_d, &mut d)?;
        cublasLtMatrixLayoutDestroy(output).result()?;
        cublasLtMatrixLayoutDestroy(input).result()?;
        cublasLtMatmulDescDestroy(product).result()?;
        cublasLtDestroy(handle).result()?;
    }

    // The matrices are column-major, so a row of the transposed A is a column of A.
    let on_cpu = |at: usize| -> f32 {
        (0..N).map(|k| decode(a[k + at % N * N]) * decode(b[k + at / N * N])).sum()
    };
    let differences = (0..N * N).map(|at| (d[at] - SCALE_A * SCALE_B * on_cpu(at)).abs());
    let difference: f32 = differences.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("scaled FP8 at {N}×{N}: the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-2);
    Ok(())
}

/// Returns a matrix of E4M3 values of either sign, with magnitudes from 1/2 to just under 2.
fn random_matrix(mut seed: u32) -> Vec<u8> {
    let next = |_| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        0x30 | ((seed >> 24) as u8 & 0x8F)
    };
    (0..N * N).map(next).collect()
}

/// Converts from E4M3: a sign bit, four exponent bits with a bias of 7, and three mantissa bits.
fn decode(byte: u8) -> f32 {
    let magnitude: f32 =
        (1.0 + f32::from(byte & 7) / 8.0) * 2f32.powi(i32::from((byte >> 3) & 15) - 7);
    if byte & 0x80 == 0 { magnitude } else { -magnitude }
}

/// Sets an attribute of `product`, which must be valid. `T` must be the attribute's type.
unsafe fn set<T>(
    product: cublasLtMatmulDesc_t,
    attribute: Attribute,
    value: T,
) -> Result<(), cublasStatus_t> {
    let bytes: *const c_void = (&raw const value).cast();
    unsafe { cublasLtMatmulDescSetAttribute(product, attribute, bytes, size_of::<T>()) }.result()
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
