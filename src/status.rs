//! Statuses as `Result`s.
//!
//! Each CUDA library's status is an [`Error`](core::error::Error) that prints its C name, without
//! calling the library. Importing [`Check`] adds `.result()` to all of them. No other module
//! exports it, so a wrapper's own `result()` is left alone.

/// A status that has one value for success.
pub trait Check: Sized + sealed::Sealed {
    /// `Ok` for success, and else the status itself.
    ///
    /// # Errors
    ///
    /// Anything but success is an error, even "not ready" from a query.
    fn result(self) -> Result<(), Self>;
}

pub(crate) mod sealed {
    pub trait Sealed {}
}
