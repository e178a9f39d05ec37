//! Makes one call, to measure the size of the binary.

fn main() {
    let _ = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut 0) };
}
