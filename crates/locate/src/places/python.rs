//! The places of NVIDIA's wheels, and of conda's packages.

use std::env;
use std::path::{Path, PathBuf};

use super::list::Origin::{self, Variable};
use super::list::Places;
use crate::files::{self, Os, name, parent};

/// Debian's Python has the second.
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
const RUNNING: Origin = Origin::Described("the running Python");

/// In the order of `sys.path`, as PyTorch will find them. The environment need not be activated.
pub fn running(places: &mut Places) {
    if let Some(python) = running_python(places) {
        for dir in places.environment.list("PYTHONPATH").iter().filter(|dir| dir.is_absolute()) {
            places.add_root(&dir.join("nvidia"), RUNNING);
        }
        add_own(places, prefix_of(&python));
    }
    // The program may embed Python, or have changed its own name.
    let own_file = places.environment.process.own_file.as_deref().unwrap_or(Path::new(""));
    if let Some(packages) = own_file.ancestors().find(|dir| PACKAGE_FOLDERS.contains(&name(dir))) {
        places.add_root(&packages.join("nvidia"), RUNNING);
    }
}

fn add_own(places: &mut Places, prefix: &Path) {
    let settings = places.layout.disk.read_text(&prefix.join("pyvenv.cfg"));
    let setting = |key: &str| {
        settings
            .lines()
            .find_map(|line| line.strip_prefix(key)?.trim().strip_prefix('='))
            .map(str::trim)
    };
    let mut base = prefix;
    if let Some(home) = setting("home") {
        add_wheels(places, prefix, "", RUNNING);
        if setting("include-system-site-packages") != Some("true") {
            return;
        }
        base = prefix_of_bin(Path::new(home));
    }
    // These folders also hold other Pythons' packages. The program's real name is like `python3.12`.
    let program = env::current_exe().unwrap_or_default();
    let version = Some(name(&program)).filter(|it| it.starts_with("python3.")).unwrap_or("");
    if places.environment.path("PYTHONNOUSERSITE").is_none() {
        add_users(places, version, Some(RUNNING));
    }
    match base.to_str() {
        Some("/" | "/usr") => add_systems(places, version, RUNNING),
        _ if places.layout.disk.is_dir(&base.join("conda-meta")) => {
            add_environment(places, base, RUNNING)
        }
        _ => add_wheels(places, base, version, RUNNING),
    }
}

pub fn active(places: &mut Places) {
    for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
        if let Some(prefix) = places.folder(variable) {
            add_environment(places, &prefix, Variable(variable));
        }
    }
}

pub fn user_and_system(places: &mut Places) {
    add_users(places, "", None);
    add_systems(places, "", Origin::Described("the system's Python"));
    let command = if places.layout.target.os == Os::Windows { "python" } else { "python3" };
    if let Some(python) = places.environment.on_path(command) {
        add_wheels(places, prefix_of(&python), "", Variable("PATH"));
    }
}

/// Without an `origin`, it is the variable that led there.
fn add_users(places: &mut Places, version: &str, origin: Option<Origin>) {
    if let Some(base) = places.folder("PYTHONUSERBASE") {
        add_wheels(places, &base, version, origin.unwrap_or(Variable("PYTHONUSERBASE")));
        // A running Python has only one user directory.
        if origin.is_some() {
            return;
        }
    }
    if places.layout.target.os != Os::Windows {
        if let Some(home) = places.folder("HOME") {
            add_wheels(places, &home.join(".local"), version, origin.unwrap_or(Variable("HOME")));
        }
    } else if let Some(data) = places.folder("APPDATA") {
        for python in places.layout.disk.children(&data.join("Python"), "Python3") {
            places.add_root(
                &python.join("site-packages/nvidia"),
                origin.unwrap_or(Variable("APPDATA")),
            );
        }
    }
}

/// A distribution's Python keeps what pip installs under `/usr/local`.
fn add_systems(places: &mut Places, version: &str, origin: Origin) {
    if let Some(system) = places.environment.sysroot() {
        for prefix in ["usr/local", "usr"] {
            add_wheels(places, &system.join(prefix), version, origin);
        }
    }
}

/// The program, if it is Python. Its links are not followed: they lead out of its environment.
fn running_python(places: &Places) -> Option<PathBuf> {
    let program = places.environment.process.program.as_deref()?;
    if !name(program).starts_with("python") {
        return None;
    }
    let python = match program == Path::new(name(program)) {
        true => places.environment.on_path(name(program))?,
        false => std::path::absolute(program).ok()?,
    };
    // The current directory and `PATH` may have changed since the program started.
    (program.is_absolute() || files::is_same(&python, &env::current_exe().ok()?)).then_some(python)
}

fn prefix_of(python: &Path) -> &Path {
    prefix_of_bin(parent(python))
}

fn prefix_of_bin(dir: &Path) -> &Path {
    if matches!(name(dir), "bin" | "Scripts") { parent(dir) } else { dir }
}

fn add_environment(places: &mut Places, prefix: &Path, origin: Origin) {
    add_wheels(places, prefix, "", origin);
    match places.layout.target.os {
        Os::Windows => places.add_root(&prefix.join("Library"), origin),
        _ => places.add_root(prefix, origin),
    }
}

/// Those of the Python whose folder is called `version`, or of all if that is empty.
fn add_wheels(places: &mut Places, prefix: &Path, version: &str, origin: Origin) {
    if places.layout.target.os == Os::Windows {
        return places.add_root(&prefix.join("Lib/site-packages/nvidia"), origin);
    }
    for lib in [prefix.join("lib"), prefix.join("lib64")] {
        // A virtual environment's `lib64` is a link to its `lib`.
        if !places.layout.disk.is_dir(&lib) || name(&lib) == "lib64" && lib.is_symlink() {
            continue;
        }
        // It is not listed, since it may hold thousands of files.
        for python in python_folders()
            .iter()
            .filter(|it| version.is_empty() || *it == version || *it == "python3")
        {
            if places.layout.disk.is_dir(&lib.join(python)) {
                for packages in PACKAGE_FOLDERS {
                    places.add_root(&lib.join(python).join(packages).join("nvidia"), origin);
                }
            }
        }
    }
}

/// Newest first.
fn python_folders() -> Vec<String> {
    let mut names = Vec::new();
    for minor in (6..21).rev() {
        names.push(format!("python3.{minor}"));
        names.extend((minor >= 13).then(|| format!("python3.{minor}t")));
    }
    names.push("python3".into());
    names
}
