//! One call through cudarc, for its size.

fn main() {
    let _ = unsafe { cudarc::curand::sys::curandGetVersion(&mut 0) };
}
