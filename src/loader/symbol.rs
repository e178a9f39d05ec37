//! One function's address.

use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::{Library, Loader, route};
use crate::missing::Missing;

pub(crate) struct Symbol {
    /// The function once it is found. Until then, a stub with the same signature.
    address: AtomicPtr<c_void>,
    /// Spares later calls the system loader's lock when the library lacks the function.
    is_absent: AtomicBool,
}

impl Symbol {
    pub(crate) const fn new(stub: *mut c_void) -> Symbol {
        Symbol { address: AtomicPtr::new(stub), is_absent: AtomicBool::new(false) }
    }

    #[inline]
    pub(crate) fn address(&self) -> *mut c_void {
        // Acquire, so that a thread that sees the function also sees the library initialised.
        self.address.load(Ordering::Acquire)
    }

    /// Looks the function up and remembers it.
    ///
    /// As `extern "C"` it cannot unwind, so stubs need no exception tables. lld would keep those
    /// even for the stubs that it drops.
    #[cold]
    #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
    pub(crate) extern "C" fn resolve(
        &self,
        loader: &Loader,
        name: &str,
    ) -> Result<*mut c_void, Missing> {
        let library: &Library = loader.for_call().ok_or(Missing::Library)?;
        if !self.is_absent.load(Ordering::Relaxed) {
            if let Some(address) = route::address(library, name) {
                self.address.store(address.as_ptr(), Ordering::Release);
                return Ok(address.as_ptr());
            }
            self.is_absent.store(true, Ordering::Relaxed);
        }
        Err(Missing::Function)
    }
}
