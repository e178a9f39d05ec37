//! One call, for its size.

fn main() {
    let _ = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut 0) };
}
