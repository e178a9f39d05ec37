//! The steps that find NVIDIA's wheels, and conda's packages.

use std::env;
use std::path::{Path, PathBuf};

use super::Places;
use crate::files::{self, children, name, parent};
use crate::target::Os;

/// Debian's Python has the second.
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];

pub fn active(places: &mut Places) {
    for variable in &["VIRTUAL_ENV", "CONDA_PREFIX"] {
        if let Some(prefix) = places.folder(variable) {
            add_environment(places, &prefix, variable);
        }
    }
}

/// A Python extension belongs to its environment, whether or not that was activated.
pub fn hosting(places: &mut Places) {
    if let Some(file) = &places.environment.process.own_file {
        if let Some(packages) = file.ancestors().find(|dir| PACKAGE_FOLDERS.contains(&name(dir))) {
            places.add_root(&packages.join("nvidia"), "around this extension");
        }
    }
    let Some(python) = running_python(places) else { return };
    let prefix: &Path = prefix_of(&python);
    if prefix.join("pyvenv.cfg").exists() || prefix.join("conda-meta").exists() {
        return add_environment(places, prefix, "the running Python");
    }
    add_users(places);
    match prefix.to_str() {
        // A distribution's Python keeps what pip installs under `/usr/local`.
        Some("/" | "/usr") => add_systems(places),
        _ => add_wheels(places, prefix, "the running Python"),
    }
}

pub fn user_and_system(places: &mut Places) {
    add_users(places);
    add_systems(places);
    let command: &str = if places.layout.target.os == Os::Windows { "python" } else { "python3" };
    if let Some(python) = places.environment.on_path(command) {
        add_wheels(places, prefix_of(&python), "PATH");
    }
}

fn add_users(places: &mut Places) {
    if let Some(base) = places.folder("PYTHONUSERBASE") {
        add_wheels(places, &base, "PYTHONUSERBASE");
    }
    if places.layout.target.os != Os::Windows {
        if let Some(home) = places.folder("HOME") {
            add_wheels(places, &home.join(".local"), "HOME");
        }
    } else if let Some(data) = places.folder("APPDATA") {
        for python in children(&data.join("Python"), "Python3", Vec::new).iter().rev() {
            places.add_root(&python.join("site-packages/nvidia"), "APPDATA");
        }
    }
}

fn add_systems(places: &mut Places) {
    if let Some(system) = places.environment.sysroot() {
        for prefix in &["usr/local", "usr"] {
            add_wheels(places, &system.join(prefix), "the system's Python");
        }
    }
}

/// The program, if it is Python. Its links are not followed: they lead out of its environment.
fn running_python(places: &Places) -> Option<PathBuf> {
    let program: PathBuf = places.environment.process.program.clone()?;
    if !name(&program).starts_with("python") {
        return None;
    }
    if program.is_absolute() {
        return Some(program);
    }
    let python: PathBuf = match program == Path::new(name(&program)) {
        true => places.environment.on_path(name(&program))?,
        false => std::path::absolute(&program).ok()?,
    };
    // The current directory and `PATH` may have changed since the program started.
    files::is_same(&python, &env::current_exe().ok()?).then_some(python)
}

fn prefix_of(python: &Path) -> &Path {
    let dir: &Path = parent(python);
    if matches!(name(dir), "bin" | "Scripts") { parent(dir) } else { dir }
}

fn add_environment(places: &mut Places, prefix: &Path, origin: &'static str) {
    add_wheels(places, prefix, origin);
    match places.layout.target.os {
        Os::Windows => places.add_root(&prefix.join("Library"), origin),
        _ => places.add_root(prefix, origin),
    }
}

fn add_wheels(places: &mut Places, prefix: &Path, origin: &'static str) {
    if places.layout.target.os == Os::Windows {
        return places.add_root(&prefix.join("Lib/site-packages/nvidia"), origin);
    }
    for lib in &["lib", "lib64"] {
        let lib: PathBuf = prefix.join(lib);
        // A virtual environment's `lib64` is a link to its `lib`.
        if name(&lib) == "lib64" && lib.is_symlink() {
            continue;
        }
        // Its `lib` holds just one folder, and the system's may hold thousands of files.
        let pythons: Vec<PathBuf> = match origin {
            "VIRTUAL_ENV" => children(&lib, "python", python_names),
            _ => files::existing(&lib, python_names),
        };
        for python in pythons.iter().rev() {
            for packages in &PACKAGE_FOLDERS {
                places.add_root(&python.join(packages).join("nvidia"), origin);
            }
        }
    }
}

/// Oldest first.
fn python_names() -> Vec<String> {
    let mut names: Vec<String> = vec![String::from("python3")];
    for minor in 6..21 {
        if minor >= 13 {
            names.push(format!("python3.{minor}t"));
        }
        names.push(format!("python3.{minor}"));
    }
    names
}
