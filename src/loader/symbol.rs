//! One function's address.

use core::ffi::c_void;
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::Loader;
use super::fallback::Missing;

pub(crate) struct Symbol {
    /// The function once it is found. Until then null, or a stub with the same signature.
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

    /// Finds the function's `Symbol` in a lock-free hash table, keyed by the address of its name.
    #[cfg(debug_assertions)]
    pub(crate) fn look_up(loader: &Loader, name: &'static str) -> Result<*mut c_void, Missing> {
        use core::ptr::null_mut;
        const SLOTS: usize = 4096;
        static TABLE: [(AtomicPtr<u8>, Symbol); SLOTS] =
            [const { (AtomicPtr::new(null_mut()), Symbol::new(null_mut())) }; SLOTS];

        let key = name.as_ptr().cast_mut();
        for step in 0..SLOTS {
            let (owner, symbol) = &TABLE[key.addr().wrapping_add(step) % SLOTS];
            match owner.compare_exchange(null_mut(), key, Ordering::Relaxed, Ordering::Relaxed) {
                Err(other) if other != key => {}
                _ if symbol.address().is_null() => return symbol.resolve(loader, name),
                _ => return Ok(symbol.address()),
            }
        }
        Symbol::new(null_mut()).resolve(loader, name)
    }

    /// Looks the function up and remembers it. `name` ends in a NUL, which spares a copy.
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
        let library = loader.for_call().ok_or(Missing::Library)?;
        if !self.is_absent.load(Ordering::Relaxed) {
            if let Some(address) = library.function(name).map(|it| it.as_ptr()) {
                self.address.store(address, Ordering::Release);
                return Ok(address);
            }
            self.is_absent.store(true, Ordering::Relaxed);
        }
        Err(Missing::Function)
    }
}
