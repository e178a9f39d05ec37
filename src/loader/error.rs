//! What `load()` returns when it fails.

use core::fmt;
use std::format;
use std::string::String;

use locate::catalog::Entry;
use locate::files::{Failure, LoadErrorKind};

/// Why a library could not be loaded. The first line of its text is the cause, `help` lines give the
/// fix, and `note` lines add the facts that bear on it.
#[derive(Clone)]
pub struct LoadError {
    kind: LoadErrorKind,
    message: String,
}

impl LoadError {
    /// `action` continues "cannot".
    pub(crate) fn new(action: &str, failure: &Failure) -> LoadError {
        LoadError { kind: failure.kind, message: format!("cannot {action}: {}", failure.message()) }
    }

    pub(super) fn of(library: &Entry, failure: &Failure) -> LoadError {
        LoadError::new(&format!("load {}", library.title), failure)
    }

    /// Returns the kind of error. A program can use it to fall back silently when the library is
    /// not installed, and to show the other errors.
    pub fn kind(&self) -> LoadErrorKind {
        self.kind
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// Prints the same text as `Display`, because `unwrap` and an error returned from `main` use `Debug`.
impl fmt::Debug for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}
