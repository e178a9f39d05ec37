//! The dynamic loader on Windows.

use core::ffi::c_void;
use core::ptr::null_mut;
use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::vec;
use std::vec::Vec;

use libloading::os::windows::Library;
use locate::files;
use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleExW,
};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::process::{self, Object};

pub(super) fn open_if_loaded(file: &Path) -> Option<libloading::Library> {
    Library::open_already_loaded(file).ok().map(Into::into)
}

pub(super) fn loaded_objects() -> Vec<Object> {
    let (mut modules, mut needed): (Vec<HMODULE>, u32) = (vec![null_mut(); 4096], 0);
    let size = size_of_val(modules.as_slice()) as u32;
    // SAFETY: the buffer holds `size` bytes.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), size, &mut needed) };
    modules.truncate(needed as usize / size_of::<HMODULE>());
    modules.into_iter().map(module_file).map(Object::named_as_file).collect()
}

/// Returns the loaded object that `address` lies in.
pub(super) fn file_of(address: *mut c_void) -> Option<PathBuf> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let mut module: HMODULE = null_mut();
    // SAFETY: with these flags the address is only compared, and `module` is valid for a write.
    let is_found = unsafe { GetModuleHandleExW(flags, address.cast(), &mut module) } != 0;
    is_found.then(|| module_file(module))
}

fn module_file(module: HMODULE) -> PathBuf {
    let mut name: Vec<u16> = vec![0; 32768];
    // SAFETY: the buffer holds the stated number of characters.
    let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
    OsString::from_wide(&name[..length as usize]).into()
}

/// Windows has no rpath, but looks beside the plugin and beside the program.
pub(super) fn loader_path() -> Vec<PathBuf> {
    let objects = [file_of(loader_path as *mut c_void), std::env::current_exe().ok()];
    let mut dirs: Vec<PathBuf> =
        objects.iter().flatten().map(|file| files::parent(file).into()).collect();
    dirs.dedup();
    dirs
}

/// The path of a module is always absolute.
pub(super) fn absolute(file: PathBuf) -> PathBuf {
    file
}

/// Returns a reason if another user could have put `file` there.
pub(super) fn ownership_problem(file: &Path, _owners: &[u32]) -> Option<&'static str> {
    let mut roots = ["USERPROFILE", "ProgramFiles"].into_iter().filter_map(process::variable);
    let is_safe = roots
        .any(|root| !root.is_empty() && files::real(file).starts_with(files::real(root.as_ref())));
    (!is_safe).then_some("the build found it outside the user's profile and Program Files")
}

/// Windows has no set-user-ID programs.
pub(super) fn is_privileged() -> bool {
    false
}

/// Each import names its DLL, so no other library can interpose a function.
pub(super) fn global_address(_symbol: &str) -> Option<*mut c_void> {
    None
}

pub(super) fn make_global(_file: &Path) {}
