//! Tracks the thread's last error for failures that this crate returns without calling the runtime.
//!
//! The program's C code shares the runtime's own last error, so nothing here clears an error that
//! this crate did not cause.

use crate::generated::cudart::{cudaError, cudaGetLastError, cudaPeekAtLastError};

const SUCCESS: cudaError = cudaError::cudaSuccess;

/// A status that this crate returned, and the runtime's last error at that time. The first element
/// is reported as the last error until the runtime's last error changes.
type Override = [cudaError; 2];

/// Sets the thread's override and returns the previous override.
#[cfg(feature = "std")]
#[inline]
fn replace_override(new: Option<Override>) -> Option<Override> {
    std::thread_local! {
        static OVERRIDE: core::cell::Cell<Option<Override>> = const { core::cell::Cell::new(None) };
    }
    OVERRIDE.replace(new)
}

/// Stores nothing: without `std` there is no thread-local storage.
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
    // SAFETY: the function has no preconditions.
    unsafe { cudaPeekAtLastError() }
}

/// Records `status`, if it is a failure, as the last error that Rust callers see.
#[inline]
pub fn set(status: cudaError) {
    if cfg!(feature = "std") && status != SUCCESS {
        replace_override(Some([status, drop_override_and_peek()]));
    }
}

/// Makes an internal call of this crate, whose failure must not become the caller's last error.
#[inline]
pub fn preserving_last_error(call: impl FnOnce() -> cudaError) -> cudaError {
    tolerating(|_| true, call)
}

/// Makes `call`, and keeps a failure that `is_harmless` accepts from becoming the last error. If
/// that failure overwrote a pending error, the runtime cannot restore it: Rust callers still see
/// the pending error, but C code sees the failure.
#[inline]
pub fn tolerating(
    is_harmless: impl FnOnce(cudaError) -> bool,
    call: impl FnOnce() -> cudaError,
) -> cudaError {
    // SAFETY: the function has no preconditions.
    let seen_by_rust = unsafe { cudaPeekAtLastError() };
    let (seen_by_c, status) = (drop_override_and_peek(), call());
    if status != SUCCESS && !is_harmless(status) {
        return status;
    }
    if status != SUCCESS && seen_by_c == SUCCESS {
        // SAFETY: the function has no preconditions.
        let _ = unsafe { cudaGetLastError() };
    }
    set(seen_by_rust);
    status
}
