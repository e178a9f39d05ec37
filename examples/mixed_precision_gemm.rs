//! Multiplies bfloat16 matrices, with the sums and the result in `f32`.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cudart::*};

const N: usize = 256;
const PLAIN: cublasOperation_t = cublasOperation_t::CUBLAS_OP_N;

fn main() -> Result<(), Box<dyn Error>> {
    let mut noise = (1u32..).map(|index| narrow(f64::from(index).powi(2).sin() as f32));
    let a: Vec<__nv_bfloat16> = noise.by_ref().take(N * N).collect();
    let b: Vec<__nv_bfloat16> = noise.take(N * N).collect();
    let mut c: Vec<f32> = vec![0.0; N * N];

    let (mut handle, n): (cublasHandle_t, c_int) = (null_mut(), N as c_int);
    // The scalars have the type of the computation, and not that of the inputs.
    let (alpha, beta): (f32, f32) = (1.0, 0.0);
    let product: *mut f32 = upload(&c)?;
    unsafe {
        cublasCreate(&mut handle).result()?;
        #[rustfmt::skip]
        let status: cublasStatus_t = cublasGemmEx(
            handle, PLAIN, PLAIN, n, n, n,
            (&raw const alpha).cast(),
            upload(&a)?.cast(), cudaDataType::CUDA_R_16BF, n,
            upload(&b)?.cast(), cudaDataType::CUDA_R_16BF, n,
            (&raw const beta).cast(),
            product.cast(), cudaDataType::CUDA_R_32F, n,
            cublasComputeType_t::CUBLAS_COMPUTE_32F,
            cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        );
        status.result()?;
        download(product, &mut c)?;
        cublasDestroy(handle).result()?;
    }

    // The matrices are column-major.
    let on_cpu = |at: usize| -> f32 {
        (0..N).map(|k| widen(a[at % N + k * N]) * widen(b[k + at / N * N])).sum()
    };
    let differences = (0..N * N).map(|at| (c[at] - on_cpu(at)).abs());
    let difference: f32 = differences.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("bf16 × bf16 → f32 at {N}×{N}: the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-3);
    Ok(())
}

/// Truncates an `f32` to a bfloat16, which is its upper half.
fn narrow(value: f32) -> __nv_bfloat16 {
    __nv_bfloat16 { __x: (value.to_bits() >> 16) as u16 }
}

fn widen(value: __nv_bfloat16) -> f32 {
    f32::from_bits(u32::from(value.__x) << 16)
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
