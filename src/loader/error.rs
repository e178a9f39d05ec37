//! What `load()` returns when it fails.

use core::fmt;
use std::format;
use std::string::String;

use locate::catalog::Entry;
use locate::files::{Failure, LoadErrorKind};

/// Why a library could not be loaded: what was tried, why each try failed, and the fix.
#[derive(Clone)]
pub struct LoadError {
    kind: LoadErrorKind,
    message: String,
}

impl LoadError {
    pub(super) fn new(library: &Entry, Failure { kind, report, .. }: Failure) -> LoadError {
        LoadError { kind, message: format!("cannot load {}: {report}", library.title) }
    }

    #[cfg(feature = "nvrtc")]
    pub(crate) fn not_installed(message: String) -> LoadError {
        LoadError { kind: LoadErrorKind::NotInstalled, message }
    }

    /// The cause, for a program that acts on it: it may fall back in silence when nothing is
    /// installed, and show the other errors.
    pub fn kind(&self) -> LoadErrorKind {
        self.kind
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// The same as `Display`, since `unwrap` and `main` print this one.
impl fmt::Debug for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}
