//! Finds the CUDA runtime that the program was linked with, whichever crate requested it.
//!
//! Each copy of the runtime has its own last error and its own registered kernels, so Rust must call
//! the copy that the program's C and CUDA C++ call. The build script cannot know which that is, and
//! `dlsym` cannot see a static one. So the linker fills a table with the address of each function,
//! or with null if the program has no such function.

#[cfg_attr(unix, path = "linked_runtime/elf.rs")]
#[cfg_attr(windows, path = "linked_runtime/coff.rs")]
mod format;

use core::ffi::{c_int, c_void};

use locate::catalog::{CUDA_MAJORS, CUDART, Version};

#[cfg(feature = "std")]
pub(crate) use format::is_static;

/// Expands to the table's symbols in order, separated by commas.
macro_rules! symbols {
    () => {
        include_str!(concat!(env!("OUT_DIR"), "/runtime_table.txt"))
    };
}
use symbols;

/// A function that every release has. The object that defines it is taken to be the linked runtime.
const ANCHOR: &str = "cudaRuntimeGetVersion";

unsafe extern "C" {
    /// Defined in assembly by the `format` module.
    static gpu_compute_sys_runtime_table: [*mut c_void; 0];
}

/// Returns the table's address for `symbol`, which may belong to another copy of the runtime.
fn entry(symbol: &str) -> Option<*mut c_void> {
    let index: usize = symbols!().split_terminator(',').position(|it| it == symbol)?;
    // SAFETY: the table has an address for each symbol, and is constant once the program runs.
    let address =
        unsafe { *(&raw const gpu_compute_sys_runtime_table).cast::<*mut c_void>().add(index) };
    (!address.is_null()).then_some(address)
}

pub(crate) fn address_of(symbol: &str) -> Option<*mut c_void> {
    entry(symbol).filter(|address| format::is_in_linked_runtime(*address))
}

/// Whether `build/runtime_table.rs` had to leave the table empty.
#[cfg(feature = "std")]
pub(crate) fn is_table_empty() -> bool {
    symbols!().is_empty()
}

/// Returns the oldest release that has all of the linked runtime's version symbols, or `None` if
/// the runtime is older than CUDA 11.8.
pub(crate) fn oldest_possible_version() -> Option<Version> {
    let mut versions = CUDART.files.version_symbols.iter();
    versions.find(|(_, symbol)| address_of(symbol).is_some()).map(|(version, _)| *version)
}

pub(crate) fn major_version() -> u32 {
    let [newest, .., oldest] = CUDA_MAJORS;
    match oldest_possible_version() {
        // Query the version only in this case: a later major version has the same symbols but may
        // have a different ABI. On CUDA 11 the query would call `cuInit`.
        Some([major, ..]) if major == newest => major.max(reported_version() as u32 / 1000),
        Some([major, ..]) => major,
        None => oldest,
    }
}

/// Returns the version that the runtime reports, or 0 if it fails, as on Windows without a driver.
fn reported_version() -> c_int {
    type GetVersion = unsafe extern "C" fn(*mut c_int) -> c_int;
    let mut version: c_int = 0;
    // SAFETY: this is the function's signature, and it writes only `version`.
    unsafe {
        // This call also makes the linker keep the runtime. With `std`, the `loader` module has
        // such a call already, and a call from here could re-enter that module.
        if cfg!(not(feature = "std")) {
            let _ = crate::cudart::cudaRuntimeGetVersion(&mut version);
        } else if let Some(address) = entry(ANCHOR) {
            core::mem::transmute::<*mut c_void, GetVersion>(address)(&mut version);
        }
    }
    version
}

/// Looks up the functions that differ between releases. Replaces the `loader` module without `std`.
#[cfg(not(feature = "std"))]
pub(crate) struct Loader;

#[cfg(not(feature = "std"))]
impl Loader {
    pub(crate) fn find(&self, name: &str) -> Result<*mut c_void, crate::missing::Missing> {
        let routes = locate::routes::Routes(include_str!("generated/cudart.routes"));
        let mut symbols = routes.symbols(name, Some(major_version()));
        symbols.find_map(address_of).ok_or(crate::missing::Missing::Function)
    }
}
