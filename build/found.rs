//! The file that the search gives a build for one library.

use std::path::PathBuf;

use locate::catalog::Entry;
use locate::files::{Failure, FileKind, Install, Os, Release};
use locate::places::Environment;
use locate::search::Search;

use crate::config;

pub struct Found {
    pub file: PathBuf,
    /// The name that the system loader will be asked for.
    pub soname: String,
    /// What it needs or opens when it runs: its parts, and its helpers with theirs.
    pub runs_with: Vec<PathBuf>,
    pub install: Install,
    /// The variable that led there, or a few words.
    pub origin: &'static str,
    pub release: Release,
}

impl Found {
    pub fn by(search: &Search, library: &Entry) -> Result<Found, Failure> {
        let (best, place) = search.find(library)?;
        // The program may be for a machine that has the helpers.
        let helpers = search.helpers_of(best).unwrap_or_default();
        let runs_with = best.parts.iter().chain(helpers.iter().flat_map(|it| it.files()));
        Ok(Found {
            file: best.file.clone(),
            soname: best.soname.clone(),
            runs_with: runs_with.cloned().collect(),
            install: place.install.clone(),
            origin: place.origin,
            release: best.release,
        })
    }

    /// By a search of its own, for another kind of file.
    pub fn alone(
        environment: &Environment,
        kind: FileKind,
        library: &Entry,
    ) -> Result<Found, Failure> {
        Found::by(&Search::new(environment, kind, &config::enabled(library.provider))?, library)
    }

    /// On Windows, the file may be the import library of this one.
    pub fn shared_library(&self, os: Os) -> Option<PathBuf> {
        if os == Os::Windows { self.install.file(&self.soname) } else { Some(self.file.clone()) }
    }
}
