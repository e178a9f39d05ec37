//! The search locations for NVIDIA's wheels and conda's packages.

use std::env;
use std::path::{Path, PathBuf};

use super::list::Locations;
use super::list::Origin::{self, Variable};
use crate::files::{self, Os, name, parent};

/// The names of Python's package directory. Debian's Python uses `dist-packages`.
const PACKAGE_DIRS: [&str; 2] = ["site-packages", "dist-packages"];
const RUNNING: Origin = Origin::Described("the packages of the running Python");

/// Adds the locations of the running Python in the order of `sys.path`, as PyTorch would find them.
/// The Python environment need not be activated.
pub fn running(locations: &mut Locations) {
    if let Some(python) = running_python(locations) {
        for dir in locations.environment.list("PYTHONPATH").iter().filter(|dir| dir.is_absolute()) {
            locations.add_root(&dir.join("nvidia"), RUNNING);
        }
        add_running_prefix(locations, prefix_of(&python));
    }
    // The program may embed Python, or have changed its own name.
    let own_file = locations.environment.process.own_file.as_deref().unwrap_or(Path::new(""));
    if let Some(packages) = own_file.ancestors().find(|dir| PACKAGE_DIRS.contains(&name(dir))) {
        locations.add_root(&packages.join("nvidia"), RUNNING);
    }
}

fn add_running_prefix(locations: &mut Locations, prefix: &Path) {
    let settings = locations.layout.disk.read_text(&prefix.join("pyvenv.cfg"));
    let setting = |key: &str| {
        settings
            .lines()
            .find_map(|line| line.strip_prefix(key)?.trim().strip_prefix('='))
            .map(str::trim)
    };
    let mut base = prefix;
    if let Some(home) = setting("home") {
        add_wheels(locations, prefix, "", RUNNING);
        if setting("include-system-site-packages") != Some("true") {
            return;
        }
        base = prefix_of_bin(Path::new(home));
    }
    // These directories also hold packages of other Python versions. The executable's real name,
    // such as `python3.12`, identifies this version.
    let program = env::current_exe().unwrap_or_default();
    let version = Some(name(&program)).filter(|it| it.starts_with("python3.")).unwrap_or("");
    if locations.environment.path("PYTHONNOUSERSITE").is_none() {
        add_user_site(locations, version, Some(RUNNING));
    }
    match base.to_str() {
        Some("/" | "/usr") => add_system_site(locations, version, RUNNING),
        _ if locations.layout.disk.is_dir(&base.join("conda-meta")) => {
            add_environment(locations, base, RUNNING)
        }
        _ => add_wheels(locations, base, version, RUNNING),
    }
}

pub fn active(locations: &mut Locations) {
    for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
        if let Some(prefix) = locations.directory(variable) {
            add_environment(locations, &prefix, Variable(variable));
        }
    }
}

pub fn user_and_system(locations: &mut Locations) {
    add_user_site(locations, "", None);
    add_system_site(locations, "", Origin::Described("the packages of the system's Python"));
    let command = if locations.layout.target.os == Os::Windows { "python" } else { "python3" };
    if let Some(python) = locations.environment.on_path(command) {
        add_wheels(locations, prefix_of(&python), "", Variable("PATH"));
    }
}

/// Adds the wheels in the user's site-packages. If `origin` is `None`, each location's origin is
/// the environment variable that led to it.
fn add_user_site(locations: &mut Locations, version: &str, origin: Option<Origin>) {
    if let Some(base) = locations.directory("PYTHONUSERBASE") {
        add_wheels(locations, &base, version, origin.unwrap_or(Variable("PYTHONUSERBASE")));
        // A running Python has only one user directory.
        if origin.is_some() {
            return;
        }
    }
    if locations.layout.target.os != Os::Windows {
        if let Some(home) = locations.directory("HOME") {
            add_wheels(
                locations,
                &home.join(".local"),
                version,
                origin.unwrap_or(Variable("HOME")),
            );
        }
    } else if let Some(data) = locations.directory("APPDATA") {
        for python in locations.layout.disk.children(&data.join("Python"), "Python3") {
            locations.add_root(
                &python.join("site-packages/nvidia"),
                origin.unwrap_or(Variable("APPDATA")),
            );
        }
    }
}

/// Adds the wheels of the system's Python. A distribution's pip installs under `/usr/local`.
fn add_system_site(locations: &mut Locations, version: &str, origin: Origin) {
    if let Some(system) = locations.environment.sysroot() {
        for prefix in ["usr/local", "usr"] {
            add_wheels(locations, &system.join(prefix), version, origin);
        }
    }
}

/// Returns the program's path if the program is Python. Symlinks are not followed, because they
/// lead out of a virtual environment.
fn running_python(locations: &Locations) -> Option<PathBuf> {
    let program = locations.environment.process.program.as_deref()?;
    if !name(program).starts_with("python") {
        return None;
    }
    let python = match program == Path::new(name(program)) {
        true => locations.environment.on_path(name(program))?,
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

fn add_environment(locations: &mut Locations, prefix: &Path, origin: Origin) {
    add_wheels(locations, prefix, "", origin);
    match locations.layout.target.os {
        Os::Windows => locations.add_root(&prefix.join("Library"), origin),
        _ => locations.add_root(prefix, origin),
    }
}

/// Adds the wheels under `prefix` for the Python whose directory is named `version`, or for every
/// Python if `version` is empty.
fn add_wheels(locations: &mut Locations, prefix: &Path, version: &str, origin: Origin) {
    if locations.layout.target.os == Os::Windows {
        return locations.add_root(&prefix.join("Lib/site-packages/nvidia"), origin);
    }
    for lib in [prefix.join("lib"), prefix.join("lib64")] {
        // A virtual environment's `lib64` is a link to its `lib`.
        if !locations.layout.disk.is_dir(&lib) || name(&lib) == "lib64" && lib.is_symlink() {
            continue;
        }
        // Try known names instead of listing `lib`, which may hold thousands of files.
        for python in python_dirs()
            .iter()
            .filter(|it| version.is_empty() || *it == version || *it == "python3")
        {
            if locations.layout.disk.is_dir(&lib.join(python)) {
                for packages in PACKAGE_DIRS {
                    locations.add_root(&lib.join(python).join(packages).join("nvidia"), origin);
                }
            }
        }
    }
}

/// Returns the possible names of Python's directory under `lib`, newest first.
fn python_dirs() -> Vec<String> {
    let mut names = Vec::new();
    for minor in (6..21).rev() {
        names.push(format!("python3.{minor}"));
        names.extend((minor >= 13).then(|| format!("python3.{minor}t")));
    }
    names.push("python3".into());
    names
}
