//! Multiplies scaled FP8 matrices with cuBLASLt. Needs compute capability 8.9 or later.

#[path = "support/cuda.rs"]
mod cuda;

use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::cublas_lt::{cublasLtMatmulDescAttributes_t as Attribute, *};

const N: usize = 128;
const SCALE_A: f32 = 0.5;
const SCALE_B: f32 = 0.125;

/// E4M3 has a sign, four bits of exponent with a bias of 7, and three of mantissa.
fn decode(byte: u8) -> f32 {
    let magnitude = (1.0 + f32::from(byte & 7) / 8.0) * 2f32.powi(i32::from(byte >> 3 & 15) - 7);
    if byte & 0x80 == 0 { magnitude } else { -magnitude }
}

unsafe fn set<T>(product: cublasLtMatmulDesc_t, attribute: Attribute, value: T) {
    unsafe {
        cublasLtMatmulDescSetAttribute(
            product,
            attribute,
            (&raw const value).cast(),
            size_of::<T>(),
        )
    }
    .check();
}

fn main() {
    let mut random = fastrand::Rng::with_seed(8);
    // Magnitudes from 1/2 to just under 2, of either sign.
    let [a, b] = [(); 2].map(|()| {
        (0..N * N).map(|_| random.u8(0x30..0x40) | random.u8(0..2) << 7).collect::<Vec<u8>>()
    });
    let (on_gpu_a, on_gpu_b, d) =
        (Buffer::from(&a), Buffer::from(&b), Buffer::from(&vec![0f32; N * N]));
    let (scale_a, scale_b) = (Buffer::from(&[SCALE_A]), Buffer::from(&[SCALE_B]));
    let workspace = Buffer::from(&vec![0u8; 32 << 20]);

    let (mut handle, mut product, mut input, mut output) =
        (null_mut(), null_mut(), null_mut(), null_mut());
    let (n, alpha, beta) = (N as u64, 1f32, 0f32);
    unsafe {
        cublasLtCreate(&mut handle).check();
        cublasLtMatmulDescCreate(
            &mut product,
            cublasComputeType_t::CUBLAS_COMPUTE_32F,
            cudaDataType::CUDA_R_32F,
        )
        .check();
        // FP8 kernels want A transposed and B as it is.
        set(product, Attribute::CUBLASLT_MATMUL_DESC_TRANSA, cublasOperation_t::CUBLAS_OP_T);
        set(product, Attribute::CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scale_a.pointer);
        set(product, Attribute::CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scale_b.pointer);
        cublasLtMatrixLayoutCreate(&mut input, cudaDataType::CUDA_R_8F_E4M3, n, n, n as i64)
            .check();
        cublasLtMatrixLayoutCreate(&mut output, cudaDataType::CUDA_R_32F, n, n, n as i64).check();
        #[rustfmt::skip]
        let status = cublasLtMatmul(
            handle, product,
            (&raw const alpha).cast(), on_gpu_a.pointer.cast(), input, on_gpu_b.pointer.cast(), input,
            (&raw const beta).cast(), d.pointer.cast(), output, d.pointer.cast(), output,
            // No algorithm, so cuBLASLt picks one, and the default stream.
            std::ptr::null(), workspace.pointer.cast(), 32 << 20, null_mut(),
        );
        status.check();
        cublasLtMatrixLayoutDestroy(output).check();
        cublasLtMatrixLayoutDestroy(input).check();
        cublasLtMatmulDescDestroy(product).check();
        cublasLtDestroy(handle).check();
    }

    let a_transposed: Vec<f32> =
        (0..N * N).map(|at| SCALE_A * decode(a[at / N + at % N * N])).collect();
    let b: Vec<f32> = b.iter().map(|byte| SCALE_B * decode(*byte)).collect();
    let difference =
        cuda::largest_difference(&d.to_vec(), &cuda::multiply_on_cpu(&a_transposed, &b, N));
    println!("scaled FP8 at {N}×{N}: the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-2);
}
