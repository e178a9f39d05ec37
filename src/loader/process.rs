//! Describes this process to the search: its loaded libraries and its environment variables.

use core::ffi::c_void;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{env, format, io};

use locate::catalog::{Entry, LIBRARIES, OPENCL, Provider};
use locate::files::{self, Target, names};
use locate::locations::{Environment, Loaded, Process};
use locate::search;

use super::{built, os};

/// A tracer wraps only a few functions. An object that has all of these is a whole implementation of
/// OpenCL, such as Oclgrind.
const FULL_OPENCL_FUNCTIONS: [&str; 3] =
    ["clGetPlatformIDs", "clRetainSampler", "clEnqueueNativeKernel"];

/// A program or a shared library in this process.
pub(super) struct Object {
    /// The dynamic loader's name for it, which may be a relative path.
    pub(super) file: PathBuf,
    pub(super) soname: String,
    /// Whether the object that holds this crate is linked to it. Only ELF records that.
    pub(super) is_linked: bool,
}

impl Object {
    pub(super) fn named_as_file(file: PathBuf) -> Object {
        Object { soname: files::name(&file).into(), file, is_linked: false }
    }
}

/// Reads a variable, unless the program is privileged and so must not trust who started it.
pub(super) fn variable(name: &str) -> Option<OsString> {
    if os::is_privileged() { None } else { env::var_os(name) }
}

pub(super) fn environment(library: &Entry) -> Environment<'static> {
    let objects = os::loaded_objects();
    let mut process = Process {
        loaded: loaded(&objects, library.provider),
        build_files: built::BUILT.files,
        ownership_problem: Some(built::ownership_problem),
        loader_path: os::loader_path(),
        is_privileged: os::is_privileged(),
        ..Process::default()
    };
    if !process.is_privileged {
        process.current_dir = env::current_dir().ok();
        process.own_file = own_file().map(os::absolute);
        process.program = env::args_os().next().map(PathBuf::from);
    }
    let behind_shim = objects.into_iter().filter(|it| is_behind_shim(library, &it.soname));
    process.loaded_sub_libraries = behind_shim.map(|it| os::absolute(it.file)).collect();
    Environment {
        libraries: built::BUILT.opened.into(),
        ..Environment::of_host(&variable, process)
    }
}

/// Returns the file of the program or plugin that contains this crate.
pub(super) fn own_file() -> Option<PathBuf> {
    os::file_of(own_file as *mut c_void)
}

/// Returns [`own_file`] as an absolute path. The dynamic loader names a program by its `argv[0]`.
pub(super) fn containing_file() -> PathBuf {
    let own: Option<PathBuf> = own_file();
    match os::loaded_objects().into_iter().find(|it| Some(&it.file) == own.as_ref()) {
        Some(plugin) => os::absolute(plugin.file),
        None => env::current_exe().unwrap_or_default(),
    }
}

/// Prints `lines` to standard error if `GPU_COMPUTE_SYS_TRACE` is set.
pub(super) fn trace(library: &Entry, lines: &dyn Fn() -> Vec<String>) {
    if search::trace::is_on(&variable) {
        let text = format!("gpu-compute-sys: {}: {}\n", library.title, lines().join("\n  "));
        // `eprint!` would panic if standard error is closed.
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// Returns the copy that this crate's object is linked to, or else the one that was loaded first.
#[cfg(any_call_asks_the_loader)]
pub(super) fn linked_copy(library: &Entry) -> Option<Object> {
    let copies = os::loaded_objects().into_iter().filter(|object| is_copy_of(library, object));
    copies.min_by_key(|copy| !is_linked(library, copy))
}

/// Returns the loaded copies that matter to a search for `provider`, in the order of loading.
fn loaded(objects: &[Object], provider: Provider) -> Vec<Loaded> {
    let mut loaded = Vec::new();
    for object in objects {
        for library in LIBRARIES {
            let matters = (library.provider == Provider::OpenCl) == (provider == Provider::OpenCl);
            if matters && is_copy_of(library, object) {
                loaded.push(as_copy_of(library, object));
            }
        }
    }
    if provider == Provider::OpenCl && loaded.is_empty() {
        let whole = objects.iter().find(|object| defines(&object.file, &FULL_OPENCL_FUNCTIONS));
        loaded.extend(whole.map(|object| as_copy_of(&OPENCL, object)));
    }
    loaded
}

fn is_copy_of(library: &Entry, Object { file, soname, .. }: &Object) -> bool {
    let version_in = |name| names::version_in(name, library, Target::HOST.os);
    match version_in(soname).or_else(|| version_in(files::name(file))) {
        // Anyone's module can be called `libcublas.so`.
        Some("") => defines(file, &[library.entry_point]),
        version => version.is_some(),
    }
}

fn is_linked(library: &Entry, object: &Object) -> bool {
    let is_as_built =
        || built::linked(library).is_some_and(|it| it.soname.eq_ignore_ascii_case(&object.soname));
    object.is_linked || cfg!(windows) && is_as_built()
}

fn as_copy_of(library: &'static Entry, object: &Object) -> Loaded {
    let (file, soname) = (os::absolute(object.file.clone()), object.soname.clone());
    Loaded { library, file, soname, is_linked: is_linked(library, object) }
}

/// Whether the loaded `file` has these functions itself, and not through a dependency.
fn defines(file: &Path, functions: &[&str]) -> bool {
    let Some(handle) = os::open_if_loaded(file) else { return false };
    functions.iter().all(|function| match search::address(&handle, function) {
        Some(address) => os::file_of(address).is_none_or(|owner| owner == file),
        None => false,
    })
}

pub(super) fn is_named(library: &Entry, file: &Path) -> bool {
    names::version_in(files::name(file), library, Target::HOST.os).is_some()
}

/// Whether `library` is a shim, and `name` that of one of its sub-libraries.
pub(super) fn is_behind_shim(library: &Entry, name: &str) -> bool {
    library.is_a_shim() && library.sub_libraries().any(|it| names::around(name, it.stem).is_some())
}
