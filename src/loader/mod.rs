//! Opens libraries at run time, and describes those that are linked.

mod built;
mod error;
#[cfg(any_call_asks_the_loader)]
mod functions;
mod interposer;
mod library;
mod obtain;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod process;
#[cfg(feature = "cudnn")]
mod shim;
#[cfg(runtime_table)]
mod static_runtime;

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{format, vec};

use locate::catalog::Entry;
pub use locate::files::LoadErrorKind;
use locate::files::{self, Failure};
use locate::routes::Routes;
use locate::search::Opened;

pub use error::LoadError;
use library::{Exports, VersionQuery};
pub use library::{Library, Version};
use obtain::Purpose;

/// How the build chose to reach a library.
pub(crate) enum Linkage {
    /// Holds the search function, so that a program that links its libraries does not contain it.
    Runtime(fn(&'static Entry, Purpose) -> Result<Opened, Failure>),
    Shared,
    /// Holds the names of the archive's functions, one on each line.
    Static(&'static str),
}

impl Linkage {
    pub(crate) const RUNTIME: Linkage = Linkage::Runtime(obtain::search);
}

/// The program's static CUDA runtime, or a function that says why it cannot be reached.
type StaticRuntime<'a> = Result<&'a Library, fn() -> Failure>;

/// Loads one library, and keeps the copy that the process uses.
pub(crate) struct Loader {
    entry: &'static Entry,
    routes: Routes<'static>,
    linkage: Linkage,
    /// Chosen at compile time, so that a program contains only the lookup that it needs.
    #[cfg(any_call_asks_the_loader)]
    find: functions::Find,
    /// Only the CUDA runtime has one, so that other programs do not carry its table of symbols.
    find_static_runtime: Option<fn(&Loader) -> Option<StaticRuntime<'_>>>,
    exports_of: fn(Opened) -> Exports,
    /// It calls one of the library's functions, which also keeps the linker from dropping the library.
    version: VersionQuery,
    library: OnceLock<Library>,
    /// Set while the library is missing, so that each call does not search again.
    has_failed: AtomicBool,
    /// Set if a call opened the library. Unlike `load()`, a call does not check that it can run here.
    needs_hardware_check: AtomicBool,
}

impl Loader {
    pub(crate) const fn new(
        entry: &'static Entry,
        routes: &'static str,
        linkage: Linkage,
        version: VersionQuery,
    ) -> Loader {
        Loader {
            entry,
            routes: Routes(routes),
            #[cfg(any_call_asks_the_loader)]
            find: match linkage {
                Linkage::Runtime(_) => functions::find_in_opened,
                _ => functions::find_in_linked,
            },
            #[cfg(runtime_table)]
            find_static_runtime: match entry.stem.as_bytes() {
                b"cudart" => Some(static_runtime::find),
                _ => None,
            },
            #[cfg(not(runtime_table))]
            find_static_runtime: None,
            exports_of: match entry.stem.as_bytes() {
                #[cfg(feature = "cudnn")]
                b"cudnn" => shim::exports_of,
                _ => |opened| Exports::Opened(opened.handle),
            },
            linkage,
            version,
            library: OnceLock::new(),
            has_failed: AtomicBool::new(false),
            needs_hardware_check: AtomicBool::new(false),
        }
    }

    pub(crate) fn load(&self) -> Result<&Library, LoadError> {
        if let (Linkage::Runtime(search), true) =
            (&self.linkage, self.needs_hardware_check.load(Relaxed))
        {
            self.keep(search(self.entry, Purpose::Load))?;
            self.needs_hardware_check.store(false, Relaxed);
        }
        self.obtain(Purpose::Load)
    }

    pub(crate) fn load_from(&self, path: &Path) -> Result<&Library, LoadError> {
        let library = match (self.library.get(), &self.linkage) {
            (None, Linkage::Runtime(_)) if self.static_runtime().is_none() => {
                self.keep(obtain::named(self.entry, path))?
            }
            _ => self.obtain(Purpose::Call)?,
        };
        if files::is_same(library.path(), path) {
            return Ok(library);
        }
        let cause = format!("{path:?} cannot replace {:?}, which is in use", library.path());
        let failure = Failure::new(LoadErrorKind::Misconfigured, cause).help(match self.linkage {
            _ if self.static_runtime().is_some() => {
                "compile the program's kernels with the CUDA release that you want, since their runtime is used"
            }
            Linkage::Runtime(_) => "call `load_from` before any other function of the library",
            _ => "turn on the feature `dynamic-loading`, since a linked library cannot be replaced",
        });
        Err(LoadError::of(self.entry, &failure))
    }

    /// No lock is held while searching: a library's initialiser may call back into this crate.
    /// Threads that race all open the same file, and the first one's handle is kept.
    fn obtain(&self, purpose: Purpose) -> Result<&Library, LoadError> {
        if let Some(library) = self.library.get() {
            return Ok(library);
        }
        let outcome = match (self.static_runtime(), &self.linkage) {
            (Some(Ok(runtime)), _) => return Ok(runtime),
            (Some(Err(reason)), _) => Err(reason()),
            (None, Linkage::Runtime(search)) => search(self.entry, purpose),
            (None, Linkage::Shared) => obtain::loaded(self.entry),
            (None, Linkage::Static(functions)) => {
                return Ok(self.library.get_or_init(|| self.archived(functions)));
            }
        };
        match &outcome {
            Ok(_) if purpose == Purpose::Call && self.entry.needs_gpu => {
                self.needs_hardware_check.store(true, Relaxed)
            }
            // Calls still go to a library that is too new.
            Err(why) if !why.is_temporary && why.kind != LoadErrorKind::DriverTooOld => {
                self.has_failed.store(true, Relaxed)
            }
            _ => {}
        }
        self.keep(outcome)
    }

    /// A CUDA runtime that was linked statically into the program is preferred to any other.
    fn static_runtime(&self) -> Option<StaticRuntime<'_>> {
        self.find_static_runtime?(self)
    }

    fn keep(&self, outcome: Result<Opened, Failure>) -> Result<&Library, LoadError> {
        let Loader { entry, routes, version, .. } = *self;
        let opened: Opened = outcome.map_err(|why| {
            process::trace(entry, &|| vec![format!("not loaded: {}", why.message())]);
            LoadError::of(entry, &why)
        })?;
        let (path, release) = (opened.candidate.file.clone(), opened.candidate.release);
        let library =
            Library { entry, routes, path, exports: (self.exports_of)(opened), release, version };
        Ok(self.library.get_or_init(|| library))
    }

    fn archived(&self, functions: &'static str) -> Library {
        Library {
            entry: self.entry,
            routes: self.routes,
            path: process::containing_file(),
            exports: Exports::Listed(functions),
            release: built::linked(self.entry).map(|linked| linked.release).unwrap_or_default(),
            version: self.version,
        }
    }
}
