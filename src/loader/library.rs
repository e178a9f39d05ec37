//! What `load()` returns.

use core::ffi::c_void;
use core::fmt;
use core::ptr::NonNull;
use std::path::{Path, PathBuf};
use std::string::String;

use crate::catalog::Entry;

pub(super) type VersionQuery = fn(&Library) -> Option<Version>;

pub(super) enum Exports {
    Opened(libloading::Library),
    /// The functions of a static archive, one a line.
    Listed(&'static str),
}

impl Exports {
    pub(super) fn address(&self, symbol: &str) -> Option<*mut c_void> {
        let Exports::Opened(library) = self else { return None };
        // SAFETY: the symbol is taken as a bare address, which claims nothing about its type.
        let address = unsafe { library.get::<*mut c_void>(symbol.as_bytes()) };
        address.ok().map(|address| *address).filter(|address| !address.is_null())
    }

    pub(super) fn contains(&self, symbol: &str) -> bool {
        match self {
            Exports::Opened(_) => self.address(symbol).is_some(),
            Exports::Listed(functions) => functions.lines().any(|function| function == symbol),
        }
    }
}

/// A library that is in the process, and stays there until it ends.
pub struct Library {
    pub(super) entry: &'static Entry,
    pub(super) path: PathBuf,
    pub(super) exports: Exports,
    pub(super) version: VersionQuery,
}

impl Library {
    /// The library's file. In `static` mode that is the program itself.
    #[inline]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The library's own version, which is not the toolkit's: CUDA 13.0.2 ships cuBLAS 13.1.
    /// For OpenCL it is the newest API that the loader exports; platforms may support less.
    ///
    /// `None` if the library will not say, like the runtime of CUDA 11.8 without a driver.
    #[inline]
    pub fn version(&self) -> Option<Version> {
        (self.version)(self)
    }

    /// Whether this copy has a function, under any name that the bindings give it.
    #[inline]
    pub fn has(&self, function: &str) -> bool {
        super::route::has(self, function)
    }

    /// The address that a call of `symbol` should use. The name may end in a NUL.
    pub(crate) fn function(&self, symbol: &str) -> Option<NonNull<c_void>> {
        NonNull::new(self.exports.address(symbol)?)
    }

    /// Whether the file has `symbol`. This works for archives too.
    pub(crate) fn exports(&self, symbol: &str) -> bool {
        self.exports.contains(symbol)
    }

    #[allow(dead_code, reason = "only routed functions ask")]
    pub(crate) fn entry(&self) -> &'static Entry {
        self.entry
    }

    /// The major version of the CUDA release that the file belongs to.
    #[allow(dead_code, reason = "only routed functions ask")]
    pub(crate) fn cuda_major(&self) -> Option<u32> {
        let (_, version) = self.path.file_name()?.to_str()?.split_once(".so.")?;
        version.split('.').next()?.parse().ok().filter(|major| *major >= 11)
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

#[cfg(any(feature = "curand", feature = "cublas"))]
impl Version {
    /// Asks one of NVIDIA's `*GetProperty` functions, wrapped to say whether it succeeded.
    pub(crate) fn from_properties(
        get: fn(crate::cudart::libraryPropertyType, &mut core::ffi::c_int) -> bool,
    ) -> Option<Version> {
        use crate::cudart::libraryPropertyType::{MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        if !(get(MAJOR_VERSION, &mut major)
            && get(MINOR_VERSION, &mut minor)
            && get(PATCH_LEVEL, &mut patch))
        {
            return None;
        }
        Some(Version { major: major as u32, minor: minor as u32, patch: patch as u32 })
    }
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// Why a library could not be loaded: what was tried, why each try failed, and the fix.
#[derive(Clone)]
pub struct LoadError(pub(super) String);

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The same as `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}
