//! What this process holds, and how far it trusts its variables.

use core::ffi::c_void;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Mutex;
use std::vec::Vec;
use std::{env, format, io};

use super::os;
use crate::catalog::{Entry, Family, LIBRARIES, OPENCL};
use crate::locate::elf::Elf;
use crate::locate::layout::Layout;
use crate::locate::release::Release;
use crate::locate::{self, Environment, Form, Resident, Target, files, names};

pub(super) const TARGET: Target = Target::new(env::consts::OS, env::consts::ARCH);
pub(super) const LAYOUT: Layout = Layout { target: TARGET, form: Form::Shared };

/// A tracer wraps a few functions. What has these too is a whole OpenCL, such as Oclgrind.
const OF_A_WHOLE_OPENCL: [&str; 3] =
    ["clGetPlatformIDs\0", "clRetainSampler\0", "clEnqueueNativeKernel\0"];

/// The files that this crate chose to open, and their CUDA majors.
static SOUGHT: Mutex<Vec<(PathBuf, Option<u32>)>> = Mutex::new(Vec::new());

/// A set-user-ID or set-group-ID program was started by someone whom it must not trust.
fn variable(name: &str) -> Option<OsString> {
    if os::is_privileged() { None } else { env::var_os(name) }
}

pub(super) fn environment(residents: &[Resident]) -> Environment<'_> {
    let mut environment = Environment::new(&variable, TARGET);
    (environment.residents, environment.rpath) = (residents, os::rpath);
    if !os::is_privileged() {
        environment.own_file = own_file;
        environment.program = || env::args_os().next().map(PathBuf::from);
    }
    environment
}

/// The program or plugin that holds this crate.
fn own_file() -> Option<PathBuf> {
    os::file_of(own_file as *mut c_void)
}

pub(super) fn trace(library: &Entry, text: &dyn Fn() -> String) {
    if variable("GPU_COMPUTE_SYS_TRACE").is_some_and(|value| !value.is_empty() && value != "0") {
        let line: String = format!("gpu-compute-sys: {}: {}\n", library.title, text().trim_end());
        // `eprint!` would panic if standard error is closed.
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

pub(super) fn note_sought(file: &Path, cuda_major: Option<u32>) {
    if let Ok(mut sought) = SOUGHT.lock() {
        let note: (PathBuf, Option<u32>) = (file.to_path_buf(), cuda_major);
        if !sought.contains(&note) {
            sought.push(note);
        }
    }
}

/// The copies in the process that matter to a search for `family`, the first loaded first.
pub(super) fn residents(family: Family) -> Vec<Resident> {
    let objects: Vec<(PathBuf, String)> = os::loaded_objects();
    let mut residents: Vec<Resident> = Vec::new();
    for (file, soname) in &objects {
        if locate::was_tried_out(file) {
            continue;
        }
        let file_name: &str = files::name(file);
        for library in &LIBRARIES {
            let matters: bool = (library.family == Family::OpenCl) == (family == Family::OpenCl);
            let version_in = |name| names::version_in(name, library, TARGET.os);
            let Some(version) = version_in(soname).or(version_in(file_name)) else {
                continue;
            };
            // Anyone's module can be called `libcublas.so`.
            if matters && (!version.is_empty() || defines(file, &[library.entry_point])) {
                residents.push(resident(library, file, version));
            }
        }
    }
    if family == Family::OpenCl {
        for (file, _) in &objects {
            if residents.is_empty()
                && defines(file, &OF_A_WHOLE_OPENCL)
                && !locate::was_tried_out(file)
            {
                residents.push(resident(&OPENCL, file, ""));
            }
        }
    }
    residents
}

fn resident(library: &'static Entry, file: &Path, version: &str) -> Resident {
    let sought =
        SOUGHT.lock().ok().and_then(|all| all.iter().find(|it| it.0 == file).map(|it| it.1));
    let cuda_major: Option<u32> = sought
        .flatten()
        .or(Release::in_name(library, version).cuda_major)
        .or_else(|| cuda_major_of(library, file));
    Resident { library, file: file.to_path_buf(), cuda_major, was_sought: sought.is_some() }
}

/// Whether the loaded `file` has these functions itself, and not through a dependency.
fn defines(file: &Path, functions: &[&str]) -> bool {
    let Some(handle) = os::open_if_loaded(file) else { return false };
    functions.iter().all(|function| match locate::address(&handle, function) {
        Some(address) => os::file_of(address).is_none_or(|owner| owner == file),
        None => false,
    })
}

pub(super) fn is_named(library: &Entry, file: &Path) -> bool {
    names::version_in(files::name(file), library, TARGET.os).is_some()
}

/// By its soname, which a renamed file keeps, or else by its name.
pub(super) fn cuda_major_of(library: &Entry, file: &Path) -> Option<u32> {
    if library.family != Family::Toolkit || !file.is_file() {
        return None;
    }
    let in_name = |name: &str| {
        Release::in_name(library, names::version_in(name, library, TARGET.os)?).cuda_major
    };
    let soname: Option<String> = Elf::open(file).ok().flatten().and_then(|elf| elf.soname());
    in_name(&soname.unwrap_or_default()).or_else(|| in_name(files::name(&files::real(file))))
}

/// The function that `LD_PRELOAD` puts before the library's own, as it would in a linked program.
pub(super) fn interposer(library: &Entry, file: &Path, symbol: &str) -> Option<*mut c_void> {
    let preloads: OsString = variable("LD_PRELOAD")?;
    let address: *mut c_void = os::global_address(symbol)?;
    let owner: PathBuf = os::file_of(address)?;
    let is_preloaded = |preload: &str| files::name(Path::new(preload)) == files::name(&owner);
    // Another release has another ABI, and a tracer that is built on this crate would call itself.
    let is_other_release =
        cuda_major_of(library, &owner).is_some_and(|it| Some(it) != cuda_major_of(library, file));
    if !preloads.to_string_lossy().split([' ', ':']).any(is_preloaded)
        || is_other_release
        || own_file().is_some_and(|own| own == owner)
    {
        return None;
    }
    // A tracer finds the real function with `RTLD_NEXT`, which sees only global libraries.
    os::make_global(file);
    Some(address)
}
