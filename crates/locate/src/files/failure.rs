//! Why a file or a library cannot be had.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

/// The system's numbers for too many open files, in the process and in all.
const NO_DESCRIPTORS: [i32; 2] = if cfg!(windows) { [4, 1450] } else { [24, 23] };

/// What kept a library from loading.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// No file of a known major version is there.
    NotInstalled,
    /// A `*_LIB_DIR` variable or the path given to `load_from` does not lead to the library.
    Misconfigured,
    /// The file is damaged or lacks a dependency, or the system refused to read or load it.
    WouldNotLoad,
    /// The library is installed, but its CUDA release needs a newer driver or GPU.
    DriverTooOld,
}

#[derive(Clone, PartialEq)]
pub struct Failure {
    pub kind: LoadErrorKind,
    pub report: String,
    /// Whether the process is short of descriptors or memory, so that another try may succeed.
    pub is_temporary: bool,
    /// Whether a sub-library has stayed in the process, so that no other install may be tried.
    pub is_final: bool,
}

impl Failure {
    pub fn new(kind: LoadErrorKind, report: String) -> Failure {
        Failure { kind, report, is_temporary: false, is_final: false }
    }

    /// The file is not what is sought.
    #[cold]
    pub fn unfit(file: &Path, reason: &str) -> Failure {
        Failure::new(LoadErrorKind::Misconfigured, format!("{file:?} {reason}"))
    }

    #[cold]
    pub fn broken(file: &Path, reason: &dyn Display) -> Failure {
        Failure::new(LoadErrorKind::WouldNotLoad, format!("{file:?} cannot be used: {reason}"))
    }

    #[cold]
    pub fn of_system(file: &Path, error: io::Error) -> Failure {
        let is_temporary = error.kind() == ErrorKind::OutOfMemory
            || error.raw_os_error().is_some_and(|code| NO_DESCRIPTORS.contains(&code));
        Failure { is_temporary, ..Failure::broken(file, &error) }
    }
}
