//! Names and descriptions of `CUresult` values for when no driver is loaded, so that printing an
//! error cannot fail.

use core::ffi::{CStr, c_char};

use crate::generated::driver::CUresult;

include!("../../generated/driver_errors.rs");

#[inline]
pub unsafe fn name(status: CUresult, text: *mut *const c_char) -> CUresult {
    // SAFETY: the caller's promise.
    unsafe { give(name_of(status), text) }
}

#[inline]
pub unsafe fn meaning(status: CUresult, text: *mut *const c_char) -> CUresult {
    let meaning = match status {
        CUresult::CUDA_ERROR_SHARED_OBJECT_INIT_FAILED => c"the CUDA driver could not be loaded",
        _ => name_of(status),
    };
    // SAFETY: the caller's promise.
    unsafe { give(meaning, text) }
}

#[inline]
unsafe fn give(text: &'static CStr, output: *mut *const c_char) -> CUresult {
    if output.is_null() {
        return CUresult::CUDA_ERROR_INVALID_VALUE;
    }
    // SAFETY: the caller's promise.
    unsafe { output.write(text.as_ptr()) };
    CUresult::CUDA_SUCCESS
}
