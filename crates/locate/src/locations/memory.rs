//! Records what earlier searches in this process chose, so that the order in which libraries are
//! first used changes no choice. It uses no lock, because a child of `fork` could inherit it held.

use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

use crate::catalog::{CUDA_MAJORS, LIBRARIES};
use crate::files::{Target, hash, name, names};

/// One slot per library and major version, because an add-on may need a library from a different
/// CUDA major version than the program uses.
const SLOTS: usize = LIBRARIES.len() * CUDA_MAJORS.len();

/// For each library and major version, the hash of the path that a search has opened, or is
/// opening.
static CHOSEN: [AtomicUsize; SLOTS] = [const { AtomicUsize::new(0) }; SLOTS];
/// The process's CUDA major version. 0 until a search has opened a CUDA library that can run.
static MAJOR: AtomicU32 = AtomicU32::new(0);

/// Records that a search chose `file`. Call this before opening the file, so that no other thread
/// mistakes it for a file that the user loaded.
pub fn note_chosen(file: &Path) {
    let is_it = |library| names::version_in(name(file), library, Target::HOST.os).is_some();
    if let Some(index) = LIBRARIES.iter().copied().position(is_it) {
        let major = names::major_in(name(file), LIBRARIES[index], Target::HOST.os).unwrap_or(0);
        CHOSEN[index * CUDA_MAJORS.len() + major as usize % CUDA_MAJORS.len()]
            .store(hash(file) as usize, SeqCst);
    }
}

pub fn was_chosen(file: &Path) -> bool {
    let hash = hash(file) as usize;
    CHOSEN.iter().any(|chosen| chosen.load(SeqCst) == hash)
}

/// Records the process's CUDA major version. Only the first call has an effect.
pub fn set_process_major(major: u32) {
    let _ = MAJOR.compare_exchange(0, major, SeqCst, SeqCst);
}

pub fn process_major() -> Option<u32> {
    Some(MAJOR.load(SeqCst)).filter(|major| *major != 0)
}
