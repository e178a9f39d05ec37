//! The ways to come by a library: it is already loaded, it is searched for, or the caller names its file.

use std::format;
use std::path::Path;

use locate::catalog::Entry;
use locate::choice::Inspector;
use locate::files::{Failure, FileKind, LoadErrorKind};
use locate::locations::{Environment, Loaded, Step};
use locate::search::{self, Opened, Search};

use super::process::{self, trace};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// A release that is too new is an error, and stays closed so that another can still be named.
    Load,
    /// It is opened, and gives its own status.
    Call,
}

pub(super) fn loaded(library: &'static Entry) -> Result<Opened, Failure> {
    let environment = &process::environment(library);
    let copies = environment.process.loaded.iter().filter(|copy| copy.library == library);
    let copy = copies.min_by_key(|copy| !copy.is_linked).ok_or_else(|| {
        would_not_load("it was linked as a shared library, but is not in this process")
    })?;
    trace(library, &|| format!("{:?} (already loaded)", copy.file));
    let candidate = Inspector { environment, library, step: Step::Loaded }.loaded(copy)?;
    // A temporary error may have kept the inspection from telling all.
    environment.disk.take_errors()?;
    search::open_loaded(&candidate)
}

pub(super) fn search(library: &'static Entry, purpose: Purpose) -> Result<Opened, Failure> {
    let environment = environment(library)?;
    let mut search = Search::new(&environment, FileKind::Shared, &[library])?;
    if purpose == Purpose::Load {
        search.ensure_it_runs(library)?;
    }
    match search.open(library) {
        Ok(opened) => {
            trace(library, &|| search.trace(library));
            Ok(opened)
        }
        Err(failure) if failure.is_temporary || failure.is_final => Err(failure),
        Err(failure) => {
            let _keeps_it_loaded = search.ask_dynamic_loader(library).ok_or(failure)?;
            loaded(library)
        }
    }
}

/// Whatever its release. A file that is refused has run none of its code.
pub(super) fn named(library: &'static Entry, path: &Path) -> Result<Opened, Failure> {
    let mut environment = environment(library)?;
    let file = std::path::absolute(path).and_then(|file| file.metadata().map(|_| file));
    let file = file.map_err(|error| Failure::unfit(path, &format!("cannot be read: {error}")))?;
    let inspector = Inspector { environment: &environment, library, step: Step::LibDir };
    let candidate = inspector.file(FileKind::Shared, &file)?;
    // The search for its dependencies then looks beside it, as each later one will.
    let (file, soname) = (candidate.file.clone(), candidate.soname.clone());
    environment.process.loaded.push(Loaded { library, file, soname, is_linked: false });
    let opened =
        Search::new(&environment, FileKind::Shared, &[library])?.open_candidate(&candidate)?;
    trace(library, &|| format!("{:?} (given to `load_from`)", opened.candidate.file));
    Ok(opened)
}

fn environment(library: &Entry) -> Result<Environment<'static>, Failure> {
    // A static glibc does have `dlopen`, but the library's first call into its own libc crashes.
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) {
        return Err(would_not_load(
            "this program has a statically linked C library, so it cannot use shared libraries. \
             Build it with `-C target-feature=-crt-static`.",
        ));
    }
    Ok(process::environment(library))
}

pub(super) fn would_not_load(report: &str) -> Failure {
    Failure::new(LoadErrorKind::WouldNotLoad, report.into())
}
