//! Estimates π on one stream: cuRAND draws points in a square, this crate's own kernel marks those
//! that lie within a circle, and cuBLAS counts the marks.

use std::error::Error;
use std::ffi::c_int;
use std::ptr::null_mut;

use gpu_compute_sys::cublas::{self, *};
use gpu_compute_sys::cudart::{self, *};
use gpu_compute_sys::curand::*;
use gpu_compute_sys::status::Check;

const POINTS: usize = 1 << 22;

unsafe extern "C" {
    fn launch_mark_hits(points: *const f32, hits: *mut f32, count: c_int, stream: cudaStream_t);
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("the CUDA runtime is in {}", cudart::load()?.path().display());
    println!("cuBLAS is in {}", cublas::load()?.path().display());

    let (mut stream, mut generator, mut blas) = (null_mut(), null_mut(), null_mut());
    let (mut points, mut hits, mut total) = (null_mut(), null_mut(), 0f32);
    // SAFETY: each handle and buffer is made before its use, and has the size that is passed with it.
    unsafe {
        cudaStreamCreateWithFlags(&mut stream, cudaStreamNonBlocking).result()?;
        cudaMalloc(&mut points, POINTS * size_of::<[f32; 2]>()).result()?;
        cudaMalloc(&mut hits, POINTS * size_of::<f32>()).result()?;
        let philox = curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10;
        curandCreateGenerator(&mut generator, philox).result()?;
        curandSetStream(generator, stream).result()?;
        cublasCreate(&mut blas).result()?;
        cublasSetStream(blas, stream).result()?;

        curandGenerateUniform(generator, points.cast(), 2 * POINTS).result()?;
        launch_mark_hits(points.cast(), hits.cast(), POINTS as c_int, stream);
        // A launch returns nothing, so its failure is the runtime's last error.
        cudaGetLastError().result()?;
        // With a result on the host, this waits for the stream.
        cublasSasum(blas, POINTS as c_int, hits.cast(), 1, &mut total).result()?;

        cublasDestroy(blas).result()?;
        curandDestroyGenerator(generator).result()?;
        cudaFree(hits).result()?;
        cudaFree(points).result()?;
        cudaStreamDestroy(stream).result()?;
    }
    let pi: f32 = 4.0 * total / POINTS as f32;
    println!("π ≈ {pi:.3}");
    assert!((pi - std::f32::consts::PI).abs() < 0.005);
    Ok(())
}
