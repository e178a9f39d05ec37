//! The order of the search. The manual's table is held to this list by a test.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::files::{self, children, name, parent};
use super::places::Places;
use super::target::{OPENCL_FRAMEWORK, Os};
use super::{names, python, system};
use crate::catalog::CUDART;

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
    /// The user's word, which may name a release that is not supported.
    Forced,
    /// The user's word.
    Named,
    /// The user's word to the system loader.
    LoaderPath,
    Guess,
    GuessNewestFirst,
}

impl Step {
    pub fn is_users_word(&self) -> bool {
        matches!(self.kind, Kind::Forced | Kind::Named | Kind::LoaderPath)
    }
}

const fn step(number: u8, kind: Kind, add_places: fn(&mut Places), title: &'static str) -> Step {
    Step { number, title, kind, has_driver: false, add_places }
}

const fn with_driver(step: Step) -> Step {
    Step { has_driver: true, ..step }
}

pub static STEPS: [Step; 12] = [
    step(
        0,
        Kind::Forced,
        beside_residents,
        "A copy that is already in the process, and its install",
    ),
    step(1, Kind::Forced, folder_variables, "`*_LIB_DIR` and `*_INCLUDE_DIR`"),
    step(2, Kind::Named, root_variables, "`CUDA_PATH`, `CUDA_HOME`, `CUDA_ROOT`"),
    step(3, Kind::Guess, python::active, "`VIRTUAL_ENV`, `CONDA_PREFIX`"),
    step(
        3,
        Kind::Guess,
        python::hosting,
        "The `site-packages` or the Python that holds this crate",
    ),
    with_driver(step(4, Kind::LoaderPath, rpath, "The rpath or runpath of the program or plugin")),
    with_driver(step(4, Kind::LoaderPath, loader_variable, "The system loader's path variable")),
    step(
        5,
        Kind::Guess,
        modules,
        "`NVHPC_ROOT`, `CUDATOOLKIT_HOME`, `LIBRARY_PATH`, `nvcc` on `PATH`",
    ),
    step(6, Kind::Guess, default_toolkit, "`/usr/local/cuda`"),
    step(6, Kind::GuessNewestFirst, usual_places, "The usual places, newest first"),
    with_driver(step(6, Kind::Guess, system_loader, "The system loader's cache and folders")),
    step(7, Kind::Guess, python::user_and_system, "Python's user and system `site-packages`"),
];

fn beside_residents(places: &mut Places) {
    for resident in places.environment.residents {
        if resident.library.family == places.wanted[0].family && !resident.was_sought {
            places.add_dir(parent(&resident.file), "in the process");
        }
    }
}

fn folder_variables(places: &mut Places) {
    let mut previous: &str = "";
    for index in 0..places.wanted.len() {
        let variable: &str = names::variable(places.wanted[index], places.layout.form);
        // cuBLAS and cuBLASLt share theirs.
        if variable != previous {
            if let Some(dir) = places.folder(variable) {
                places.add_dir(&dir, variable);
            }
        }
        previous = variable;
    }
}

fn root_variables(places: &mut Places) {
    for variable in &ROOT_VARIABLES {
        if let Some(root) = places.folder(variable) {
            places.add_root(&root, variable);
        }
    }
}

fn rpath(places: &mut Places) {
    for dir in &(places.environment.rpath)() {
        places.add_dir(dir, "the rpath");
    }
}

fn loader_variable(places: &mut Places) {
    add_listed(places, places.layout.target.loader_variable());
}

/// What `module load` sets on a cluster.
fn modules(places: &mut Places) {
    if let Some(release) = places.folder("NVHPC_ROOT") {
        add_hpc_release(places, &release, "NVHPC_ROOT");
    }
    if let Some(root) = places.folder("CUDATOOLKIT_HOME") {
        places.add_root(&root, "CUDATOOLKIT_HOME");
    }
    add_listed(places, "LIBRARY_PATH");
    if let Some(nvcc) = system::on_path(places.environment, "nvcc") {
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
    for dir in &["usr/local", "opt"] {
        add_roots(places, &children(&system.join(dir), "cuda", toolkit_names), USUAL_PLACE);
    }
    for release in children(&system.join(places.layout.target.hpc_sdk), "", Vec::new).iter().rev() {
        add_hpc_release(places, release, USUAL_PLACE);
    }
    for root in &["usr/lib/cuda", "usr/local", "usr"] {
        places.add_root(&system.join(root), USUAL_PLACE);
    }
    for dir in &system::configured_dirs(&system) {
        places.add_dir(dir, "ld.so.conf");
    }
}

fn system_loader(places: &mut Places) {
    if let Some(system) = places.environment.sysroot() {
        for file in &system::cached(&system, &places.wanted).unwrap_or_default() {
            places.add_dir(parent(file), SYSTEM_LOADER);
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
        Os::Apple => places.add(parent(Path::new(OPENCL_FRAMEWORK)), SYSTEM_LOADER, false),
        Os::Elf => {}
    }
}

fn add_listed(places: &mut Places, variable: &'static str) {
    for dir in &places.environment.folders(variable) {
        places.add_dir(dir, variable);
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
    for (major, _) in CUDART.files.releases {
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
            // The driver's own copy and its own variable count, though no install lies around them.
            let driver = mark(step.has_driver || step.kind == Kind::Forced);
            let word = mark(step.is_users_word());
            table += &format!("| {} | {} | {word} | {driver} |\n", step.number, step.title);
        }
        table += "\n";
        assert!(include_str!("../../docs/linking.md").contains(&table), "it should have:\n{table}");
    }
}
