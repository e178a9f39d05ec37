//! The dynamic loader on Unix.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::Library;

#[cfg_attr(target_vendor = "apple", path = "unix/dyld.rs")]
#[cfg_attr(not(target_vendor = "apple"), path = "unix/link_map.rs")]
mod objects;

pub(super) use objects::{absolute, loaded_objects, loader_path};

pub(super) fn open_if_loaded(file: &Path) -> Option<libloading::Library> {
    reopen(file, libc::RTLD_LOCAL)
}

/// Lets every object see the loaded library's symbols, as if it were linked.
pub(super) fn make_global(file: &Path) {
    reopen(file, libc::RTLD_GLOBAL);
}

fn reopen(file: &Path, scope: core::ffi::c_int) -> Option<libloading::Library> {
    // SAFETY: nothing is loaded, so no code runs.
    let library = unsafe { Library::open(Some(file), libc::RTLD_NOLOAD | libc::RTLD_LAZY | scope) };
    library.ok().map(Into::into)
}

/// Returns the address that a linked call of `symbol` would reach first.
pub(super) fn global_address(symbol: &str) -> Option<*mut c_void> {
    // SAFETY: the program is already loaded, so no code runs.
    let program = unsafe { Library::open(None::<&Path>, libc::RTLD_LAZY) }.ok()?;
    locate::search::address(&program.into(), symbol)
}

/// Returns the loaded object that `address` lies in.
pub(super) fn file_of(address: *mut c_void) -> Option<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address, and leaves the name null or a C string.
    unsafe {
        libc::dladdr(address, info.as_mut_ptr());
        path(info.assume_init().dli_fname)
    }
}

/// Returns a reason if another user could have put `file` there. `owners` owned it at the build.
pub(super) fn ownership_problem(file: &Path, owners: &[u32]) -> Option<&'static str> {
    // SAFETY: it has no conditions.
    let user = unsafe { libc::geteuid() };
    let is_trusted = |it: Metadata| [0, user].iter().chain(owners).any(|owner| *owner == it.uid());
    let is_safe = [file, locate::files::parent(file)].into_iter().all(|path| {
        // A link has an owner of its own.
        path.symlink_metadata().is_ok_and(is_trusted) && path.metadata().is_ok_and(is_trusted)
    });
    (!is_safe).then_some("the owner of the file or of its directory has changed since the build")
}

/// Whether the program runs with rights that the user who started it lacks.
pub(super) fn is_privileged() -> bool {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: it only reads what the kernel gave the process.
    return unsafe { libc::getauxval(libc::AT_SECURE) } != 0;
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    {
        unsafe extern "C" {
            safe fn issetugid() -> core::ffi::c_int;
        }
        issetugid() != 0
    }
}

/// # Safety
///
/// `name` must be null or a C string.
unsafe fn path(name: *const c_char) -> Option<PathBuf> {
    if name.is_null() {
        return None;
    }
    // SAFETY: the caller's promise.
    let name: &CStr = unsafe { CStr::from_ptr(name) };
    (!name.is_empty()).then(|| OsStr::from_bytes(name.to_bytes()).into())
}
