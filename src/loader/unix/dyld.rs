//! Lists the objects that are loaded in the process, on Apple systems.

use core::ffi::c_char;
use std::path::PathBuf;
use std::vec::Vec;

use crate::loader::process::Object;

unsafe extern "C" {
    safe fn _dyld_get_image_name(index: u32) -> *const c_char;
}

pub(crate) fn loaded_objects() -> Vec<Object> {
    // SAFETY: dyld returns a C string, or null past the last image.
    let files = (0..).map_while(|index| unsafe { super::path(_dyld_get_image_name(index)) });
    files.map(Object::named_as_file).collect()
}

pub(crate) fn loader_path() -> Vec<PathBuf> {
    Vec::new()
}

/// Returns `file` unchanged, because dyld's paths are already absolute.
pub(crate) fn absolute(file: PathBuf) -> PathBuf {
    file
}
