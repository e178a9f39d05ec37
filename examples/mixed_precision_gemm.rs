//! Multiplies bfloat16 matrices, with the sums and the result in `f32`.

#[path = "support/cuda.rs"]
mod cuda;

use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::cublas::*;

const N: usize = 256;

/// A bfloat16 is the upper half of an `f32`.
fn narrow(value: &f32) -> __nv_bfloat16 {
    __nv_bfloat16 { __x: (value.to_bits() >> 16) as u16 }
}

fn widen(value: &__nv_bfloat16) -> f32 {
    f32::from_bits(u32::from(value.__x) << 16)
}

fn main() {
    let [a, b] =
        [1, 2].map(|seed| cuda::random_values(N * N, seed).iter().map(narrow).collect::<Vec<_>>());
    let (on_gpu_a, on_gpu_b, c) =
        (Buffer::from(&a), Buffer::from(&b), Buffer::from(&vec![0f32; N * N]));
    let (mut handle, n, plain) = (null_mut(), N as i32, cublasOperation_t::CUBLAS_OP_N);
    // The scalars have the type of the computation, and not that of the inputs.
    let (alpha, beta) = (1f32, 0f32);
    unsafe {
        cublasCreate(&mut handle).check();
        #[rustfmt::skip]
        let status = cublasGemmEx(
            handle, plain, plain, n, n, n,
            (&raw const alpha).cast(),
            on_gpu_a.pointer.cast(), cudaDataType::CUDA_R_16BF, n,
            on_gpu_b.pointer.cast(), cudaDataType::CUDA_R_16BF, n,
            (&raw const beta).cast(),
            c.pointer.cast(), cudaDataType::CUDA_R_32F, n,
            cublasComputeType_t::CUBLAS_COMPUTE_32F,
            cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        );
        status.check();
        cublasDestroy(handle).check();
    }
    let [a, b] = [a, b].map(|matrix| matrix.iter().map(widen).collect::<Vec<_>>());
    let difference = cuda::largest_difference(&c.to_vec(), &cuda::multiply_on_cpu(&a, &b, N));
    println!("bf16 × bf16 → f32 at {N}×{N}: the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-3);
}
