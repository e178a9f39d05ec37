//! What the build chose.

use std::path::Path;

use locate::catalog::{Entry, LIBRARIES};
use locate::files::Release;

use super::os;

pub(super) struct Built {
    /// The libraries that are opened on first use.
    pub(super) opened: &'static [&'static Entry],
    linked: &'static [Linked],
    /// Where an `auto` build found those that are opened.
    pub(super) files: &'static [(&'static Entry, &'static str)],
    /// Who owned those files and their folders, on Unix.
    owners: &'static [u32],
}

pub(super) struct Linked {
    library: &'static Entry,
    pub(super) soname: &'static str,
    pub(super) release: Release,
}

pub(super) static BUILT: Built = include!(concat!(env!("OUT_DIR"), "/built.rs"));

pub(super) fn linked(library: &Entry) -> Option<&'static Linked> {
    BUILT.linked.iter().find(|linked| linked.library == library)
}

/// Why a file at a path that the build found may not be opened.
pub(super) fn ownership_problem(file: &Path) -> Option<&'static str> {
    if os::is_privileged() {
        return Some("a privileged program does not use what its build found");
    }
    os::ownership_problem(file, BUILT.owners)
}
