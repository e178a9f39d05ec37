//! Makes one call through cudarc, to measure the size of the binary.

fn main() {
    let _ = unsafe { cudarc::curand::sys::curandGetVersion(&mut 0) };
}
