//! Opens one file, with the siblings that it needs.

use core::mem;
use std::format;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

use super::library::Exports;
use super::os;
use super::process::{self, TARGET};
use crate::catalog::Entry;
use crate::locate::elf::Elf;
use crate::locate::{Environment, Os, names, system};

pub(super) struct Opened {
    pub(super) path: PathBuf,
    pub(super) exports: Exports,
    pub(super) cuda_major: Option<u32>,
}

/// Dropping them closes them, so that a try that fails leaves nothing in the process.
pub(super) struct Handles {
    pub(super) own: libloading::Library,
    pub(super) siblings: Vec<libloading::Library>,
}

impl Handles {
    pub(super) fn keep(self, path: PathBuf, cuda_major: Option<u32>) -> Opened {
        self.siblings.into_iter().for_each(mem::forget);
        Opened { path, exports: Exports::Opened(self.own), cuda_major }
    }
}

pub(super) fn open_chosen(
    library: &'static Entry,
    file: &Path,
    cuda_major: Option<u32>,
    environment: &Environment,
) -> Result<Opened, String> {
    process::note_sought(file, cuda_major);
    Ok(open_with_siblings(library, file, cuda_major, environment)?
        .keep(file.to_path_buf(), cuda_major))
}

/// The system loader binds a name to a library that is already open. So opening the siblings
/// first makes the library run on its own, whatever else is on the loader's path.
pub(super) fn open_with_siblings(
    library: &'static Entry,
    file: &Path,
    cuda_major: Option<u32>,
    environment: &Environment,
) -> Result<Handles, String> {
    let mut siblings: Vec<libloading::Library> = Vec::new();
    if let (Some(needed), Some(major)) = (library.files.needs, cuda_major) {
        let name: String = names::in_release(needed, major, TARGET.os);
        let sibling: Option<PathBuf> = names::beside(file, &name)
            .or_else(|| names::beside(file, &format!("lib{}.so", needed.stem)))
            .or_else(|| system::gives(environment, needed, &name));
        let is_resident =
            environment.resident(needed).is_some_and(|it| it.cuda_major == cuda_major);
        if let Some(sibling) = sibling.filter(|_| !is_resident) {
            process::note_sought(&sibling, cuda_major);
            siblings.push(open_sibling(&sibling)?);
        }
    }
    siblings.extend(open_builtins(library, file, cuda_major)?);
    Ok(Handles { own: os::open(file)?, siblings })
}

pub(super) fn open_builtins(
    library: &Entry,
    file: &Path,
    cuda_major: Option<u32>,
) -> Result<Option<libloading::Library>, String> {
    match cuda_major.and_then(|major| names::builtins(library, file, major, TARGET.os)) {
        Some((builtins, _)) => open_sibling(&builtins).map(Some),
        None => Ok(None),
    }
}

fn open_sibling(file: &Path) -> Result<libloading::Library, String> {
    check(file)
        .and_then(|()| os::open(file))
        .map_err(|reason| format!("it needs {file:?}: {reason}"))
}

/// For a file that the search has not looked at.
pub(super) fn check(file: &Path) -> Result<(), String> {
    // Opening a pipe would wait for a writer.
    if file.exists() && !file.is_file() {
        return Err("it is not a file".into());
    }
    if TARGET.os == Os::Elf {
        Elf::open(file).map_err(|error| error.to_string())?;
    }
    Ok(())
}
