//! An argument is a file to load first, or a library to try. For each library that works it prints
//! the name, the CUDA major or 0, and whether `load()` succeeds.

use std::ffi::{CString, c_char, c_int, c_void};

use gpu_compute_sys::{cublas, cublas::*, cudart, cudart::*, curand, curand::*};

const RTLD_LAZY_AND_GLOBAL: c_int = 0x101;

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
}

fn main() {
    for argument in std::env::args().skip(1) {
        let (major, loads) = match &*argument {
            "curand" => (ask_curand(), curand::load().is_ok()),
            "cublas" => (ask_cublas(), cublas::load().is_ok()),
            "cudart" => (ask_cudart(), cudart::load().is_ok()),
            file => {
                unsafe { dlopen(CString::new(file).unwrap().as_ptr(), RTLD_LAZY_AND_GLOBAL) };
                continue;
            }
        };
        if let Some(major) = major {
            println!("{argument} {major} {loads}");
        }
    }
}

fn ask_curand() -> Option<c_int> {
    let (mut generator, mut words) = (std::ptr::null_mut(), [0; 4]);
    let (kind, ok) = (curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10, curandStatus::CURAND_STATUS_SUCCESS);
    let is_ok = unsafe {
        curandCreateGeneratorHost(&mut generator, kind) == ok
            && curandGenerate(generator, words.as_mut_ptr(), words.len()) == ok
    };
    (is_ok && words == [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]).then_some(0)
}

fn ask_cublas() -> Option<c_int> {
    let mut major = 0;
    let status = unsafe { cublasGetProperty(libraryPropertyType::MAJOR_VERSION, &mut major) };
    (status == cublasStatus_t::CUBLAS_STATUS_SUCCESS).then_some(major)
}

fn ask_cudart() -> Option<c_int> {
    let mut version = 0;
    match unsafe { cudaRuntimeGetVersion(&mut version) } {
        cudaError::cudaSuccess => Some(version / 1000),
        cudaError::cudaErrorSharedObjectInitFailed | cudaError::cudaErrorSharedObjectSymbolNotFound => None,
        // CUDA 11 tells its version only with a real driver, so its own status must do.
        _ => Some(0),
    }
}
