//! What a function returns when the call cannot be made.

use core::ffi::c_char;

#[derive(Clone, Copy)]
pub(crate) enum Missing {
    Library,
    Function,
}

/// The generator leaves out any function whose result type has no impl here.
pub(crate) trait Fallback {
    fn for_missing(missing: Missing) -> Self;
}

macro_rules! fallback {
    ($ty:ty: $library:expr, $function:expr) => {
        impl Fallback for $ty {
            fn for_missing(missing: Missing) -> Self {
                match missing {
                    Missing::Library => $library,
                    Missing::Function => $function,
                }
            }
        }
    };
}

fallback!((): (), ());
fallback!(u32: 0, 0);
fallback!(usize: 0, 0);
fallback!(*const c_char:
    c"the library could not be loaded".as_ptr(),
    c"the loaded library lacks this function".as_ptr());
#[cfg(feature = "cudart")]
fallback!(crate::cudart::cudaError:
    Self::cudaErrorSharedObjectInitFailed, Self::cudaErrorSharedObjectSymbolNotFound);
#[cfg(feature = "curand")]
fallback!(crate::curand::curandStatus:
    Self::CURAND_STATUS_INITIALIZATION_FAILED, Self::CURAND_STATUS_VERSION_MISMATCH);
#[cfg(feature = "cublas")]
fallback!(crate::cublas::cublasStatus_t:
    Self::CUBLAS_STATUS_NOT_INITIALIZED, Self::CUBLAS_STATUS_NOT_SUPPORTED);

impl<T> Fallback for *mut T {
    fn for_missing(_: Missing) -> Self {
        core::ptr::null_mut()
    }
}

#[cfg(feature = "opencl")]
pub(crate) use opencl::{report_error, report_no_platforms};

#[cfg(feature = "opencl")]
mod opencl {
    use super::{Fallback, Missing};
    use crate::opencl::{CL_INVALID_OPERATION, CL_PLATFORM_NOT_FOUND_KHR, cl_int, cl_uint};

    fallback!(cl_int: CL_INVALID_OPERATION, CL_INVALID_OPERATION);

    /// # Safety
    ///
    /// `errcode_ret` must be null or valid for a write.
    pub(crate) unsafe fn report_error<T: Fallback>(
        missing: Missing,
        errcode_ret: *mut cl_int,
    ) -> T {
        if !errcode_ret.is_null() {
            // SAFETY: the caller's promise.
            unsafe { errcode_ret.write(cl_int::for_missing(missing)) };
        }
        T::for_missing(missing)
    }

    /// Answers as an ICD loader does when no driver is installed.
    ///
    /// # Safety
    ///
    /// `count` must be null or valid for a write.
    pub(crate) unsafe fn report_no_platforms(missing: Missing, count: *mut cl_uint) -> cl_int {
        if !count.is_null() {
            // SAFETY: the caller's promise.
            unsafe { count.write(0) };
        }
        match missing {
            Missing::Library => CL_PLATFORM_NOT_FOUND_KHR,
            Missing::Function => CL_INVALID_OPERATION,
        }
    }
}
