//! Uses the GPU if there is one, and else the CPU. With `dynamic-loading`, the same binary also
//! starts on a machine that has no CUDA at all.

#[path = "support/cuda.rs"]
mod cuda;

use std::error::Error;
use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::cublas::{self, *};

fn main() {
    let x: Vec<f32> = (1..=100u8).map(f32::from).collect();
    let (sum, place) = match dot_on_gpu(&x) {
        Ok(sum) => (sum, "GPU"),
        Err(reason) => {
            eprintln!("Not using the GPU: {reason}");
            (x.iter().map(|x| x * x).sum(), "CPU")
        }
    };
    println!("The squares of 1 to 100 add up to {sum}, says the {place}.");
    assert_eq!(sum, 100.0 * 101.0 * 201.0 / 6.0);
}

fn dot_on_gpu(x: &[f32]) -> Result<f32, Box<dyn Error>> {
    // Optional: `cublasCreate` would fail too, but only this says what is missing and the fix.
    cublas::load()?;
    cuda::gpu_count().map_err(|error| format!("no GPU is usable: {error:?}"))?;
    let (mut handle, mut sum, n) = (null_mut(), 0.0, x.len().try_into()?);
    let x = Buffer::from(x);
    unsafe {
        cublasCreate(&mut handle).check();
        cublasSdot(handle, n, x.pointer, 1, x.pointer, 1, &mut sum).check();
        cublasDestroy(handle).check();
    }
    Ok(sum)
}
