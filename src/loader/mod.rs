//! Opens libraries at run time, and describes those that are linked.

#![cfg_attr(
    not(loaded = "OpenCL"),
    allow(dead_code, unused_imports, reason = "linked functions need no symbols or fallbacks")
)]

mod error;
mod interposer;
mod library;
mod obtain;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod process;
mod route;
mod symbol;

use std::format;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use locate::LoadErrorKind;
use locate::catalog::Entry;
use locate::open::Opened;
use locate::release::Release;
use locate::{NotFound, files};

use crate::routes::{Route, routes};
pub use error::LoadError;
use library::{Exports, VersionQuery};
pub use library::{Library, Version};
use obtain::Purpose;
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
    version: VersionQuery,
    library: OnceLock<Library>,
    /// Spares functions a new search on each call while the library is missing.
    has_failed: AtomicBool,
}

impl Loader {
    pub(crate) const fn new(
        entry: &'static Entry,
        linkage: Linkage,
        version: VersionQuery,
    ) -> Loader {
        let has_failed = AtomicBool::new(false);
        // Picked while compiling, so a program has only the routes of the libraries that it calls.
        let routes: &[Route] = routes(entry.stem);
        Loader { entry, routes, linkage, version, library: OnceLock::new(), has_failed }
    }

    pub(crate) fn load(&self) -> Result<&Library, LoadError> {
        let library: &Library = self.obtain(Purpose::Load)?;
        library.too_new.clone().map_or(Ok(library), Err)
    }

    pub(crate) fn load_from(&self, path: &Path) -> Result<&Library, LoadError> {
        let library: &Library = match (self.library.get(), &self.linkage) {
            (None, Linkage::Runtime) => {
                self.keep(obtain::named(self.entry, path).map_err(|why| self.fail(why))?, None)
            }
            _ => self.obtain(Purpose::Call)?,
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
            false => self.obtain(Purpose::Call).ok(),
        }
    }

    /// No lock is held while searching: a library's initialiser may call back into this crate.
    /// Threads that race all open the same file, and the first one's handle is kept.
    fn obtain(&self, purpose: Purpose) -> Result<&Library, LoadError> {
        if let Some(library) = self.library.get() {
            return Ok(library);
        }
        let outcome: Result<&Library, NotFound> = match self.linkage {
            Linkage::Runtime => obtain::search(self.entry, purpose)
                .map(|(opened, too_new)| self.keep(opened, too_new)),
            Linkage::Shared => obtain::linked(self.entry).map(|opened| self.keep(opened, None)),
            Linkage::Static(functions) => {
                let (path, exports) =
                    (std::env::current_exe().unwrap_or_default(), Exports::Listed(functions));
                let release: Release =
                    process::built(self.entry).map(|it| it.release).unwrap_or_default();
                Ok(self.publish(path, exports, release, None))
            }
        };
        outcome.map_err(|why| {
            // Calls still go to a library that is too new.
            self.has_failed.fetch_or(why.kind != LoadErrorKind::DriverTooOld, Ordering::Relaxed);
            self.fail(why)
        })
    }

    fn fail(&self, why: NotFound) -> LoadError {
        process::trace(self.entry, &|| format!("not loaded: {}", why.report));
        LoadError::new(self.entry, why)
    }

    fn keep(
        &self,
        Opened { path, handle, release }: Opened,
        too_new: Option<NotFound>,
    ) -> &Library {
        self.publish(path, Exports::Opened(handle), release, too_new)
    }

    fn publish(
        &self,
        path: PathBuf,
        exports: Exports,
        release: Release,
        too_new: Option<NotFound>,
    ) -> &Library {
        let (entry, routes, version) = (self.entry, self.routes, self.version);
        let too_new: Option<LoadError> = too_new.map(|why| LoadError::new(entry, why));
        self.library.get_or_init(|| Library {
            entry,
            routes,
            path,
            exports,
            release,
            too_new,
            version,
        })
    }
}
