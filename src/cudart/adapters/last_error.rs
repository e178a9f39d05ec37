//! The thread's last error, where this crate gave it and the runtime never saw the call.
//!
//! The program's C code shares the runtime's own last error, so nothing here clears an error that
//! this crate did not cause.

use crate::generated::cudart::{cudaError, cudaGetLastError, cudaPeekAtLastError};

const SUCCESS: cudaError = cudaError::cudaSuccess;

/// A status of this crate's, and the runtime's last error at that time. It counts as the later of
/// the two until the runtime's changes.
type Override = [cudaError; 2];

/// Stores the thread's override, and returns the one before.
#[cfg(feature = "std")]
#[inline]
fn replace_override(new: Option<Override>) -> Option<Override> {
    std::thread_local! {
        static OVERRIDE: core::cell::Cell<Option<Override>> = const { core::cell::Cell::new(None) };
    }
    OVERRIDE.replace(new)
}

/// Without `std` a thread has no place for one.
#[cfg(not(feature = "std"))]
#[inline]
fn replace_override(_: Option<Override>) -> Option<Override> {
    None
}

#[inline]
pub fn peek(call: impl FnOnce() -> cudaError) -> cudaError {
    let status = call();
    let current = replace_override(None).filter(|[_, runtimes]| *runtimes == status);
    replace_override(current);
    current.map_or(status, |[own, _]| own)
}

#[inline]
pub fn take(call: impl FnOnce() -> cudaError) -> cudaError {
    let status = peek(call);
    replace_override(None);
    status
}

/// Drops the override, and returns the last error as C sees it.
#[inline]
fn drop_override_and_peek() -> cudaError {
    replace_override(None);
    // SAFETY: it has no conditions.
    unsafe { cudaPeekAtLastError() }
}

/// Makes a failure the last error that Rust sees.
#[inline]
pub fn set(status: cudaError) {
    if cfg!(feature = "std") && status != SUCCESS {
        replace_override(Some([status, drop_override_and_peek()]));
    }
}

/// Makes a call for this crate's own purposes, whose failure is no error of the caller's.
#[inline]
pub fn preserving_last_error(call: impl FnOnce() -> cudaError) -> cudaError {
    tolerating(|_| true, call)
}

/// Keeps a failure that `is_harmless` from becoming the last error. The runtime cannot be given back
/// an earlier error that this failure replaced, so C then sees this failure in its place.
#[inline]
pub fn tolerating(
    is_harmless: impl FnOnce(cudaError) -> bool,
    call: impl FnOnce() -> cudaError,
) -> cudaError {
    // SAFETY: it has no conditions.
    let seen_by_rust = unsafe { cudaPeekAtLastError() };
    let (seen_by_c, status) = (drop_override_and_peek(), call());
    if status != SUCCESS && !is_harmless(status) {
        return status;
    }
    if status != SUCCESS && seen_by_c == SUCCESS {
        // SAFETY: it has no conditions.
        let _ = unsafe { cudaGetLastError() };
    }
    set(seen_by_rust);
    status
}
