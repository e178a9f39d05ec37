//! Judges OpenCL loaders by their files and variables. Asking one would start every driver.

use std::fs;
use std::path::{Path, PathBuf};

use crate::environment::Environment;
use crate::files::{self, name, parent};
use crate::names::Form;
use crate::places::{Kind, Places, STEPS};
use crate::rank::{Candidate, Source};
use crate::system_loader;

/// Fills in what the ranking must know of each loader.
pub fn judge(places: &Places, loaders: &mut [Candidate]) {
    let environment: &Environment = places.environment;
    let real: Vec<PathBuf> = loaders.iter().map(|loader| files::real(&loader.file)).collect();
    if real.iter().all(|file| *file == real[0]) {
        return;
    }
    // A toolkit's loader reads this variable, and Debian 12's does not.
    let any_will_do: bool = environment.path("OCL_ICD_FILENAMES").is_some();
    let path: Vec<Option<PathBuf>> = system_loader::path(environment)
        .iter()
        .map(|it| system_loader::resolve(environment, it))
        .collect();
    for (loader, real) in loaders.iter_mut().zip(&real) {
        let kind: Option<Kind> = loader.place.map(|_| STEPS[loader.step].kind);
        loader.is_last_resort =
            !any_will_do && (kind == Some(Kind::Toolkit) || is_in_toolkit(real));
        let is_named: bool = match loader.source {
            Source::Guessed => kind == Some(Kind::LoaderPath) && !loader.is_last_resort,
            Source::AsIfLinked => path.contains(&Some(parent(&loader.file).to_path_buf())),
            source => source != Source::Built,
        };
        loader.sees_no_platform =
            places.layout.form == Form::Shared && !is_named && !sees_platforms(environment, real);
    }
}

/// Whether the file lies in a toolkit's `targets/*/lib`, `cuda*/lib64` or wheel.
fn is_in_toolkit(real_file: &Path) -> bool {
    let root: &Path = parent(parent(real_file));
    // A conda environment may well be called "cuda".
    let is_named_cuda: bool = name(root).starts_with("cuda") && !root.join("conda-meta").is_dir();
    is_named_cuda || matches!(name(parent(root)), "targets" | "nvidia")
}

/// Loaders differ in the folder and the variables that they read, and have both among their strings.
fn sees_platforms(environment: &Environment, loader: &Path) -> bool {
    let strings: String = files::read_text(loader).unwrap_or_default();
    let is_folder = |it: &&str| it.starts_with('/') && Path::new(it).ends_with("OpenCL/vendors");
    // The first string may follow code, with no NUL between.
    let mut pieces = strings.split(['\0', char::REPLACEMENT_CHARACTER]);
    // Without a folder it is a driver itself, or it reads Windows's registry.
    let Some(folder) = pieces.find(is_folder) else { return true };
    let variable = |name: &str| environment.path(name).filter(|_| strings.contains(name));
    if variable("OCL_ICD_FILENAMES").is_some() {
        return true;
    }
    match (variable("OCL_ICD_VENDORS").or(variable("OPENCL_VENDOR_PATH")), environment.sysroot()) {
        // It may name one driver in place of a folder.
        (Some(named), _) => !named.is_dir() || lists_a_driver(&named, 1),
        (None, Some(system)) if folder.starts_with("/etc/") => {
            lists_a_driver(&system.join(&folder[1..]), 1)
        }
        (None, _) => lists_a_driver(Path::new(folder), 1),
    }
}

/// conda's loader also looks into subfolders, where a package puts a link to the system's folder.
fn lists_a_driver(folder: &Path, depth: u32) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).any(|path| {
        if !name(&path).ends_with(".icd") {
            return depth > 0 && lists_a_driver(&path, depth - 1);
        }
        // An uninstalled driver often leaves its file behind.
        let listed: String = files::read_text(&path).unwrap_or_default();
        let driver: &Path = Path::new(listed.trim());
        driver.file_name().is_some() && (driver.is_relative() || driver.exists())
    })
}
