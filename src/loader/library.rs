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

#[cfg(feature = "cudnn")]
type FindBehindShim = dyn Fn(&str) -> Result<*mut c_void, Unavailable>
    + Send
    + Sync
    + core::panic::RefUnwindSafe
    + core::panic::UnwindSafe;

pub(super) enum Exports {
    Opened(libloading::Library),
    /// Boxed, so that a program that only links its libraries does not carry the search.
    #[cfg(feature = "cudnn")]
    BehindShim(std::boxed::Box<FindBehindShim>),
    /// The names of the functions of a static archive, one on each line.
    Listed(&'static str),
    /// Returns the address of a function of a static CUDA runtime.
    #[cfg(runtime_table)]
    Table(fn(&str) -> Option<*mut c_void>),
}

/// Why a library has no address for a symbol.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unavailable {
    Permanently,
    /// The process is out of descriptors or memory.
    #[cfg(feature = "cudnn")]
    Temporarily,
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
    /// Returns the library's file. For a library that is linked statically, that is the executable or the
    /// `cdylib` that contains it.
    #[inline]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the library's own version, which is not the toolkit's: CUDA 13.0.2 ships cuBLAS 13.1.
    /// For OpenCL it is the newest API that the ICD loader exports; platforms may support less.
    ///
    /// Returns `None` if the library does not report a version.
    #[inline]
    pub fn version(&self) -> Option<Version> {
        (self.version)(self)
    }

    /// Whether this copy has a function, under any name that the bindings give it.
    ///
    /// For cuDNN this opens the sub-library that has the function, and returns false if that fails.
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

    /// Returns the address of any export, by its exact name. Use it for functions that are not bound.
    ///
    /// If `LD_PRELOAD` interposes the function, this returns the interposer, as a call would use it.
    /// Returns `None` if the library has no such export, or is linked statically.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        if self.is_static() {
            return None;
        }
        // A lookup also sees the library's dependencies, such as the C library.
        let owner: Option<PathBuf> = os::file_of(self.address(name).ok()?);
        let is_own = |file: &Path| {
            files::is_same(file, &self.path)
                || process::is_named(self.entry, file)
                || process::is_behind_shim(self.entry, files::name(file))
        };
        NonNull::new(self.function(name).ok()?).filter(|_| owner.is_none_or(|file| is_own(&file)))
    }

    /// The address that a call of `symbol` should use.
    pub(super) fn function(&self, symbol: &str) -> Result<*mut c_void, Unavailable> {
        let own: *mut c_void = self.address(symbol)?;
        // As in C, nothing interposes on a static library.
        let interposed = (!self.is_static()).then(|| interposer(self.entry, &self.path, symbol));
        Ok(interposed.flatten().unwrap_or(own))
    }

    fn is_static(&self) -> bool {
        match self.exports {
            Exports::Listed(_) => true,
            #[cfg(runtime_table)]
            Exports::Table(_) => true,
            _ => false,
        }
    }

    /// Whether the file has `symbol`. This works for archives too.
    fn exports(&self, symbol: &str) -> bool {
        match self.exports {
            Exports::Listed(functions) => functions.lines().any(|function| function == symbol),
            _ => self.address(symbol).is_ok(),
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

    fn address(&self, symbol: &str) -> Result<*mut c_void, Unavailable> {
        let address: Option<*mut c_void> = match &self.exports {
            Exports::Opened(library) => search::address(library, symbol),
            #[cfg(feature = "cudnn")]
            Exports::BehindShim(shim) => return shim(symbol),
            Exports::Listed(_) => None,
            #[cfg(runtime_table)]
            Exports::Table(address_of) => address_of(symbol),
        };
        address.ok_or(Unavailable::Permanently)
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
    /// Decodes a version as CUDA writes it, such as 12090 for 12.9.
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
