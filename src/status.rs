//! Converts status codes to `Result`s.
//!
//! Each CUDA library's status type is an [`Error`](core::error::Error) that prints its C name
//! without calling the library. Importing [`Check`] adds `.result()` to all of these types. No
//! other module exports the trait, so it does not conflict with a wrapper crate's own `result()`.

/// A status type that has a single value for success.
pub trait Check: Sized + sealed::Sealed {
    /// Returns `Ok(())` for success, and `Err(self)` for any other status.
    ///
    /// # Errors
    ///
    /// Anything but success is an error, even "not ready" from a query.
    fn result(self) -> Result<(), Self>;
}

pub(crate) mod sealed {
    pub trait Sealed {}
}
