//! Why a file or a library cannot be used, and how to fix that.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::packages;

/// The operating system's error codes for too many open files, per process and system-wide.
const NO_DESCRIPTORS: [i32; 2] = if cfg!(windows) { [4, 1450] } else { [24, 23] };

/// What kept a library from loading.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// No file of a supported major version was found.
    NotInstalled,
    /// A `*_LIB_DIR` variable or the path given to `load_from` does not lead to the library.
    Misconfigured,
    /// The file is damaged or lacks a dependency, or the system refused to read or load it.
    WouldNotLoad,
    /// The library is installed, but its CUDA release needs a newer driver or GPU.
    DriverTooOld,
}

/// Why an operation of the search failed.
#[derive(Clone, PartialEq)]
pub struct Failure {
    pub kind: LoadErrorKind,
    /// Boxed, because most of the search's results hold a `Failure`, and it must fit on a small stack.
    pub text: Box<Text>,
    /// Whether the process is short of descriptors or memory, so that another try may succeed.
    pub is_temporary: bool,
    /// Whether a sub-library has stayed in the process, so that no other install may be tried.
    pub is_final: bool,
}

/// A message in the style of rustc's: a cause that stands alone, then `help` and `note` lines.
#[derive(Clone, Default, PartialEq)]
pub struct Text {
    pub cause: String,
    /// The file whose package must be reinstalled, if that is the fix.
    damaged_file: Option<PathBuf>,
    pub helps: Vec<String>,
    pub notes: Vec<String>,
}

impl Failure {
    #[cold]
    pub fn new(kind: LoadErrorKind, cause: String) -> Failure {
        let text = Box::new(Text { cause, ..Text::default() });
        Failure { kind, text, is_temporary: false, is_final: false }
    }

    /// The file is not the library that was searched for. `predicate` continues the file's name.
    #[cold]
    pub fn wrong_file(file: &Path, predicate: &str) -> Failure {
        Failure::new(LoadErrorKind::Misconfigured, format!("{file:?} {predicate}"))
    }

    /// The file is the right library, but cannot be loaded.
    #[cold]
    pub fn unusable(file: &Path, reason: &dyn Display) -> Failure {
        Failure::new(LoadErrorKind::WouldNotLoad, format!("{file:?} cannot be used: {reason}"))
    }

    /// The file cannot be loaded, and reinstalling its package will fix that.
    #[cold]
    pub fn damaged(file: &Path, reason: &dyn Display) -> Failure {
        let mut failure = Failure::unusable(file, reason);
        failure.text.damaged_file = Some(file.into());
        failure
    }

    /// The process has run out of file descriptors or memory.
    #[cold]
    pub fn shortage(file: &Path, reason: &dyn Display) -> Failure {
        let failure = Failure { is_temporary: true, ..Failure::unusable(file, reason) };
        failure.help("close some files or free some memory, and try again")
    }

    /// Reading the file or directory failed.
    #[cold]
    pub fn from_io(path: &Path, error: io::Error) -> Failure {
        let has_no_descriptors =
            error.raw_os_error().is_some_and(|it| NO_DESCRIPTORS.contains(&it));
        match error.kind() {
            _ if has_no_descriptors => Failure::shortage(path, &error),
            ErrorKind::OutOfMemory => Failure::shortage(path, &error),
            ErrorKind::PermissionDenied => {
                Failure::unusable(path, &error).help("give this user permission to read it")
            }
            _ => Failure::damaged(path, &error),
        }
    }

    #[cold]
    pub fn help(mut self, text: &str) -> Failure {
        self.text.helps.push(text.into());
        self
    }

    #[cold]
    pub fn note(mut self, text: &str) -> Failure {
        self.text.notes.push(text.into());
        self
    }

    /// Returns the whole text, with no newline at its end.
    #[cold]
    pub fn message(&self) -> String {
        let mut text: String = self.text.cause.clone();
        let reinstall: Option<String> =
            self.text.damaged_file.as_deref().map(packages::how_to_reinstall);
        for (label, lines) in
            [("help", reinstall.as_slice()), ("help", &self.text.helps), ("note", &self.text.notes)]
        {
            lines.iter().for_each(|line| text += &format!("\n  {label}: {line}"));
        }
        text
    }
}
