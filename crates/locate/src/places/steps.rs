//! The order of the search. The manual's table is held to this list by a test.

use std::path::{Path, PathBuf};

use super::{Places, python};
use crate::catalog::CUDA_MAJORS;
use crate::files::{self, children, name, parent};
use crate::layout::Install;
use crate::target::{OPENCL_FRAMEWORK, Os};
use crate::{names, open, system_loader};

/// The variables that name a CUDA toolkit, strongest first.
pub const ROOT_VARIABLES: [&str; 3] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"];

const USUAL_PLACE: &str = "a usual place";
const SYSTEM_LOADER: &str = "the system loader";

pub struct Step {
    pub number: u8,
    pub title: &'static str,
    pub kind: Kind,
    /// Whether the driver is sought here too.
    pub has_driver: bool,
    pub(super) add_places: fn(&mut Places),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Named by the user, who may also name a stub or an unknown major version this way.
    Forced,
    /// Named by the user as a toolkit.
    Toolkit,
    /// Named by the user to the system loader.
    LoaderPath,
    Guess,
    GuessNewestFirst,
}

impl Step {
    pub fn is_named_by_user(&self) -> bool {
        matches!(self.kind, Kind::Forced | Kind::Toolkit | Kind::LoaderPath)
    }
}

const fn step(number: u8, kind: Kind, add_places: fn(&mut Places), title: &'static str) -> Step {
    Step { number, title, kind, has_driver: false, add_places }
}

const fn with_driver(step: Step) -> Step {
    Step { has_driver: true, ..step }
}

#[rustfmt::skip]
pub static STEPS: [Step; 11] = [
    with_driver(step(0, Kind::Forced, beside_loaded, "A copy that is already loaded, and its install")),
    with_driver(step(1, Kind::Forced, folder_variables, "`*_LIB_DIR` and `*_INCLUDE_DIR`")),
    step(2, Kind::Toolkit, root_variables, "`CUDA_PATH`, `CUDA_HOME`, `CUDA_ROOT`"),
    step(3, Kind::Guess, python::active, "`VIRTUAL_ENV`, `CONDA_PREFIX`"),
    step(3, Kind::Guess, python::hosting, "The `site-packages` or the Python that holds this crate"),
    with_driver(step(4, Kind::LoaderPath, loader_path, "The rpath, the system loader's path variable, the runpath")),
    step(5, Kind::Guess, modules, "`NVHPC_ROOT`, `CUDATOOLKIT_HOME`, `LIBRARY_PATH`, `nvcc` on `PATH`"),
    step(6, Kind::Guess, default_toolkit, "`/usr/local/cuda`"),
    step(6, Kind::GuessNewestFirst, usual_places, "The usual places, newest first"),
    with_driver(step(6, Kind::Guess, system_folders, "The system loader's cache and folders")),
    step(7, Kind::Guess, python::user_and_system, "Python's user and system `site-packages`"),
];

/// Where an earlier search led says nothing of what the user wants.
fn beside_loaded(places: &mut Places) {
    for loaded in &places.environment.process.loaded {
        if loaded.library.family == places.family() && !open::was_chosen(loaded) {
            if let Some(dir) = system_loader::resolve(places.environment, parent(&loaded.file)) {
                places.add_dir(&dir, "beside a loaded library");
            }
        }
    }
}

fn folder_variables(places: &mut Places) {
    let mut variables: Vec<&str> =
        places.wanted.iter().map(|library| names::variable(library, places.layout.form)).collect();
    // cuBLAS and cuBLASLt share theirs.
    variables.dedup();
    for variable in variables {
        if let Some(dir) = places.folder(variable) {
            places.add_dir(&dir, variable);
        }
    }
}

fn root_variables(places: &mut Places) {
    for variable in &ROOT_VARIABLES {
        if let Some(root) = places.folder(variable) {
            places.add_root(&root, variable);
        }
    }
}

fn loader_path(places: &mut Places) {
    let variable: &str = places.layout.target.loader_variable();
    let resolve = |entry: &PathBuf| system_loader::resolve(places.environment, entry);
    let listed: Vec<PathBuf> =
        places.environment.list(variable).iter().filter_map(resolve).collect();
    for entry in &system_loader::path(places.environment) {
        let Some(dir) = system_loader::resolve(places.environment, entry) else { continue };
        let origin: &str = if listed.contains(&dir) { variable } else { "the rpath" };
        if entry.is_absolute() {
            places.add_dir(&dir, origin);
        } else {
            // The current directory is no install, so no more of it is searched than the loader does.
            places.add(&dir, origin, Install::alone(&dir));
        }
    }
}

/// What `module load` sets on a cluster.
fn modules(places: &mut Places) {
    if let Some(release) = places.folder("NVHPC_ROOT") {
        add_hpc_release(places, &release, "NVHPC_ROOT");
    }
    if let Some(root) = places.folder("CUDATOOLKIT_HOME") {
        places.add_root(&root, "CUDATOOLKIT_HOME");
    }
    for dir in &places.environment.list("LIBRARY_PATH") {
        places.add_dir(dir, "LIBRARY_PATH");
    }
    if let Some(nvcc) = places.environment.on_path("nvcc") {
        // A link among its folders stays, so that a build notices when that is repointed.
        let nvcc: PathBuf = if nvcc.is_symlink() { files::real(&nvcc) } else { nvcc };
        match parent(parent(&nvcc)) {
            root if name(root) == "compilers" => add_hpc_release(places, parent(root), "PATH"),
            root => places.add_root(root, "PATH"),
        }
    }
}

fn default_toolkit(places: &mut Places) {
    if let Some(system) = places.environment.sysroot() {
        places.add_root(&system.join("usr/local/cuda"), USUAL_PLACE);
    }
}

fn usual_places(places: &mut Places) {
    if places.layout.target.os == Os::Windows {
        if let Some(programs) = places.folder("ProgramFiles") {
            let toolkits: PathBuf = programs.join("NVIDIA GPU Computing Toolkit/CUDA");
            add_roots(places, &children(&toolkits, "v", Vec::new), USUAL_PLACE);
        }
    }
    let Some(system) = places.environment.sysroot() else { return };
    let default: PathBuf = files::followed(&system.join("usr/local/cuda"));
    for dir in &["usr/local", "opt"] {
        let mut roots: Vec<PathBuf> = children(&system.join(dir), "cuda", toolkit_names);
        // The step before had it, and the installer gives each toolkit several names.
        roots.retain(|root| files::followed(root) != default);
        add_roots(places, &roots, USUAL_PLACE);
    }
    for release in children(&system.join(places.layout.target.hpc_sdk), "", Vec::new).iter().rev() {
        add_hpc_release(places, release, USUAL_PLACE);
    }
    for root in &["usr/lib/cuda", "usr/local", "usr"] {
        places.add_root(&system.join(root), USUAL_PLACE);
    }
    for dir in &system_loader::configured_dirs(&system) {
        places.add_dir(dir, "ld.so.conf");
    }
}

fn system_folders(places: &mut Places) {
    if let Some(system) = places.environment.sysroot() {
        for dir in &system_loader::cached_dirs(&system, places.wanted).unwrap_or_default() {
            places.add_dir(dir, SYSTEM_LOADER);
        }
        // WSL and NixOS keep drivers in folders of their own.
        for dirs in
            [places.layout.target.loader_dirs, &["usr/lib/wsl/lib", "run/opengl-driver/lib"]]
        {
            for dir in dirs {
                places.add_dir(&system.join(dir), SYSTEM_LOADER);
            }
        }
    }
    match places.layout.target.os {
        Os::Windows => {
            if let Some(windows) = places.folder("SystemRoot") {
                places.add_dir(&windows.join("System32"), SYSTEM_LOADER);
            }
        }
        Os::Apple => {
            let framework: &Path = parent(Path::new(OPENCL_FRAMEWORK));
            places.add(framework, SYSTEM_LOADER, Install::alone(framework));
        }
        Os::Elf => {}
    }
}

fn add_roots(places: &mut Places, roots: &[PathBuf], origin: &'static str) {
    for root in roots {
        places.add_root(root, origin);
    }
}

/// A release of the HPC SDK has several toolkits, and links to its default one.
fn add_hpc_release(places: &mut Places, release: &Path, origin: &'static str) {
    places.add_root(&release.join("cuda"), origin);
    for toolkit in children(&release.join("cuda"), "1", Vec::new).iter().rev() {
        places.add_root(toolkit, origin);
    }
}

/// The folders that NVIDIA's installers make.
fn toolkit_names() -> Vec<String> {
    let mut names: Vec<String> = vec![String::from("cuda")];
    for major in CUDA_MAJORS {
        for minor in 0..=12 {
            names.push(format!("cuda-{major}.{minor}"));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_these_steps() {
        let mark = |is_so: bool| if is_so { "yes" } else { "no" };
        let mut table = String::from("|---|---|---|---|\n");
        for step in &STEPS {
            let (named, driver) = (mark(step.is_named_by_user()), mark(step.has_driver));
            table += &format!("| {} | {} | {named} | {driver} |\n", step.number, step.title);
        }
        table += "\n";
        let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/linking.md");
        assert!(files::read_text(&manual).unwrap().contains(&table), "it should have:\n{table}");
    }
}
