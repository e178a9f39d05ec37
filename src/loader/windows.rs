//! The system loader on Windows.

use std::error::Error;
use std::ffi::OsString;
use std::format;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec;
use std::vec::Vec;

use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, Library,
};

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcess() -> isize;
    fn K32EnumProcessModules(
        process: isize,
        modules: *mut isize,
        size: u32,
        needed: *mut u32,
    ) -> i32;
    fn GetModuleFileNameW(module: isize, name: *mut u16, capacity: u32) -> u32;
}

pub(super) fn open(file: &Path) -> Result<libloading::Library, String> {
    // Dependencies come from beside the file or from the system, never from the current directory.
    let flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    // SAFETY: this runs the library's initialisers, as linking to it would.
    let library = unsafe { Library::load_with_flags(file, flags) };
    library.map(Into::into).map_err(|error| match error.source() {
        Some(reason) => format!("{error}: {reason}"),
        None => error.to_string(),
    })
}

pub(super) fn loaded_files() -> Vec<PathBuf> {
    let (mut modules, mut needed) = (vec![0isize; 4096], 0);
    let size = size_of_val(modules.as_slice()) as u32;
    // SAFETY: the buffer holds `size` bytes.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), size, &mut needed) };
    modules.truncate(needed as usize / size_of::<isize>());
    let mut name = vec![0u16; 32768];
    let file = |module: isize| {
        // SAFETY: the buffer holds the stated number of characters.
        let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
        OsString::from_wide(&name[..length as usize]).into()
    };
    modules.into_iter().map(file).collect()
}

/// Windows has no rpath, but looks beside the program.
pub(super) fn rpath() -> Vec<PathBuf> {
    let program = std::env::current_exe().ok();
    program.iter().filter_map(|file| file.parent()).map(Path::to_path_buf).collect()
}
