//! Calls one function that differs between releases, to measure the size of the binary.

use gpu_compute_sys::cudart::{cudaDeviceProp, cudaGetDeviceProperties};

fn main() {
    let _ = unsafe { cudaGetDeviceProperties(&mut cudaDeviceProp::default(), 0) };
}
