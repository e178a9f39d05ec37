//! Finds the directory of each library's headers.

use std::path::{Path, PathBuf};

use locate::catalog::{Entry, Provider};
use locate::files::{FileKind, LoadErrorKind, names};
use locate::locations::Environment;

use crate::found::Found;

pub struct IncludeDirs {
    /// The directory of the library's header, or why there is none.
    pub dir: Result<PathBuf, String>,
    /// The other header directories of the same install.
    pub others: Vec<PathBuf>,
}

/// Headers come from the install `beside`, unless a variable names their directory or there is no
/// such install. OpenCL's are the same for every ICD loader, so they may come from anywhere.
pub fn find(
    environment: &Environment,
    library: &'static Entry,
    beside: Option<&Found>,
) -> Result<IncludeDirs, String> {
    let (header, variable) = (library.files.header, names::variable(library, FileKind::Header));
    let is_free = library.provider == Provider::OpenCl || environment.path(variable).is_some();
    let (dir, mut others) = match beside.filter(|_| !is_free) {
        Some(found) => {
            let root = &found.install.root;
            let dirs = environment.layout(FileKind::Header).at(root).dirs;
            let missing = format!(
                "{root:?} has the libraries but no {header}\n  \
                 help: install the headers of that release there, or set {variable} to their directory"
            );
            (dirs.iter().find(|dir| dir.join(header).is_file()).cloned().ok_or(missing), dirs)
        }
        None => match Found::alone(environment, FileKind::Header, library) {
            Ok(Found { mut file, install, .. }) => {
                for _ in Path::new(header) {
                    file.pop();
                }
                (Ok(file), install.dirs)
            }
            Err(error) if error.kind == LoadErrorKind::Misconfigured || error.is_temporary => {
                return Err(format!(
                    "cannot find the headers of {}: {}",
                    library.title,
                    error.message()
                ));
            }
            Err(error) => (Err(error.message()), Vec::new()),
        },
    };
    if dir.is_err() || library.provider == Provider::OpenCl {
        others.clear();
    }
    Ok(IncludeDirs { dir, others })
}
