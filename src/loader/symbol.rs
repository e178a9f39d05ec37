//! One function's address.
//!
//! Each function has a stub that calls these methods, so the less that leaves to the stub, the
//! sooner the crate is compiled. As `extern "C"` they cannot unwind, which spares stubs their
//! exception tables: lld would keep those even for the stubs that it drops.

#![allow(improper_ctypes_definitions, reason = "only Rust calls them")]

use core::ffi::c_void;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::{Library, Loader, route};
use crate::missing::{Fallback, Missing};

pub(crate) struct Symbol {
    /// The function once it is found. Until then, a stub with the same signature.
    address: AtomicPtr<c_void>,
    /// Whether the library is there and lacks the function. Spares later calls the look-up.
    is_absent: AtomicBool,
    loader: &'static Loader,
    name: &'static str,
}

impl Symbol {
    pub(crate) const fn new(
        stub: *mut c_void,
        loader: &'static Loader,
        name: &'static str,
    ) -> Symbol {
        Symbol { address: AtomicPtr::new(stub), is_absent: AtomicBool::new(false), loader, name }
    }

    #[inline]
    pub(crate) fn address(&self) -> *mut c_void {
        // Acquire, so that a thread that sees the function also sees the library initialised.
        self.address.load(Ordering::Acquire)
    }

    /// Looks the function up and remembers it.
    #[cold]
    #[inline(never)]
    pub(crate) extern "C" fn resolve(&self) -> Option<NonNull<c_void>> {
        let library: &Library = self.loader.for_call()?;
        if self.is_absent.load(Ordering::Relaxed) {
            return None;
        }
        let address: Option<NonNull<c_void>> = route::address(library, self.name);
        match address {
            Some(address) => self.address.store(address.as_ptr(), Ordering::Release),
            None => self.is_absent.store(true, Ordering::Relaxed),
        }
        address
    }

    /// Why [`resolve`](Self::resolve) gave `None`.
    pub(crate) extern "C" fn missing(&self) -> Missing {
        if self.is_absent.load(Ordering::Relaxed) { Missing::Function } else { Missing::Library }
    }

    #[inline(never)]
    pub(crate) extern "C" fn fall_back<T: Fallback>(&self) -> T {
        T::for_missing(self.missing())
    }
}
