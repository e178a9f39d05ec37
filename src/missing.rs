//! What a function returns if its library or its symbol is missing.

use core::ffi::c_char;

#[derive(Clone, Copy)]
pub(crate) enum Missing {
    #[cfg(any_call_asks_the_loader)]
    Library,
    Function,
}

/// A result type that has a value for a call that cannot be made. The generator omits any function
/// whose result type does not implement this trait.
pub(crate) trait Fallback {
    fn for_missing(missing: Missing) -> Self;
}

macro_rules! fallback {
    ($ty:ty: $library:expr, $function:expr) => {
        impl crate::missing::Fallback for $ty {
            fn for_missing(missing: crate::missing::Missing) -> Self {
                match missing {
                    #[cfg(any_call_asks_the_loader)]
                    crate::missing::Missing::Library => $library,
                    crate::missing::Missing::Function => $function,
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
fallback!(crate::cudart::cudaChannelFormatDesc: Self::default(), Self::default());

impl<T> Fallback for *mut T {
    fn for_missing(_: Missing) -> Self {
        core::ptr::null_mut()
    }
}

impl Missing {
    #[inline]
    pub(crate) fn report<T: Fallback + 'static>(self) -> T {
        reported(T::for_missing(self))
    }

    /// Returns the fallback value without setting the runtime's last error.
    #[cfg(any(feature = "cudart", feature = "driver"))]
    #[inline]
    pub(crate) fn silently<T: Fallback>(self) -> T {
        T::for_missing(self)
    }

    /// Runs `adapter` if only the function is missing, and reports an error if the library is.
    #[cfg(any(feature = "cudart", feature = "driver"))]
    #[inline]
    pub(crate) fn or_adapt<T: Fallback + 'static>(self, adapter: impl FnOnce() -> T) -> T {
        match self {
            #[cfg(any_call_asks_the_loader)]
            Missing::Library => self.report(),
            Missing::Function => reported(adapter()),
        }
    }
}

/// Returns `result`. If it is a `cudaError` failure, also records it as the thread's last error, as
/// the runtime would.
#[inline]
fn reported<T: 'static>(result: T) -> T {
    #[cfg(feature = "cudart")]
    if let Some(&status) = (&result as &dyn core::any::Any).downcast_ref() {
        crate::cudart::adapters::last_error::set(status);
    }
    result
}

#[cfg(opened_at_run_time = "OpenCL")]
mod opencl {
    use super::{Fallback, Missing};
    use crate::opencl::{CL_INVALID_OPERATION, CL_PLATFORM_NOT_FOUND_KHR, cl_int, cl_uint};

    fallback!(cl_int: CL_INVALID_OPERATION, CL_INVALID_OPERATION);

    impl Missing {
        /// # Safety
        ///
        /// `errcode_ret` must be null or valid for a write.
        pub(crate) unsafe fn report_error<T: Fallback>(self, errcode_ret: *mut cl_int) -> T {
            if !errcode_ret.is_null() {
                // SAFETY: the caller's promise.
                unsafe { errcode_ret.write(cl_int::for_missing(self)) };
            }
            T::for_missing(self)
        }

        /// Reports zero platforms, as an ICD loader does when no driver is installed.
        ///
        /// # Safety
        ///
        /// `count` must be null or valid for a write.
        pub(crate) unsafe fn report_no_platforms(self, count: *mut cl_uint) -> cl_int {
            if !count.is_null() {
                // SAFETY: the caller's promise.
                unsafe { count.write(0) };
            }
            match self {
                Missing::Library => CL_PLATFORM_NOT_FOUND_KHR,
                Missing::Function => CL_INVALID_OPERATION,
            }
        }
    }
}
