//! Finds a function in its library.

use core::ffi::c_void;
use core::sync::atomic::Ordering;

use locate::files::{Release, Target};

use super::library::Unavailable;
use super::{Exports, Library, Loader, Purpose, os, process};
use crate::missing::Missing;

impl Loader {
    pub(crate) fn find(&self, name: &str) -> Result<*mut c_void, Missing> {
        match self.static_runtime() {
            Some(runtime) => find_in(runtime.map_err(|_| Missing::Library)?, name),
            None => (self.find)(self, name),
        }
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

/// Unlike `load()`, this reads no file and builds no error message, which keeps the program small.
pub(super) fn find_in_linked(loader: &Loader, name: &str) -> Result<*mut c_void, Missing> {
    if let Some(library) = loader.library.get() {
        return find_in(library, name);
    }
    let Loader { entry, routes, version, .. } = *loader;
    let copy = process::linked_copy(entry).ok_or(Missing::Library)?;
    let exports = Exports::Opened(os::open_if_loaded(&copy.file).ok_or(Missing::Library)?);
    // Routes depend on the release only for libraries whose soname states it.
    let release = Release::of_soname(entry, &copy.soname, Target::HOST.os);
    let library = Library { entry, routes, path: copy.file, exports, release, version };
    find_in(&library, name)
}

fn find_in(library: &Library, name: &str) -> Result<*mut c_void, Missing> {
    let symbols = library.routes.symbols(name, library.cuda_major());
    match symbols.map(|it| library.function(it)).find(|it| *it != Err(Unavailable::Permanently)) {
        Some(found) => found.map_err(|_| Missing::Library),
        None => Err(Missing::Function),
    }
}
