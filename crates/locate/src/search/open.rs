//! Opens a library with its parts and its helpers.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem;
use std::path::{Path, PathBuf};

use libloading::Library;

use crate::choice::Candidate;
use crate::files::{Failure, Release, parent};
use crate::places::{Environment, memory};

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
    pub path: PathBuf,
    pub handle: Library,
    pub release: Release,
}

/// The system loader binds a name to a library that is already open, so opening the parts first
/// makes the library run on them. A try that fails closes them again.
pub fn open(Candidate { file, parts, release, .. }: &Candidate) -> Result<Opened, Failure> {
    let parts: Vec<Library> = parts.iter().map(|part| one(part)).collect::<Result<_, _>>()?;
    let handle = one(file)?;
    parts.into_iter().for_each(mem::forget);
    // On Windows this also gives each separator the same form.
    let path = std::path::absolute(file).unwrap_or_else(|_| file.clone());
    Ok(Opened { path, handle, release: *release })
}

/// Later searches will not take what this adds to the process for the user's choice.
pub fn open_with(
    environment: &Environment,
    user: &Candidate,
    helpers: &[Candidate],
) -> Result<Opened, Failure> {
    let open_chosen = |candidate: &Candidate| {
        let new = candidate
            .files()
            .filter(|file| !environment.process.loaded.iter().any(|it| it.file == **file));
        new.for_each(|file| memory::note_chosen(file));
        open(candidate)
    };
    let opened = open_chosen(user)?;
    for helper in helpers {
        let is_vital = user.library.files.vital_helpers.contains(&helper.library);
        // A runpath leads to one that is beside it, but the NVRTC of 13.0 has none for its own part.
        let is_in_reach = !is_vital && cfg!(unix) && parent(&helper.file) == parent(&user.file);
        let outcome = match is_in_reach {
            true => helper.parts.iter().try_for_each(|part| one(part).map(mem::forget)),
            false => open_chosen(helper).map(|opened| mem::forget(opened.handle)),
        };
        if let Some(failure) = outcome.err().filter(|it| is_vital || it.is_temporary) {
            return Err(failure);
        }
    }
    Ok(opened)
}

/// The system loader gives its reason only in words.
fn one(file: &Path) -> Result<Library, Failure> {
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

/// Leaves a name without a folder to the system loader's own search.
#[cfg(unix)]
pub(super) fn by_name(name: &Path) -> Result<Library, String> {
    // SAFETY: this runs the library's initialisers, as linking to it would.
    unsafe { Library::new(name) }.map_err(|error| error.to_string())
}

/// Leaves a name without a folder to the system loader's own search.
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
