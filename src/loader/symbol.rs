//! One function's address.

use core::ffi::c_void;
use core::mem::transmute_copy;
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use locate::files::{Release, Target};

use super::{Exports, Library, Loader, Purpose, os, process};
use crate::missing::Missing;

pub(crate) struct Symbol {
    /// Null until the function is found.
    address: AtomicPtr<c_void>,
    /// Whether the library is there and lacks the function. Spares later calls the look-up.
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
        let found: Result<*mut c_void, Missing> = (loader.find)(loader, name);
        match found {
            Ok(address) => self.address.store(address, Ordering::Release),
            Err(Missing::Function) => self.is_absent.store(true, Ordering::Relaxed),
            Err(Missing::Library) => {}
        }
        found
    }
}

pub(super) type Find = fn(&Loader, &str) -> Result<*mut c_void, Missing>;

pub(super) fn find_in_opened(loader: &Loader, name: &str) -> Result<*mut c_void, Missing> {
    // After a failure, only `load()` searches again.
    let library: Option<&Library> = match loader.has_failed.load(Ordering::Relaxed) {
        true => loader.library.get(),
        false => loader.obtain(Purpose::Call).ok(),
    };
    find_in(library.ok_or(Missing::Library)?, name)
}

/// Unlike `load()` it reads no file and words no error, which keeps both out of the program.
pub(super) fn find_in_linked(loader: &Loader, name: &str) -> Result<*mut c_void, Missing> {
    if let Some(library) = loader.library.get() {
        return find_in(library, name);
    }
    let Loader { entry, routes, version, .. } = *loader;
    let copy = process::linked_copy(entry).ok_or(Missing::Library)?;
    let exports = Exports::Opened(os::open_if_loaded(&copy.file).ok_or(Missing::Library)?);
    // Routes depend on it only where the soname has it.
    let release = Release::of_soname(entry, &copy.soname, Target::HOST.os);
    let library = Library { entry, routes, path: copy.file, exports, release, version };
    find_in(&library, name)
}

fn find_in(library: &Library, name: &str) -> Result<*mut c_void, Missing> {
    let mut symbols = library.routes.symbols(name, library.cuda_major());
    symbols
        .find_map(|symbol| library.function(symbol))
        .map(NonNull::as_ptr)
        .ok_or(Missing::Function)
}
