//! The system loader on Unix.

use core::ffi::{CStr, c_char};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

pub(super) fn open(file: &Path) -> Result<libloading::Library, String> {
    // SAFETY: this runs the library's initialisers, as linking to it would.
    unsafe { libloading::Library::new(file) }.map_err(|error| error.to_string())
}

/// # Safety
///
/// `name` must be a C string.
unsafe fn path(name: *const c_char) -> PathBuf {
    // SAFETY: the caller's promise.
    OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()).into()
}

#[cfg(not(target_vendor = "apple"))]
pub(super) fn loaded_files() -> Vec<PathBuf> {
    use core::ffi::{c_int, c_void};

    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, files: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `files` is the vector below.
        unsafe {
            if !(*info).dlpi_name.is_null() {
                (*files.cast::<Vec<PathBuf>>()).push(path((*info).dlpi_name));
            }
        }
        0
    }
    let mut files: Vec<PathBuf> = Vec::new();
    // SAFETY: `add` is called only during this call, while `files` lives.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut files).cast()) };
    files
}

#[cfg(target_vendor = "apple")]
pub(super) fn loaded_files() -> Vec<PathBuf> {
    unsafe extern "C" {
        safe fn _dyld_get_image_name(index: u32) -> *const c_char;
    }
    let names = (0..).map(|index| _dyld_get_image_name(index)).take_while(|name| !name.is_null());
    // SAFETY: dyld gives a C string, or null past the last image.
    names.map(|name| unsafe { path(name) }).collect()
}

/// The folders that the loader searches for this program, which include its rpath.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn rpath() -> Vec<PathBuf> {
    use core::ffi::c_uint;

    /// glibc's `Dl_serinfo`. `count` entries follow it, and then their strings.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct SearchPath {
        size: usize,
        count: c_uint,
        entries: [Entry; 0],
    }
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Entry {
        name: *const c_char,
        flags: c_uint,
    }

    let program = libloading::os::unix::Library::this().into_raw();
    let mut header = SearchPath { size: 0, count: 0, entries: [] };
    // SAFETY: as dlinfo(3) prescribes, the first call gives the size, and the second fills a
    // buffer of that size that starts with the first one's answer.
    unsafe {
        if libc::dlinfo(program, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return Vec::new();
        }
        let mut buffer = std::vec![header; header.size / size_of::<SearchPath>() + 1];
        if libc::dlinfo(program, libc::RTLD_DI_SERINFO, buffer.as_mut_ptr().cast()) != 0 {
            return Vec::new();
        }
        let entries = buffer.as_ptr().add(1).cast::<Entry>();
        (0..header.count as usize).map(|index| path((*entries.add(index)).name)).collect()
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn rpath() -> Vec<PathBuf> {
    Vec::new()
}
