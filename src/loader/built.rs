//! The choices of the build script, which are compiled into the program.

use std::path::Path;

use locate::catalog::{Entry, LIBRARIES};
use locate::files::Release;

use super::os;

pub(super) struct Built {
    /// The libraries that are opened on first use.
    pub(super) opened: &'static [&'static Entry],
    linked: &'static [Linked],
    /// Where an `auto` build found the libraries that are opened on first use.
    pub(super) files: &'static [(&'static Entry, &'static str)],
    /// The users who owned those files and their directories, on Unix.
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

/// Returns why a file at a path that the build recorded must not be opened, if there is a reason.
pub(super) fn ownership_problem(file: &Path) -> Option<&'static str> {
    if os::is_privileged() {
        return Some("a privileged program does not use a path that its build recorded");
    }
    os::ownership_problem(file, BUILT.owners)
}
