//! Makes a call that may need an adapter, in builds that have no `loader` module to select one.

use gpu_compute_sys::cudart::*;

fn main() {
    let status = unsafe { cudaGetDeviceProperties(&mut Default::default(), 0) };
    println!("{status} {}", unsafe { cudaGetLastError() });
}
