//! The header's macros that split a status into its category and its specific error.

use super::cudnnStatus_t;

/// Returns the general status of which `status` is a special case.
///
/// ```
/// use gpu_compute_sys::cudnn::{cudnnStatus_t as Status, *};
///
/// let status = Status::CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH;
/// let (category, specific) = (CUDNN_STATUS_CATEGORY(status), CUDNN_STATUS_SPECIFIC_ERROR(status));
/// assert_eq!((category, specific), (Status::CUDNN_STATUS_NOT_SUPPORTED, 7));
/// assert_eq!(CUDNN_STATUS_FULL_ERROR_CODE(category, specific), status);
/// ```
#[inline]
pub const fn CUDNN_STATUS_CATEGORY(status: cudnnStatus_t) -> cudnnStatus_t {
    cudnnStatus_t(status.0 - CUDNN_STATUS_SPECIFIC_ERROR(status))
}

/// Returns the number of `status` within [its category](CUDNN_STATUS_CATEGORY).
#[inline]
pub const fn CUDNN_STATUS_SPECIFIC_ERROR(status: cudnnStatus_t) -> u32 {
    status.0 % 1000
}

/// Returns the status that has the number `specific` within `category`.
#[inline]
pub const fn CUDNN_STATUS_FULL_ERROR_CODE(category: cudnnStatus_t, specific: u32) -> cudnnStatus_t {
    cudnnStatus_t(category.0 + specific)
}
