//! Tells Cargo what can change the build's choices, and no more than that.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use locate::files;
use locate::locations::Origin;

use crate::cargo;
use crate::config::{Bindings, Config, Mode};
use crate::found::Found;
use crate::mode::Library;

/// These differ between a shell and an editor. A change of one reruns the build script only if that
/// variable led to an install.
const VOLATILE: [&str; 4] = ["PATH", "HOME", "APPDATA", "GPU_COMPUTE_SYS_TRACE"];

/// These are treated like [`VOLATILE`] when the search does not affect what is compiled or linked.
const AMBIENT: [&str; 8] = [
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "NVHPC_ROOT",
    "CUDATOOLKIT_HOME",
    "PYTHONUSERBASE",
];

/// Reads a variable for the search.
pub fn variable(config: &Config, name: &str) -> Option<OsString> {
    let only_sets_metadata = config.mode == Mode::Runtime && config.bindings == Bindings::CheckedIn;
    if VOLATILE.contains(&name) || (only_sets_metadata && AMBIENT.contains(&name)) {
        return env::var_os(name);
    }
    cargo::variable(name)
}

pub fn watch_choices(config: &Config, libraries: &[Library]) {
    for library in libraries {
        let Some(found) = &library.found else { continue };
        if let Origin::Variable(name) = found.origin {
            cargo::variable(name);
        }
        watch_file(config, found);
    }
}

/// Cargo notices a file that is newer than the last build, or gone. A package manager keeps a
/// file's old time, so an upgrade shows only as the loss of a versioned name or in its directory.
fn watch_file(config: &Config, Found { file, install, .. }: &Found) {
    let (dir, real): (&Path, PathBuf) = (files::parent(file), files::real(file));
    cargo::watch(file);
    cargo::watch(&dir.join(files::name(&real)));
    // On each build Cargo reads a watched directory recursively. It reads a link's own time only if
    // the link leads to a directory.
    let is_system = |path: &Path| matches!(files::name(path), "usr" | "local" | "System32" | "");
    let out_dir: PathBuf = files::real(&config.out_dir);
    let watch_dir = |watched: &Path| {
        if !out_dir.starts_with(files::real(watched)) {
            cargo::watch(watched);
        }
    };
    if install.root.join("conda-meta").is_dir() {
        watch_dir(&install.root.join("conda-meta"));
    } else if !is_system(&install.root) && !is_system(dir) {
        watch_dir(dir);
    }
    // Any directory of the install may be a link, as may the wheels' `nvidia` above it.
    let is_inside =
        |watched: &&Path| watched.starts_with(&install.root) || files::name(watched) == "nvidia";
    for watched in dir.ancestors().filter(|_| !is_system(&install.root)).filter(is_inside) {
        // `/usr/local/cuda` may lead through `/etc/alternatives`.
        let mut link: PathBuf = watched.to_path_buf();
        while let Ok(next) = link.read_link() {
            watch_dir(&link);
            link = files::parent(&link).join(next);
        }
    }
}
