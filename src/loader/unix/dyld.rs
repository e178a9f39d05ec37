//! The objects in the process, on Apple's systems.

use core::ffi::c_char;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

use crate::locate::files;

unsafe extern "C" {
    safe fn _dyld_get_image_name(index: u32) -> *const c_char;
}

/// Each one's file and name.
pub(crate) fn loaded_objects() -> Vec<(PathBuf, String)> {
    // SAFETY: dyld gives a C string, or null past the last image.
    let files = (0..).map_while(|index| unsafe { super::path(_dyld_get_image_name(index)) });
    files.map(|file| (file.clone(), String::from(files::name(&file)))).collect()
}

pub(crate) fn rpath() -> Vec<PathBuf> {
    Vec::new()
}
