//! Lists the objects that are loaded in the process, on ELF systems.

use core::ffi::{c_char, c_int, c_void};
use core::slice;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

use locate::files::{self, Disk};

use super::path;
use crate::loader::process::Object;

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const DT_NULL: usize = 0;
const DT_NEEDED: usize = 1;
const DT_STRTAB: usize = 5;
const DT_SONAME: usize = 14;

#[derive(Default)]
struct Listing {
    objects: Vec<Object>,
    /// The `DT_NEEDED` sonames of the object that contains this crate.
    needed: Vec<String>,
}

pub(crate) fn loaded_objects() -> Vec<Object> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the dynamic loader passes a mapped object's record, and `list` is `listing`
        // below.
        unsafe {
            let (info, listing) = (&*info, &mut *list.cast::<Listing>());
            if let Some(file) = path(info.dlpi_name) {
                let object: Object = Object::named_as_file(file);
                let soname: String = names(info, DT_SONAME).pop().unwrap_or(object.soname);
                listing.objects.push(Object { soname, ..object });
            }
            if holds(info, add as *const () as usize) {
                listing.needed = names(info, DT_NEEDED);
            }
        }
        0
    }
    let mut listing = Listing::default();
    // SAFETY: `add` is called only during this call, while `listing` lives.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut listing).cast()) };
    for object in &mut listing.objects {
        object.is_linked = listing.needed.contains(&object.soname);
    }
    listing.objects
}

/// Returns the absolute path of the object that the dynamic loader calls `name`. A relative name
/// depends on the working directory at load time, so it is looked up in `/proc/self/maps`.
pub(crate) fn absolute(name: PathBuf) -> PathBuf {
    let maps =
        name.is_relative().then(|| Disk::default().read("/proc/self/maps".as_ref())).flatten();
    // A line has a range of addresses, four more columns without a slash, and the file.
    let file_in = |line: &[u8]| {
        let start = core::str::from_utf8(line.split(|byte| *byte == b'-').next()?).ok()?;
        let address = usize::from_str_radix(start, 16).ok()? as *mut c_void;
        let file = OsStr::from_bytes(&line[line.iter().position(|byte| *byte == b'/')?..]);
        (super::file_of(address)? == name).then(|| file.into())
    };
    maps.unwrap_or_default().split(|byte| *byte == b'\n').find_map(file_in).unwrap_or(name)
}

/// # Safety
///
/// `object` must describe an object that stays mapped during the call.
unsafe fn holds(object: &libc::dl_phdr_info, address: usize) -> bool {
    // SAFETY: the caller's promise, which covers the headers.
    let segments = unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    segments.iter().filter(|segment| segment.p_type == PT_LOAD).any(|segment| {
        let start: usize = (object.dlpi_addr as usize).wrapping_add(segment.p_vaddr as usize);
        address.wrapping_sub(start) < segment.p_memsz as usize
    })
}

/// Returns the file names in the object's dynamic section entries of type `tag`.
///
/// # Safety
///
/// `object` must describe an object that stays mapped during the call.
unsafe fn names(object: &libc::dl_phdr_info, tag: usize) -> Vec<String> {
    let base = object.dlpi_addr as usize;
    // SAFETY: the headers, the dynamic section up to its `DT_NULL` and its strings are all mapped.
    unsafe {
        let segments = slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
        let Some(dynamic) = segments.iter().find(|segment| segment.p_type == PT_DYNAMIC) else {
            return Vec::new();
        };
        let first = base.wrapping_add(dynamic.p_vaddr as usize) as *const [usize; 2];
        let rows = (0..).map(|index| *first.add(index)).take_while(|row| row[0] != DT_NULL);
        let Some([_, table]) = rows.clone().find(|row| row[0] == DT_STRTAB) else {
            return Vec::new();
        };
        // On most architectures glibc has already added the base. Other dynamic loaders have not.
        let strings: usize = if holds(object, table) { table } else { base.wrapping_add(table) };
        let name = |[_, offset]: [usize; 2]| path((strings + offset) as *const c_char);
        rows.filter(|row| row[0] == tag)
            .filter_map(name)
            .map(|it: PathBuf| files::name(&it).into())
            .collect()
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) use glibc::loader_path;

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn loader_path() -> Vec<PathBuf> {
    Vec::new()
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use core::ffi::{c_char, c_int, c_uint, c_void};
    use core::mem::MaybeUninit;
    use core::ptr::null_mut;
    use std::path::{Path, PathBuf};
    use std::vec;
    use std::vec::Vec;

    use locate::files::{name, parent};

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

    /// Returns the directories of the rpath, `LD_LIBRARY_PATH` and the runpath in glibc's order:
    /// first for the object that contains this crate, then for the executable. glibc expands
    /// `$ORIGIN`, or drops the entry if that is not safe.
    pub(crate) fn loader_path() -> Vec<PathBuf> {
        let (mut info, mut own) = (MaybeUninit::<libc::Dl_info>::uninit(), null_mut());
        // SAFETY: both output pointers are valid for a write.
        unsafe {
            libc::dladdr1(
                loader_path as *const c_void,
                info.as_mut_ptr(),
                &mut own,
                RTLD_DL_LINKMAP,
            )
        };
        // SAFETY: with a null name, `dlopen` loads nothing.
        let program = unsafe { libc::dlopen(null_mut(), libc::RTLD_LAZY) };
        let mut dirs: Vec<PathBuf> = Vec::new();
        let plugin = Some(own).filter(|own| !own.is_null() && *own != program);
        for object in plugin.into_iter().chain([program]) {
            // SAFETY: glibc's handles are its link maps, and both objects stay loaded.
            dirs.append(&mut unsafe { search_path(object) });
            // Drop the default directories that end the list: they are searched after the cache.
            while dirs.last().is_some_and(|dir| is_default(dir)) {
                dirs.pop();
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
        // SAFETY: as dlinfo(3) prescribes, the first call returns the size, and the second fills a
        // buffer of that size that starts with the header from the first call.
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
