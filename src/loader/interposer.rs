//! Honours `LD_PRELOAD` for a library that is opened, as the dynamic loader does for a linked one.

use core::ffi::c_void;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::vec::Vec;

use locate::catalog::Entry;
use locate::files::{self, Target, names};

use super::os;
use super::process::{self, Object};

/// Returns the function that is preloaded in place of `symbol` of the library in `file`.
pub(super) fn interposer(library: &Entry, file: &Path, symbol: &str) -> Option<*mut c_void> {
    let preloads: OsString = process::variable("LD_PRELOAD")?;
    let address: *mut c_void = os::global_address(symbol)?;
    let owner: PathBuf = os::file_of(address)?;
    let is_preloaded = |preload: &str| files::name(Path::new(preload)) == files::name(&owner);
    let objects: Vec<Object> = os::loaded_objects();
    let major_of = |file: &Path| {
        let object: &Object = objects.iter().find(|it| files::is_same(&it.file, file))?;
        names::major_in(&object.soname, library, Target::HOST.os)
    };
    // Another release has another ABI, and a tracer that is built on this crate would call itself.
    if !preloads.to_string_lossy().split([' ', ':']).any(is_preloaded)
        || files::is_same(&owner, file)
        || major_of(&owner).is_some_and(|major| Some(major) != major_of(file))
        || process::own_file().is_some_and(|own| own == owner)
    {
        return None;
    }
    // A tracer finds the real function with `RTLD_NEXT`, which sees only global libraries.
    os::make_global(file);
    Some(address)
}
