//! Prints the paths of the driver and NVRTC, and compiles a kernel with `include_dirs`.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use gpu_compute_sys::{driver, nvrtc, nvrtc::*};

fn main() {
    for library in [driver::load(), nvrtc::load()] {
        println!("{}", library.map_or_else(|it| it.to_string(), |it| it.path().display().to_string()));
    }
    let Ok(dirs) = include_dirs() else { return };
    let mut options = Vec::new();
    for dir in dirs {
        println!("-I{}", dir.display());
        options.push(CString::new([b"-I", dir.as_os_str().as_encoded_bytes()].concat()).unwrap());
    }
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let (source, mut program) = (c"#include <cuda_fp16.h>", null_mut());
    unsafe {
        let _ = nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null());
        println!("{:?}", nvrtcCompileProgram(program, options.len() as i32, options.as_ptr()));
    }
}
