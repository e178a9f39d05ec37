//! The objects in the process, on ELF systems.

use core::ffi::{c_char, c_int, c_void};
use core::slice;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

use super::path;
use crate::locate::files;

const PT_DYNAMIC: u32 = 2;
const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_SONAME: usize = 14;

/// Each one's file, and its soname or else the file's name.
pub(crate) fn loaded_objects() -> Vec<(PathBuf, String)> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader passes the record of a mapped object, and `list` is the vector below.
        unsafe {
            // The vDSO has no file, and no dynamic section that the loader has been through.
            if let Some(file) =
                path((*info).dlpi_name).filter(|file| file.parent() != Some("".as_ref()))
            {
                let name: PathBuf = soname(&*info).unwrap_or_else(|| file.clone());
                (*list.cast::<Vec<(PathBuf, String)>>()).push((file, files::name(&name).into()));
            }
        }
        0
    }
    let mut objects: Vec<(PathBuf, String)> = Vec::new();
    // SAFETY: `add` is called only during this call, while `objects` lives.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut objects).cast()) };
    objects
}

/// # Safety
///
/// `object` must describe an object that stays mapped during the call.
unsafe fn soname(object: &libc::dl_phdr_info) -> Option<PathBuf> {
    let base = object.dlpi_addr as usize;
    // SAFETY: the headers, the dynamic section up to its `DT_NULL` and its strings are all mapped.
    unsafe {
        let segments = slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
        let dynamic = segments.iter().find(|segment| segment.p_type == PT_DYNAMIC)?;
        let mut row = base.wrapping_add(dynamic.p_vaddr as usize) as *const [usize; 2];
        let (mut strings, mut offset): (Option<usize>, Option<usize>) = (None, None);
        loop {
            match *row {
                [DT_NULL, _] => break,
                // glibc has added the base on most processors, and other loaders have not.
                [DT_STRTAB, table] => {
                    strings = Some(if table < base { base.wrapping_add(table) } else { table })
                }
                [DT_SONAME, name] => offset = Some(name),
                _ => {}
            }
            row = row.add(1);
        }
        path((strings? + offset?) as *const c_char)
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) use glibc::rpath;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn rpath() -> Vec<PathBuf> {
    Vec::new()
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use core::ffi::{c_char, c_int, c_uint, c_void};
    use core::mem::MaybeUninit;
    use core::ptr::null_mut;
    use std::path::{Path, PathBuf};
    use std::vec::Vec;
    use std::{env, vec};

    use crate::locate::files::{name, parent};

    const RTLD_DL_LINKMAP: c_int = 2;

    /// `Dl_serinfo`. `count` entries follow it, and then their strings.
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

    /// The rpath or runpath of the object that holds this crate, and then the program's. glibc has
    /// expanded `$ORIGIN` in them, or dropped it in a set-user-ID program.
    pub(crate) fn rpath() -> Vec<PathBuf> {
        let (mut info, mut own) = (MaybeUninit::<libc::Dl_info>::uninit(), null_mut());
        // SAFETY: both places are valid for a write.
        unsafe {
            libc::dladdr1(rpath as *const c_void, info.as_mut_ptr(), &mut own, RTLD_DL_LINKMAP)
        };
        let program: *mut c_void = libloading::os::unix::Library::this().into_raw();
        // glibc does not say where a folder came from, so those of later steps are taken out.
        let variable = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let mut dirs: Vec<PathBuf> = Vec::new();
        for object in
            if own.is_null() || own == program { vec![program] } else { vec![own, program] }
        {
            // SAFETY: glibc's handles are its link maps, and both objects stay loaded.
            let mut searched: Vec<PathBuf> = unsafe { search_path(object) };
            for listed in env::split_paths(&variable) {
                if let Some(index) = searched.iter().rposition(|dir| *dir == listed) {
                    searched.remove(index);
                }
            }
            for dir in searched {
                if !is_default(&dir) && !dirs.contains(&dir) {
                    dirs.push(dir);
                }
            }
        }
        dirs
    }

    fn is_default(dir: &Path) -> bool {
        let above: &Path = if name(dir).ends_with("-linux-gnu") || name(dir).ends_with("-gnueabihf")
        {
            parent(dir)
        } else {
            dir
        };
        matches!(above.to_str(), Some("/lib" | "/lib64" | "/usr/lib" | "/usr/lib64"))
    }

    /// # Safety
    ///
    /// `object` must be the handle of a loaded object.
    unsafe fn search_path(object: *mut c_void) -> Vec<PathBuf> {
        let mut header = SearchPath { size: 0, count: 0, entries: [] };
        let mut dirs: Vec<PathBuf> = Vec::new();
        // SAFETY: as dlinfo(3) prescribes, the first call gives the size, and the second fills a
        // buffer of that size that starts with the first one's answer.
        unsafe {
            if libc::dlinfo(object, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
                return dirs;
            }
            let mut buffer: Vec<SearchPath> =
                vec![header; header.size / size_of::<SearchPath>() + 1];
            if libc::dlinfo(object, libc::RTLD_DI_SERINFO, buffer.as_mut_ptr().cast()) == 0 {
                let entries: *const Entry = buffer.as_ptr().add(1).cast();
                for index in 0..header.count as usize {
                    dirs.push(super::path((*entries.add(index)).name).unwrap_or_default());
                }
            }
        }
        dirs
    }
}
