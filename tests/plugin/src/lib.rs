//! Uses the bindings as a Python extension would, behind functions that `ctypes` can call.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::cublas::{self, *};
use gpu_compute_sys::cudart::*;
use gpu_compute_sys::{Library, LoadError, cudnn, nccl};

#[unsafe(no_mangle)]
pub extern "C" fn plugin_cublas() -> *const c_char {
    file_of(cublas::load())
}

#[unsafe(no_mangle)]
pub extern "C" fn plugin_nccl() -> *const c_char {
    file_of(nccl::load())
}

#[unsafe(no_mangle)]
pub extern "C" fn plugin_cudnn() -> *const c_char {
    // SAFETY: the function has no preconditions. Calling it opens a second sub-library.
    let _ = unsafe { cudnn::cudnnOpsVersionCheck() };
    file_of(cudnn::load())
}

/// Returns the library's path, or the error message if it did not load. The string is never freed.
fn file_of(loaded: Result<&Library, LoadError>) -> *const c_char {
    let text = match loaded {
        Ok(library) => library.path().display().to_string(),
        Err(error) => error.to_string(),
    };
    CString::new(text).unwrap_or_default().into_raw()
}

/// Computes the length of the vector (3, 4) on the GPU. Returns NaN if a call fails.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_own_norm() -> f32 {
    let (mut handle, mut vector, host) = (null_mut(), null_mut(), [3f32, 4.0]);
    // SAFETY: the handle and the vector are used only if they were created, and both the host and
    // the device buffer hold two floats.
    unsafe {
        let is_ready = (cublasCreate(&mut handle), cudaMalloc(&mut vector, size_of_val(&host)))
            == (cublasStatus_t::CUBLAS_STATUS_SUCCESS, cudaError_t::cudaSuccess)
            && cublasSetVector(2, 4, host.as_ptr().cast(), 1, vector, 1)
                == cublasStatus_t::CUBLAS_STATUS_SUCCESS;
        if !is_ready {
            return f32::NAN;
        }
        let norm: f32 = plugin_norm(handle, vector, 2);
        let _ = (cudaFree(vector), cublasDestroy(handle));
        norm
    }
}

/// Computes the length of the caller's vector with the caller's handle. Returns NaN on failure.
///
/// # Safety
///
/// `handle` must be live and come from the same cuBLAS, and `vector` must hold `count` floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plugin_norm(
    handle: cublasHandle_t,
    vector: *const c_void,
    count: c_int,
) -> f32 {
    let mut norm: f32 = f32::NAN;
    // SAFETY: the caller guarantees that the handle and the vector are valid.
    let _ = unsafe { cublasSnrm2(handle, count, vector.cast(), 1, &mut norm) };
    norm
}
