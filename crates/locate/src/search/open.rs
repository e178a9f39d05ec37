//! Opens a library with its dependencies.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem;
use std::path::Path;

use libloading::Library;

use super::dependencies::Resolved;
use crate::choice::Candidate;
use crate::files::Failure;

/// How glibc, musl and Windows say that descriptors or memory have run out.
const SHORTAGES: [&str; 6] = [
    "many open files",
    "No file descriptors",
    "allocate memory",
    "of memory",
    "(os error 8)",
    "(os error 1455)",
];

pub struct Opened {
    pub handle: Library,
    /// Its file has an absolute path.
    pub candidate: Candidate,
}

impl Opened {
    fn new(handle: Library, candidate: &Candidate) -> Opened {
        // On Windows this also gives each separator the same form.
        let file = std::path::absolute(&candidate.file).unwrap_or_else(|_| candidate.file.clone());
        Opened { handle, candidate: Candidate { file, ..candidate.clone() } }
    }
}

pub(super) fn open_resolved(candidate: &Candidate, resolved: &Resolved) -> Result<Opened, Failure> {
    Ok(Opened::new(with_dependencies(resolved)?, candidate))
}

/// For a library that the program is linked to, whose other dependencies are the program's affair.
pub fn open_loaded(candidate: &Candidate) -> Result<Opened, Failure> {
    candidate.sub_libraries.iter().try_for_each(|file| open_file(file).map(mem::forget))?;
    Ok(Opened::new(open_file(&candidate.file)?, candidate))
}

/// With its first sub-library, which every call needs. That one goes first, since it is the one
/// that may fail, and the shim's soname then stays free for another install.
pub(super) fn open_shim(candidate: &Candidate) -> Result<Opened, Failure> {
    mem::forget(open_file(candidate.opener())?);
    let outcome = open_file(&candidate.file).map_err(|it| Failure { is_final: true, ..it });
    Ok(Opened::new(outcome?, candidate))
}

/// The dynamic loader binds a name to a library that is already open, so opening a dependency first
/// makes the library run on it. A try that fails closes the linked ones again.
fn with_dependencies(resolved: &Resolved) -> Result<Library, Failure> {
    let linked: Vec<Library> =
        resolved.linked.iter().map(with_dependencies).collect::<Result<_, _>>()?;
    let handle = open_file(&resolved.file)?;
    open_named_dependencies(resolved)?;
    linked.into_iter().for_each(mem::forget);
    Ok(handle)
}

/// Opens those that the library would not get when it opens them by name.
pub(super) fn open_named_dependencies(user: &Resolved) -> Result<(), Failure> {
    for dependency in &user.opened_by_name {
        let outcome = match dependency.needs_opening {
            true => with_dependencies(dependency).map(mem::forget),
            false => open_named_dependencies(dependency),
        };
        if let Some(failure) = outcome.err().filter(|it| dependency.is_required || it.is_temporary)
        {
            return Err(failure);
        }
    }
    Ok(())
}

/// The dynamic loader gives its reason only in words.
pub fn open_file(file: &Path) -> Result<Library, Failure> {
    let mut outcome = by_name(file);
    // They are the same for a file that finds no room as for one on a `noexec` mount.
    if outcome.as_ref().is_err_and(|reason| reason.contains(" map ")) {
        let size = file.metadata().map_or(0, |it| 2 * it.len()) as usize;
        let room = black_box(&mut Vec::<u8>::new()).try_reserve(size);
        room.map_err(|error| Failure::of_system(file, error.into()))?;
        outcome = by_name(file);
    }
    outcome.map_err(|reason| Failure {
        is_temporary: SHORTAGES.iter().any(|words| reason.contains(words)),
        ..Failure::broken(file, &reason)
    })
}

/// Leaves a name without a folder to the dynamic loader's own search.
#[cfg(unix)]
pub(super) fn by_name(name: &Path) -> Result<Library, String> {
    // SAFETY: this runs the library's initialisers, as linking to it would.
    unsafe { Library::new(name) }.map_err(|error| error.to_string())
}

/// Leaves a name without a folder to the dynamic loader's own search.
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

/// The address of `symbol` in a library or in its dependencies.
pub fn address(library: &Library, symbol: &str) -> Option<*mut c_void> {
    // SAFETY: the symbol is taken as a bare address, which claims nothing about its type.
    let address = *unsafe { library.get::<*mut c_void>(symbol.as_bytes()) }.ok()?;
    (!address.is_null()).then_some(address)
}
