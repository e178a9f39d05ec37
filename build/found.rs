//! The file that the search has chosen for one library of the build.

use std::path::PathBuf;

use locate::catalog::Entry;
use locate::files::{Failure, FileKind, Install, Os, Release};
use locate::locations::{Environment, Origin};
use locate::search::Search;

pub struct Found {
    pub file: PathBuf,
    /// The name that the dynamic loader will be asked for.
    pub soname: String,
    /// The files of its direct and indirect dependencies.
    pub runs_with: Vec<PathBuf>,
    pub install: Install,
    pub origin: Origin,
    pub release: Release,
}

impl Found {
    pub fn by(search: &Search, library: &Entry) -> Result<Found, Failure> {
        let (best, location) = search.find(library)?;
        // The program may be for a machine that has what this one lacks.
        let runs_with: Vec<PathBuf> = match search.resolver().resolve(best, &[]) {
            Ok(resolved) => resolved.dependencies().iter().map(|it| it.file.clone()).collect(),
            Err(_) => best.sub_libraries.clone(),
        };
        Ok(Found {
            file: best.file.clone(),
            soname: best.soname.clone(),
            runs_with,
            install: location.install.clone(),
            origin: location.origin,
            release: best.release,
        })
    }

    /// Runs a separate search, for another kind of file.
    pub fn alone(
        environment: &Environment,
        kind: FileKind,
        library: &'static Entry,
    ) -> Result<Found, Failure> {
        Found::by(&Search::new(environment, kind, &[library])?, library)
    }

    /// Returns the shared library. On Windows, `file` may be its import library.
    pub fn shared_library(&self, os: Os) -> Option<PathBuf> {
        if os == Os::Windows { self.install.file(&self.soname) } else { Some(self.file.clone()) }
    }
}
