//! Uses the GPU if it works, and otherwise the CPU. With `dynamic-loading`, the same binary also
//! starts on a machine that has no CUDA at all.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas, cublas::*, cudart::*};

fn main() {
    let x: Vec<f32> = (1..=100u8).map(f32::from).collect();
    let (sum, location): (f32, &str) = match dot_on_gpu(&x) {
        Ok(sum) => (sum, "GPU"),
        Err(reason) => {
            eprintln!("Not using the GPU: {reason}");
            (x.iter().map(|x| x * x).sum(), "CPU")
        }
    };
    println!("The squares of 1 to 100 add up to {sum}, says the {location}.");
    assert_eq!(sum, 100.0 * 101.0 * 201.0 / 6.0);
}

fn dot_on_gpu(x: &[f32]) -> Result<f32, Box<dyn Error>> {
    // Optional: `cublasCreate` would fail too, but only `load` names the cause and the fix.
    cublas::load()?;
    unsafe { cudaGetDeviceCount(&mut 0) }
        .result()
        .map_err(|error| format!("no GPU is usable: {error}"))?;
    let (n, size): (c_int, usize) = (x.len().try_into()?, size_of_val(x));
    let (mut gpu, mut sum): (Resources, f32) =
        (Resources { handle: null_mut(), x: null_mut() }, 0.0);
    unsafe {
        cublasCreate(&mut gpu.handle).result()?;
        cudaMalloc(&mut gpu.x, size).result()?;
        cudaMemcpy(gpu.x, x.as_ptr().cast(), size, cudaMemcpyKind::cudaMemcpyHostToDevice)
            .result()?;
        cublasSdot(gpu.handle, n, gpu.x.cast(), 1, gpu.x.cast(), 1, &mut sum).result()?;
    }
    Ok(sum)
}

/// Releases the GPU resources whichever call fails, because the program continues after an error.
struct Resources {
    handle: cublasHandle_t,
    x: *mut c_void,
}

impl Drop for Resources {
    fn drop(&mut self) {
        if !self.handle.is_null() {
            let _ = unsafe { (cudaFree(self.x), cublasDestroy(self.handle)) };
        }
    }
}
