//! Obtains a library in one of three ways: it is already loaded, it is searched for, or the caller
//! names its file.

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
    /// A release that is too new for the driver is an error. It is not opened, so that the program
    /// can still name another.
    Load,
    /// A release that is too new is opened, and returns its own status.
    Call,
}

pub(super) fn loaded(library: &'static Entry) -> Result<Opened, Failure> {
    let environment = &process::environment(library);
    let copies = environment.process.loaded.iter().filter(|copy| copy.library == library);
    let copy = copies.min_by_key(|copy| !copy.is_linked).ok_or_else(|| {
        would_not_load("it was linked as a shared library, but is not in this process")
            .help("turn on the feature `dynamic-loading`, so that the program searches for it")
    })?;
    let candidate = Inspector { environment, library, step: Step::Loaded }.loaded(copy)?;
    // A temporary error may have kept the inspection from reading everything.
    environment.disk.take_errors()?;
    let opened = search::open_loaded(&candidate)?;
    trace(library, &|| search::trace::of_loaded(environment, &opened));
    Ok(opened)
}

pub(super) fn search(library: &'static Entry, purpose: Purpose) -> Result<Opened, Failure> {
    let environment = environment(library)?;
    let mut search = Search::new(&environment, FileKind::Shared, &[library])?;
    if purpose == Purpose::Load {
        search.ensure_it_runs(library)?;
    }
    match search.open(library) {
        Ok(opened) => {
            trace(library, &|| search.trace(&opened));
            Ok(opened)
        }
        Err(failure) if failure.is_temporary || failure.is_final => Err(failure),
        Err(failure) => {
            let _keeps_it_loaded = search.ask_dynamic_loader(library).ok_or(failure)?;
            loaded(library)
        }
    }
}

/// Opens the file that the caller names, whatever its release. No code of a refused file is run.
pub(super) fn named(library: &'static Entry, path: &Path) -> Result<Opened, Failure> {
    let mut environment = environment(library)?;
    let file = std::path::absolute(path).and_then(|file| file.metadata().map(|_| file));
    let with_help = |failure: Failure| match failure.kind {
        LoadErrorKind::Misconfigured => failure
            .help(&format!("pass `load_from` the path of the shared library of {}", library.title)),
        _ => failure,
    };
    let file = file.map_err(|error| {
        with_help(Failure::wrong_file(path, &format!("cannot be read: {error}")))
    })?;
    let inspector = Inspector { environment: &environment, library, step: Step::LibDir };
    let candidate = inspector.file(FileKind::Shared, &file).map_err(with_help)?;
    // The search for its dependencies then looks beside it, as later searches will.
    let (file, soname) = (candidate.file.clone(), candidate.soname.clone());
    environment.process.loaded.push(Loaded { library, file, soname, is_linked: false });
    let opened =
        Search::new(&environment, FileKind::Shared, &[library])?.open_candidate(&candidate)?;
    let chosen = || format!("using {:?}, which was passed to `load_from`", opened.candidate.file);
    trace(library, &|| [&[chosen()], &*opened.dependency_trace].concat());
    Ok(opened)
}

fn environment(library: &Entry) -> Result<Environment<'static>, Failure> {
    // A static glibc does have `dlopen`, but the library's first call into its own libc crashes.
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) {
        return Err(would_not_load(
            "the program has a statically linked C library, so it cannot use shared libraries",
        )
        .help("build it with `-C target-feature=-crt-static`"));
    }
    Ok(process::environment(library))
}

fn would_not_load(cause: &str) -> Failure {
    Failure::new(LoadErrorKind::WouldNotLoad, cause.into())
}
