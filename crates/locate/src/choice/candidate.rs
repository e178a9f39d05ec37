//! A file that could serve as a library, and what may speak against one.

use std::path::{Path, PathBuf};

use crate::catalog::Entry;
use crate::files::Release;
use crate::places::Trust;

#[derive(Clone)]
pub struct Candidate {
    pub library: &'static Entry,
    pub file: PathBuf,
    /// The name that the system loader knows it by.
    pub soname: String,
    /// The files of the library's parts.
    pub parts: Vec<PathBuf>,
    pub release: Release,
    pub presence: Presence,
    /// The index of its place.
    pub place: usize,
    pub trust: Trust,
    /// The worst doubt that its install gives. The ranking adds that of the hardware.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// In the process, and the object that holds this crate is linked to it.
    Linked,
    /// By other code, or through `load_from`.
    Loaded,
    /// Loaded by an earlier search.
    Chosen,
    OnDisk,
}

/// Why a file is second best. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Its install lacks so many of the program's libraries.
    Lacks(usize),
    /// An add-on that was built for another CUDA major than the one in use.
    OtherMajor,
    Old,
    CannotRun,
    /// An OpenCL loader that came with a toolkit. It has no layers, and lacks newer functions.
    ToolkitsOwn,
    SeesNoPlatform,
}

impl Candidate {
    /// One that has no place yet.
    pub fn new(library: &'static Entry, file: &Path, soname: &str, release: Release) -> Candidate {
        let (file, soname, parts, doubt) = (file.into(), soname.into(), Vec::new(), None);
        let (presence, place, trust) = (Presence::OnDisk, 0, Trust::Named);
        Candidate { library, file, soname, parts, release, presence, place, trust, doubt }
    }

    /// Its parts and then itself, which is the order to open them in.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.parts.iter().chain([&self.file])
    }
}
