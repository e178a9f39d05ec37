//! Prints what the program's own C code and the bindings each get from the runtime.

use gpu_compute_sys::cudart::*;

unsafe extern "C" {
    safe fn own_version() -> i32;
    safe fn own_failure() -> cudaError;
}

fn main() {
    let (mut version, failure) = (0, own_failure());
    let last = unsafe { cudaGetLastError() };
    let properties = unsafe { cudaGetDeviceProperties(&mut Default::default(), 0) };
    let _ = unsafe { cudaRuntimeGetVersion(&mut version) };
    println!("C: {} {failure}\nRust: {version} {last} {properties}", own_version());
    #[cfg(feature = "std")]
    match load() {
        Ok(it) => println!("{:?} {}", it.path().file_name().unwrap(), it.has("cudaThreadExit")),
        Err(error) => println!("{error}"),
    }
}
