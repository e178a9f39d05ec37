//! Opens a library with its dependencies.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem;
use std::path::Path;

use libloading::Library;

use super::dependencies::Resolved;
use crate::choice::Candidate;
use crate::files::{Failure, Target, binary};

/// How glibc, musl and Windows say that descriptors or memory have run out.
const SHORTAGES: [&str; 6] = [
    "many open files",
    "No file descriptors",
    "allocate memory",
    "of memory",
    "(os error 8)",
    "(os error 1455)",
];

/// How glibc says that it could not map a file.
const CANNOT_MAP: &str = " map ";

pub struct Opened {
    pub handle: Library,
    /// The file that was opened, with an absolute path.
    pub candidate: Candidate,
    /// The lines of the trace that are about its dependencies.
    pub dependency_trace: Vec<String>,
}

impl Opened {
    fn new(handle: Library, candidate: &Candidate, dependency_trace: Vec<String>) -> Opened {
        // On Windows this also gives each separator the same form.
        let file = std::path::absolute(&candidate.file).unwrap_or_else(|_| candidate.file.clone());
        Opened { handle, candidate: Candidate { file, ..candidate.clone() }, dependency_trace }
    }
}

pub fn trace_line(dependency: &Path) -> String {
    format!("opened dependency {dependency:?}")
}

pub(super) fn open_resolved(candidate: &Candidate, resolved: &Resolved) -> Result<Opened, Failure> {
    let mut trace = Vec::new();
    Ok(Opened::new(with_dependencies(resolved, &mut trace)?, candidate, trace))
}

/// Opens a library that the program is linked to, and its sub-libraries. As in C, the dynamic loader
/// is left to find its other dependencies.
pub fn open_loaded(candidate: &Candidate) -> Result<Opened, Failure> {
    candidate.sub_libraries.iter().try_for_each(|file| open_file(file).map(mem::forget))?;
    let trace = candidate.sub_libraries.iter().map(|file| trace_line(file)).collect();
    Ok(Opened::new(open_file(&candidate.file)?, candidate, trace))
}

/// Opens a shim and its first sub-library, which every call needs. The sub-library goes first: if it
/// fails, the shim's soname is still free for another install.
pub(super) fn open_shim(candidate: &Candidate) -> Result<Opened, Failure> {
    mem::forget(open_file(candidate.opener())?);
    let outcome = open_file(&candidate.file).map_err(|it| Failure { is_final: true, ..it });
    Ok(Opened::new(outcome?, candidate, vec![trace_line(candidate.opener())]))
}

/// The dynamic loader binds a name to a library that is already open, so opening a dependency first
/// makes the library use it. If this fails, the linked dependencies are closed again.
fn with_dependencies(resolved: &Resolved, trace: &mut Vec<String>) -> Result<Library, Failure> {
    let linked = resolved.linked.iter().map(|it| open_dependency(it, trace));
    let linked: Vec<Library> = linked.collect::<Result<_, _>>()?;
    let handle = open_file(&resolved.file)?;
    open_named_dependencies(resolved, trace)?;
    linked.into_iter().for_each(mem::forget);
    Ok(handle)
}

fn open_dependency(dependency: &Resolved, trace: &mut Vec<String>) -> Result<Library, Failure> {
    with_dependencies(dependency, trace).inspect(|_| trace.push(trace_line(&dependency.file)))
}

/// Opens the dependencies that `user` would not find when it opens them by name.
pub(super) fn open_named_dependencies(
    user: &Resolved,
    trace: &mut Vec<String>,
) -> Result<(), Failure> {
    for dependency in &user.opened_by_name {
        let outcome = match dependency.needs_opening {
            true => open_dependency(dependency, trace).map(mem::forget),
            false => open_named_dependencies(dependency, trace),
        };
        match outcome {
            Ok(()) => {}
            Err(failure) if dependency.is_required || failure.is_temporary => return Err(failure),
            Err(failure) => {
                trace.push(format!("skipped an optional dependency: {}", failure.text.cause))
            }
        }
    }
    Ok(())
}

pub fn open_file(file: &Path) -> Result<Library, Failure> {
    let mut outcome = by_name(file);
    // The dynamic loader's words are the same for a lack of address space as for a `noexec` mount.
    if outcome.as_ref().is_err_and(|reason| reason.contains(CANNOT_MAP)) {
        let size = file.metadata().map_or(0, |it| 2 * it.len()) as usize;
        let room = black_box(&mut Vec::<u8>::new()).try_reserve(size);
        room.map_err(|error| Failure::from_io(file, error.into()))?;
        outcome = by_name(file);
    }
    outcome.map_err(|reason| explain(file, &reason))
}

/// Turns the dynamic loader's `reason`, which it gives only in words, into an error with a fix.
#[cold]
fn explain(file: &Path, reason: &str) -> Failure {
    let header = binary::shared_library(file, Target::HOST.os).ok().flatten();
    let reason: &str = reason.strip_prefix(&format!("{}: ", file.display())).unwrap_or(reason);
    let failure = Failure::unusable(file, &reason);
    if SHORTAGES.iter().any(|words| reason.contains(words)) {
        Failure::shortage(file, &reason)
    } else if header.is_some_and(|it| !Target::HOST.runs(it.processor)) {
        // glibc says that such a file does not exist.
        Failure::damaged(file, &"it is built for another processor")
    } else if reason.contains(CANNOT_MAP) {
        failure.help("move it to a file system that is not mounted with `noexec`")
    } else if reason.contains("not found (required by") {
        failure.help("it needs a newer version of that library; put one first on LD_LIBRARY_PATH, or use a newer system")
    } else if reason.contains("No such file") {
        failure.help("install that library, or add its directory to LD_LIBRARY_PATH")
    } else {
        Failure::damaged(file, &reason)
    }
}

/// Opens a path, or leaves a bare file name to the dynamic loader's own search.
#[cfg(unix)]
pub(super) fn by_name(name: &Path) -> Result<Library, String> {
    // SAFETY: this runs the library's initialisers, as linking to it would.
    unsafe { Library::new(name) }.map_err(|error| error.to_string())
}

/// Opens a path, or leaves a bare file name to the dynamic loader's own search.
#[cfg(windows)]
pub(super) fn by_name(name: &Path) -> Result<Library, String> {
    use libloading::os::windows::{
        self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
    };
    use std::error::Error;

    // Dependencies come from beside the file or from the system, never from the current directory.
    // With these flags Windows takes no forward slash, and `absolute` leaves none.
    let (name, beside) = match std::path::absolute(name) {
        Ok(file) if name.has_root() => (file, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR),
        _ => (name.into(), 0),
    };
    let flags = beside | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    // SAFETY: this runs the library's initialisers, as linking to it would.
    let library = unsafe { windows::Library::load_with_flags(name, flags) };
    library.map(Into::into).map_err(|error| match error.source() {
        Some(reason) => format!("{error}: {reason}"),
        None => error.to_string(),
    })
}

/// Returns the address of `symbol` in a library or in its dependencies.
pub fn address(library: &Library, symbol: &str) -> Option<*mut c_void> {
    // SAFETY: the symbol is taken as a bare address, which claims nothing about its type.
    let address = *unsafe { library.get::<*mut c_void>(symbol.as_bytes()) }.ok()?;
    (!address.is_null()).then_some(address)
}
