//! One function's address.

use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::Loader;
use super::fallback::Missing;

pub(crate) struct Symbol {
    /// Ends in a NUL, so that looking it up needs no copy.
    name: &'static str,
    /// The function once it is found, and until then a stub with the same signature.
    address: AtomicPtr<c_void>,
    /// Spares later calls the system loader's lock when the library lacks the function.
    is_absent: AtomicBool,
}

impl Symbol {
    pub(crate) const fn new(name: &'static str, stub: *mut c_void) -> Symbol {
        Symbol { name, address: AtomicPtr::new(stub), is_absent: AtomicBool::new(false) }
    }

    #[inline]
    pub(crate) fn address(&self) -> *mut c_void {
        // Acquire, so that a thread that sees the function also sees the library initialised.
        self.address.load(Ordering::Acquire)
    }

    /// Replaces the stub with the function, or says why it cannot.
    #[cold]
    pub(crate) fn resolve(&self, loader: &Loader) -> Option<Missing> {
        let Some(library) = loader.for_call() else { return Some(Missing::Library) };
        if !self.is_absent.load(Ordering::Relaxed) {
            if let Some(address) = library.exports.address(self.name) {
                self.address.store(address, Ordering::Release);
                return None;
            }
            self.is_absent.store(true, Ordering::Relaxed);
        }
        Some(Missing::Function)
    }
}
