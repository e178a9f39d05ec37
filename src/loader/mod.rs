//! Opens libraries at run time, and describes those that are linked.

#![cfg_attr(
    not(loaded = "OpenCL"),
    allow(dead_code, unused_imports, reason = "linked functions need no symbols or fallbacks")
)]

mod error;
mod library;
mod obtain;
mod open;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod process;
mod route;
mod symbol;

use std::format;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::catalog::Entry;
pub use crate::locate::LoadErrorKind;
use crate::locate::{NotFound, files};
use crate::routes::{Route, routes};
pub use error::LoadError;
use library::{Exports, VersionQuery};
pub use library::{Library, Version};
pub(crate) use obtain::Built;
use open::Opened;
pub(crate) use symbol::Symbol;

/// How the build chose to reach a library.
#[allow(dead_code, reason = "a build uses only some")]
pub(crate) enum Linkage {
    Runtime,
    Shared,
    /// With the archive's functions, one a line.
    Static(&'static str),
}

/// The process's one copy of a library.
pub(crate) struct Loader {
    entry: &'static Entry,
    routes: &'static [Route],
    linkage: Linkage,
    built: Built,
    version: VersionQuery,
    library: OnceLock<Library>,
    /// Spares functions a new search on each call while the library is missing.
    has_failed: AtomicBool,
}

impl Loader {
    pub(crate) const fn new(
        entry: &'static Entry,
        linkage: Linkage,
        built: Built,
        version: VersionQuery,
    ) -> Loader {
        let has_failed = AtomicBool::new(false);
        // Picked while compiling, so a program has only the routes of the libraries that it calls.
        let routes: &[Route] = routes(entry.stem);
        Loader { entry, routes, linkage, built, version, library: OnceLock::new(), has_failed }
    }

    pub(crate) fn load(&self) -> Result<&Library, LoadError> {
        if let Some(library) = self.library.get() {
            return Ok(library);
        }
        // No lock is held while searching: a library's initialiser may call back into this crate.
        // Threads that race all open the same file, and the first one's handle is kept.
        let opened: Result<Opened, NotFound> = match self.linkage {
            Linkage::Runtime => obtain::first_use(self.entry, &self.built),
            Linkage::Shared => obtain::linked(self.entry),
            Linkage::Static(functions) => Ok(Opened {
                path: std::env::current_exe().unwrap_or_default(),
                exports: Exports::Listed(functions),
                cuda_major: self.built.cuda_major(),
            }),
        };
        self.keep(opened).inspect_err(|_| self.has_failed.store(true, Ordering::Relaxed))
    }

    pub(crate) fn load_from(&self, path: &Path) -> Result<&Library, LoadError> {
        let library: &Library = match (self.library.get(), &self.linkage) {
            (None, Linkage::Runtime) => self.keep(obtain::named(self.entry, path))?,
            _ => self.load()?,
        };
        if files::is_same(library.path(), path) {
            return Ok(library);
        }
        let report = format!(
            "{path:?} cannot replace {:?}, which is in use. `load_from` picks the file only for a \
             library that is not linked, and only before its first use.",
            library.path()
        );
        Err(LoadError::new(self.entry, NotFound { kind: LoadErrorKind::Misconfigured, report }))
    }

    /// The library for a function's first call. After a failure it does not search again.
    pub(crate) fn for_call(&self) -> Option<&Library> {
        match self.has_failed.load(Ordering::Relaxed) {
            true => self.library.get(),
            false => self.load().ok(),
        }
    }

    fn keep(&self, opened: Result<Opened, NotFound>) -> Result<&Library, LoadError> {
        let (entry, routes, version) = (self.entry, self.routes, self.version);
        let Opened { path, exports, cuda_major } = opened.map_err(|why| {
            process::trace(entry, &|| format!("not loaded: {}", why.report));
            LoadError::new(entry, why)
        })?;
        Ok(self.library.get_or_init(|| Library {
            entry,
            routes,
            path,
            exports,
            cuda_major,
            version,
        }))
    }
}
