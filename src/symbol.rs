//! Caches a function's address, which is looked up on the first call.

use core::ffi::c_void;
use core::mem::transmute_copy;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

#[cfg(not(feature = "std"))]
use crate::linked_runtime::Loader;
#[cfg(feature = "std")]
use crate::loader::Loader;
use crate::missing::Missing;

pub(crate) struct Symbol {
    /// Null until the function is found.
    address: AtomicPtr<c_void>,
    /// Whether the library is loaded but lacks the function. Later calls then skip the lookup.
    is_absent: AtomicBool,
}

impl Symbol {
    pub(crate) const fn new() -> Symbol {
        Symbol { address: AtomicPtr::new(null_mut()), is_absent: AtomicBool::new(false) }
    }

    /// # Safety
    ///
    /// `F` must be the pointer type of the function `name`.
    #[inline]
    pub(crate) unsafe fn get<F>(&self, loader: &Loader, name: &str) -> Result<F, Missing> {
        // Acquire, so that a thread that sees the function also sees the library initialised.
        let mut address: *mut c_void = self.address.load(Ordering::Acquire);
        if address.is_null() {
            address = self.resolve(loader, name)?;
        }
        // SAFETY: the address is the function's, and its type is the caller's promise.
        Ok(unsafe { transmute_copy(&address) })
    }

    #[cold]
    fn resolve(&self, loader: &Loader, name: &str) -> Result<*mut c_void, Missing> {
        if self.is_absent.load(Ordering::Relaxed) {
            return Err(Missing::Function);
        }
        let found: Result<*mut c_void, Missing> = loader.find(name);
        match found {
            Ok(address) => self.address.store(address, Ordering::Release),
            Err(Missing::Function) => self.is_absent.store(true, Ordering::Relaxed),
            #[cfg(feature = "std")]
            Err(Missing::Library) => {}
        }
        found
    }
}
