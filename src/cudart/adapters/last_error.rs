//! The thread's last error, where this crate gave it and the runtime never saw the call.

use crate::generated::cudart::{cudaError, cudaGetLastError, cudaPeekAtLastError};

#[cfg(feature = "std")]
std::thread_local! {
    /// Our error, and what the runtime went on saying once its own was taken: success, or an error
    /// that stays. Anything else from it is a later one.
    static OWN: core::cell::Cell<Option<[cudaError; 2]>> = const { core::cell::Cell::new(None) };
}

#[inline]
pub unsafe fn peek(call: impl FnOnce() -> cudaError) -> cudaError {
    let status = call();
    #[cfg(feature = "std")]
    if let Some([own, _]) = OWN.get().filter(|[_, rest]| *rest == status) {
        return own;
    }
    status
}

#[inline]
pub unsafe fn take(call: impl FnOnce() -> cudaError) -> cudaError {
    // SAFETY: it has no conditions.
    let status = unsafe { peek(call) };
    #[cfg(feature = "std")]
    OWN.set(None);
    status
}

/// Replaces an earlier error, as each failure does. Without `std` a thread has no place for it.
#[inline]
pub fn set(status: cudaError) {
    // SAFETY: these calls have no conditions.
    unsafe {
        if cfg!(feature = "std")
            && status != cudaError::cudaSuccess
            && status != cudaPeekAtLastError()
        {
            let _ = cudaGetLastError();
            #[cfg(feature = "std")]
            OWN.set(Some([status, cudaPeekAtLastError()]));
        }
    }
}

/// Makes a call whose failure is no error of the caller's, and keeps the last error as it was.
#[inline]
pub fn sparing(call: impl FnOnce() -> cudaError) -> cudaError {
    // SAFETY: these calls have no conditions.
    unsafe {
        let (before, status) = (cudaPeekAtLastError(), call());
        if status != cudaError::cudaSuccess && before == cudaError::cudaSuccess {
            let _ = cudaGetLastError();
        }
        set(before);
        status
    }
}
