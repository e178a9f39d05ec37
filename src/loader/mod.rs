//! Opens libraries at run time, and describes those that are linked.

#![cfg_attr(
    not(loaded = "OpenCL"),
    allow(dead_code, unused_imports, reason = "linked functions need no symbols or fallbacks")
)]

mod library;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod route;
mod symbol;

use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, format, fs};

use crate::catalog::Entry;
use crate::locate::{Component, Environment, Form, Search, Target};
use library::{Exports, VersionQuery};
pub use library::{Library, LoadError, Version};
pub(crate) use symbol::Symbol;

const TARGET: Target = Target::new(env::consts::OS, env::consts::ARCH);

/// The libraries that must come from one install.
const CUDA_LIBRARIES: &[Component] = &[
    Component::Cudart,
    #[cfg(feature = "curand")]
    Component::Curand,
    #[cfg(feature = "cublas")]
    Component::Cublas,
    #[cfg(feature = "cublas")]
    Component::CublasLt,
];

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
    component: Component,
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
    ) -> Self {
        let component = Component::of(entry);
        let has_failed = AtomicBool::new(false);
        Loader { entry, component, linkage, version, library: OnceLock::new(), has_failed }
    }

    pub(crate) fn load(&self) -> Result<&Library, LoadError> {
        if let Some(library) = self.library.get() {
            return Ok(library);
        }
        // No lock is held while searching: a library's initialiser may call back into this crate.
        // Threads that race all open the same file, and the first one's handle is kept.
        let (path, exports) = self.find().map_err(|reason| {
            self.has_failed.store(true, Ordering::Relaxed);
            self.error(&reason)
        })?;
        Ok(self.keep(path, exports))
    }

    pub(crate) fn load_from(&self, path: &Path) -> Result<&Library, LoadError> {
        let library = match (self.library.get(), &self.linkage) {
            (None, Linkage::Runtime) => {
                let opened = self.open_named(path);
                let (path, exports) =
                    opened.map_err(|why| self.error(&format!("{path:?}: {why}")))?;
                self.keep(path, exports)
            }
            _ => self.load()?,
        };
        let real = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf());
        if real(library.path()) == real(path) {
            return Ok(library);
        }
        Err(self.error(&format!(
            "{path:?} cannot replace {:?}, which is in use. `load_from` picks the file only in \
             `runtime` mode, and only before the library's first use.",
            library.path()
        )))
    }

    /// The library for a function's first call.
    pub(crate) fn for_call(&self) -> Option<&Library> {
        match self.has_failed.load(Ordering::Relaxed) {
            true => self.library.get(),
            false => self.load().ok(),
        }
    }

    fn find(&self) -> Result<(PathBuf, Exports), String> {
        if let Linkage::Static(functions) = self.linkage {
            return Ok((env::current_exe().unwrap_or_default(), Exports::Listed(functions)));
        }
        let loaded = os::loaded_files();
        let copy_of =
            |component: Component| loaded.iter().find(|file| component.is_file(TARGET.os, file));
        if let Some(file) = copy_of(self.component) {
            return Ok((file.clone(), Exports::Opened(os::open(file)?)));
        }
        if let Linkage::Shared = self.linkage {
            return Err("it was linked as a shared library, but is not in this process".to_string());
        }
        let search = Search {
            environment: &Environment {
                variable: &|name| env::var_os(name),
                rpath: os::rpath,
                is_native: true,
            },
            target: TARGET,
            form: Form::Shared,
            cuda_libraries: CUDA_LIBRARIES,
            companion: CUDA_LIBRARIES
                .iter()
                .find_map(|other| copy_of(*other))
                .map(PathBuf::as_path),
        };
        let mut handle = None;
        let found = search
            .find(self.component, &mut |file| os::open(file).map(|opened| handle = Some(opened)));
        let file = found.map_err(|not_found| not_found.report)?.file;
        Ok((file, Exports::Opened(handle.ok_or_else(String::new)?)))
    }

    fn open_named(&self, path: &Path) -> Result<(PathBuf, Exports), String> {
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        let exports = Exports::Opened(os::open(&path)?);
        let entry_point = self.component.facts().entry_point;
        if self.component.is_file(TARGET.os, &path) || exports.contains(entry_point) {
            return Ok((path, exports));
        }
        Err(format!("it has no {entry_point}, so it is some other library"))
    }

    fn keep(&self, path: PathBuf, exports: Exports) -> &Library {
        self.library.get_or_init(|| Library {
            entry: self.entry,
            path,
            exports,
            version: self.version,
        })
    }

    fn error(&self, reason: &str) -> LoadError {
        LoadError(format!("cannot load {}: {reason}", self.component.facts().title))
    }
}
