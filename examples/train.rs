//! Trains a small network to tell the points inside a circle from those outside. cuRAND draws the
//! data and the weights, cuBLAS multiplies, and NVRTC compiles the kernels in between.

use std::error::Error;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::cublas::cublasOperation_t::{CUBLAS_OP_N as PLAIN, CUBLAS_OP_T as FLIPPED};
use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cudart::*, curand::*, driver::*, nvrtc::*};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const POINTS: c_int = 4096;
/// A point is x, y and a constant 1, whose weight is the bias.
const INPUTS: c_int = 3;
const HIDDEN: c_int = 64;
const RATE: f32 = 0.5;
const BLOCK: c_int = 256;

const KERNELS: &CStr = cr#"
#define KERNEL extern "C" __global__ void
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL label(float3 *points, float *labels) {
    points[I].z = 1;
    labels[I] = hypotf(points[I].x, points[I].y) < 1.18f;
}
KERNEL relu(float *hidden) { hidden[I] = fmaxf(hidden[I], 0); }
KERNEL relu_backward(float *gradient, const float *hidden) { gradient[I] *= hidden[I] > 0; }

// Cross-entropy. Each score is replaced by its gradient.
KERNEL cross_entropy(float *scores, const float *labels, float *losses) {
    float score = scores[I];
    losses[I] = fmaxf(score, 0) - score * labels[I] + log1pf(expf(-fabsf(score)));
    scores[I] = 1 / (1 + expf(-score)) - labels[I];
}
"#;

/// A column-major matrix on the device.
#[derive(Clone, Copy)]
struct Matrix {
    data: *mut f32,
    rows: c_int,
    columns: c_int,
}

/// The GPU handles. All work runs on the default stream, so each step sees earlier results.
struct Gpu {
    blas: cublasHandle_t,
    random: curandGenerator_t,
    kernels: CUmodule,
}

fn main() -> Result<()> {
    // These allocations are freed when the process ends.
    let gpu = Gpu::new()?;
    let (points, labels) = (gpu.normal(INPUTS, POINTS, 1.0)?, allocate(1, POINTS)?);
    let (first, second) = (gpu.normal(HIDDEN, INPUTS, 0.5)?, gpu.normal(1, HIDDEN, 0.1)?);
    let (hidden, gradient) = (allocate(HIDDEN, POINTS)?, allocate(HIDDEN, POINTS)?);
    let (scores, losses) = (allocate(1, POINTS)?, allocate(1, POINTS)?);
    unsafe { gpu.launch(c"label", POINTS, &[points, labels]) }?;

    let (step, mut history): (f32, Vec<f32>) = (-RATE / POINTS as f32, Vec::new());
    for round in 0..=500 {
        unsafe {
            gpu.multiply(1.0, (first, PLAIN), (points, PLAIN), 0.0, hidden)?;
            gpu.launch(c"relu", HIDDEN * POINTS, &[hidden])?;
            gpu.multiply(1.0, (second, PLAIN), (hidden, PLAIN), 0.0, scores)?;
            gpu.launch(c"cross_entropy", POINTS, &[scores, labels, losses])?;

            gpu.multiply(1.0, (second, FLIPPED), (scores, PLAIN), 0.0, gradient)?;
            gpu.launch(c"relu_backward", HIDDEN * POINTS, &[gradient, hidden])?;
            gpu.multiply(step, (scores, PLAIN), (hidden, FLIPPED), 1.0, second)?;
            gpu.multiply(step, (gradient, PLAIN), (points, FLIPPED), 1.0, first)?;
        }

        if round % 100 == 0 {
            let mut sum: f32 = 0.0;
            unsafe { cublasSasum(gpu.blas, POINTS, losses.data, 1, &mut sum) }.result()?;
            history.push(sum / POINTS as f32);
            println!("round {round:>3}: loss {:.4}", sum / POINTS as f32);
        }
    }
    assert!(history[history.len() - 1] < history[0] / 5.0, "the loss did not fall");
    Ok(())
}

fn allocate(rows: c_int, columns: c_int) -> Result<Matrix> {
    let mut data: *mut c_void = null_mut();
    unsafe { cudaMalloc(&mut data, (rows * columns) as usize * size_of::<f32>()) }.result()?;
    Ok(Matrix { data: data.cast(), rows, columns })
}

impl Gpu {
    fn new() -> Result<Gpu> {
        let mut gpu = Gpu { blas: null_mut(), random: null_mut(), kernels: null_mut() };
        let mut device = cudaDeviceProp::default();
        unsafe {
            cudaGetDeviceProperties(&mut device, 0).result()?;
            println!("training on {:?}", CStr::from_ptr(device.name.as_ptr()));
            // This also makes the runtime's context the current one, which the driver's calls use.
            cudaFree(null_mut()).result()?;
            let cubin: Vec<u8> = compile(KERNELS, device.major * 10 + device.minor)?;
            cuModuleLoadData(&mut gpu.kernels, cubin.as_ptr().cast()).result()?;
            cublasCreate(&mut gpu.blas).result()?;
            curandCreateGenerator(&mut gpu.random, curandRngType::CURAND_RNG_PSEUDO_DEFAULT)
                .result()?;
        }
        Ok(gpu)
    }

    fn normal(&self, rows: c_int, columns: c_int, deviation: f32) -> Result<Matrix> {
        let (matrix, count) = (allocate(rows, columns)?, (rows * columns) as usize);
        unsafe { curandGenerateNormal(self.random, matrix.data, count, 0.0, deviation) }
            .result()?;
        Ok(matrix)
    }

    /// Computes `c = alpha * a * b + beta * c`. The shapes must match.
    unsafe fn multiply(
        &self,
        alpha: f32,
        (a, a_form): (Matrix, cublasOperation_t),
        (b, b_form): (Matrix, cublasOperation_t),
        beta: f32,
        c: Matrix,
    ) -> Result<()> {
        let (m, n, k) = (c.rows, c.columns, if a_form == PLAIN { a.columns } else { a.rows });
        let status: cublasStatus_t = unsafe {
            cublasSgemm(
                self.blas, a_form, b_form, m, n, k, &alpha, a.data, a.rows, b.data, b.rows, &beta,
                c.data, m,
            )
        };
        Ok(status.result()?)
    }

    /// Launches the kernel `name`. `threads` must be a multiple of [`BLOCK`], and the kernel must
    /// stay within the bounds of `arguments`.
    unsafe fn launch(&self, name: &CStr, threads: c_int, arguments: &[Matrix]) -> Result<()> {
        // The driver takes a pointer to each argument.
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|matrix| (&raw const matrix.data).cast_mut().cast()).collect();
        let (mut kernel, blocks, block) = (null_mut(), (threads / BLOCK) as u32, BLOCK as u32);
        let (stream, extra) = (null_mut(), null_mut());
        unsafe {
            cuModuleGetFunction(&mut kernel, self.kernels, name.as_ptr()).result()?;
            cuLaunchKernel(
                kernel,
                blocks,
                1,
                1,
                block,
                1,
                1,
                0,
                stream,
                pointers.as_mut_ptr(),
                extra,
            )
            .result()?;
        }
        Ok(())
    }
}

/// Compiles to a cubin, because a driver rejects PTX from an NVRTC that is newer than itself.
fn compile(source: &CStr, architecture: c_int) -> Result<Vec<u8>> {
    let option = CString::new(format!("-arch=sm_{architecture}"))?;
    let (mut program, mut size): (nvrtcProgram, usize) = (null_mut(), 0);
    unsafe {
        nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).result()?;
        if let Err(status) = nvrtcCompileProgram(program, 1, &option.as_ptr()).result() {
            nvrtcGetProgramLogSize(program, &mut size).result()?;
            let mut log: Vec<u8> = vec![0; size];
            nvrtcGetProgramLog(program, log.as_mut_ptr().cast()).result()?;
            return Err(format!("{status}: {}", String::from_utf8_lossy(&log)).into());
        }
        nvrtcGetCUBINSize(program, &mut size).result()?;
        let mut cubin: Vec<u8> = vec![0; size];
        nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
        nvrtcDestroyProgram(&mut program).result()?;
        Ok(cubin)
    }
}
