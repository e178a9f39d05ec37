//! What `load()` returns.

use core::ffi::c_void;
use core::fmt;
use core::ptr::NonNull;
use std::format;
use std::path::{Path, PathBuf};

use locate::catalog::{self, Entry, Provider};
use locate::files::{self, Release};
use locate::routes::Routes;
use locate::search;

use super::interposer::interposer;
use super::{os, process};

pub(super) type VersionQuery = fn(&Library) -> Option<Version>;

pub(super) enum Exports {
    Opened(libloading::Library),
    /// The functions of a static archive, one a line.
    Listed(&'static str),
    /// Gives the address of a function of a static CUDA runtime.
    #[cfg(runtime_table)]
    Table(fn(&str) -> Option<*mut c_void>),
}

/// A library that is in the process, and stays there until it ends.
pub struct Library {
    pub(super) entry: &'static Entry,
    pub(super) routes: Routes<'static>,
    pub(super) path: PathBuf,
    pub(super) exports: Exports,
    pub(crate) release: Release,
    pub(super) version: VersionQuery,
}

impl Library {
    /// The library's file. For a library that is linked statically, that is the executable or the
    /// `cdylib` that contains it.
    #[inline]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The library's own version, which is not the toolkit's: CUDA 13.0.2 ships cuBLAS 13.1.
    /// For OpenCL it is the newest API that the loader exports; platforms may support less.
    ///
    /// `None` if the library will not say.
    #[inline]
    pub fn version(&self) -> Option<Version> {
        (self.version)(self)
    }

    /// Whether this copy has a function, under any name that the bindings give it.
    #[inline]
    pub fn has(&self, function: &str) -> bool {
        // A lookup also sees the library's dependencies, so `malloc` or `close` would be found.
        if !catalog::is_function(function) {
            return false;
        }
        if function.starts_with("cublas") {
            // `cublas_v2.h` renames by rule, and each `*Init` calls its `*Init_internal`.
            let (stem, width) =
                function.strip_suffix("_64").map_or((function, ""), |stem| (stem, "_64"));
            let has_variant = |suffix: &&str| self.exports(&format!("{stem}{suffix}{width}"));
            return ["", "_v2", "_internal"].iter().any(has_variant);
        }
        let reaches =
            |name: &str| self.routes.symbols(name, self.cuda_major()).any(|it| self.exports(it));
        reaches(function) || self.routes.adapter_calls(function).any(reaches)
    }

    /// The address of any export, by its exact name. It reaches functions that are not bound.
    ///
    /// As with a call, a function that `LD_PRELOAD` interposes gives the interposer. `None` if the
    /// library has no such export, or is linked statically and so exports nothing.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        let Exports::Opened(_) = self.exports else { return None };
        // A lookup also sees the library's dependencies, such as the C library.
        let owner: Option<PathBuf> = os::file_of(self.address(name)?);
        let is_own =
            |file: &Path| files::is_same(file, &self.path) || process::is_named(self.entry, file);
        if owner.is_some_and(|file| !is_own(&file)) { None } else { self.function(name) }
    }

    /// The address that a call of `symbol` should use.
    pub(crate) fn function(&self, symbol: &str) -> Option<NonNull<c_void>> {
        let own: *mut c_void = self.address(symbol)?;
        // As in C, nothing interposes on a static library.
        let Exports::Opened(_) = self.exports else { return NonNull::new(own) };
        NonNull::new(interposer(self.entry, &self.path, symbol).unwrap_or(own))
    }

    /// Whether the file has `symbol`. This works for archives too.
    fn exports(&self, symbol: &str) -> bool {
        match self.exports {
            Exports::Listed(functions) => functions.lines().any(|function| function == symbol),
            _ => self.address(symbol).is_some(),
        }
    }

    /// The major version of the CUDA release that the file belongs to. For the driver, the newest
    /// that it supports.
    pub(crate) fn cuda_major(&self) -> Option<u32> {
        match (&self.exports, self.entry.provider) {
            (Exports::Opened(driver), Provider::Driver) => Some(search::driver_version(driver)?[0]),
            _ => self.release.cuda_major,
        }
    }

    fn address(&self, symbol: &str) -> Option<*mut c_void> {
        match &self.exports {
            Exports::Opened(library) => search::address(library, symbol),
            Exports::Listed(_) => None,
            #[cfg(runtime_table)]
            Exports::Table(address_of) => address_of(symbol),
        }
    }
}

impl fmt::Debug for Library {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Library").field("path", &self.path).finish_non_exhaustive()
    }
}

/// The version of a [`Library`].
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// From CUDA's way to write a release, such as 12090 for 12.9.
    #[cfg(any(feature = "cudart", feature = "driver"))]
    pub(crate) fn decode(number: core::ffi::c_int) -> Version {
        let [major, minor, patch] = files::release::decode(number as u32);
        Version { major, minor, patch }
    }
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
