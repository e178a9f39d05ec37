//! Assesses OpenCL's ICD loaders by their files and variables, since calling one would start every
//! OpenCL driver.

use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Defect};
use crate::files::{self, Disk, FileKind, name, parent};
use crate::locations::{Environment, Locations, Step, Trust};

/// Records the defect of each ICD loader, if there are several to choose from.
pub fn note_defects(locations: &Locations, loaders: &mut [Candidate]) {
    let environment = locations.environment;
    let real: Vec<PathBuf> = loaders.iter().map(|loader| files::real(&loader.file)).collect();
    if real.iter().all(|file| *file == real[0]) {
        return;
    }
    // A toolkit's ICD loader reads this variable, and Debian 12's does not.
    let prefers_any_loader = environment.path("OCL_ICD_FILENAMES").is_some();
    for (loader, real) in loaders.iter_mut().zip(&real) {
        let step = locations.list[loader.location].step;
        if matches!(step, Step::Loaded | Step::LibDir) {
            continue;
        }
        if !prefers_any_loader && (step == Step::NamedInstall || is_in_toolkit(real)) {
            // A toolkit is on the dynamic loader's path for its other libraries.
            (loader.defect, loader.trust) = (Some(Defect::BundledWithToolkit), Trust::Automatic);
        }
        if locations.layout.kind == FileKind::Shared && !sees_platforms(environment, real) {
            loader.defect = Some(Defect::NoPlatform);
        }
    }
}

/// Whether the file lies in a toolkit's `targets/*/lib`, `cuda*/lib64` or wheel.
fn is_in_toolkit(real_file: &Path) -> bool {
    let root = parent(parent(real_file));
    // A conda environment may well be called "cuda".
    let is_named_cuda = name(root).starts_with("cuda") && !root.join("conda-meta").is_dir();
    is_named_cuda || matches!(name(parent(root)), "targets" | "nvidia")
}

/// Whether an ICD loader would find a driver. ICD loaders differ in the directory and the variables
/// that they read, so both are taken from the strings in its file.
fn sees_platforms(environment: &Environment, loader: &Path) -> bool {
    let disk = &environment.disk;
    let strings = disk.read_text(loader);
    let is_directory = |it: &&str| it.starts_with('/') && Path::new(it).ends_with("OpenCL/vendors");
    // The first string may follow code, with no NUL between.
    let mut pieces = strings.split(['\0', char::REPLACEMENT_CHARACTER]);
    // A file that names no such directory is a driver itself, or reads Windows's registry.
    let Some(directory) = pieces.find(is_directory) else { return true };
    let variable = |name: &str| environment.path(name).filter(|_| strings.contains(name));
    if variable("OCL_ICD_FILENAMES").is_some() {
        return true;
    }
    match (variable("OCL_ICD_VENDORS").or(variable("OPENCL_VENDOR_PATH")), environment.sysroot()) {
        // The variable may name one driver in place of a directory.
        (Some(named), _) => !named.is_dir() || lists_a_driver(disk, &named, 1),
        (None, Some(system)) if directory.starts_with("/etc/") => {
            lists_a_driver(disk, &system.join(&directory[1..]), 1)
        }
        (None, _) => lists_a_driver(disk, Path::new(directory), 1),
    }
}

/// Whether `directory` has an `.icd` file of an installed driver. conda's ICD loader also reads
/// subdirectories, where a package puts a link to the system's directory.
fn lists_a_driver(disk: &Disk, directory: &Path, depth: u32) -> bool {
    disk.children(directory, "").into_iter().any(|path| {
        if !name(&path).ends_with(".icd") {
            return depth > 0 && lists_a_driver(disk, &path, depth - 1);
        }
        // An uninstalled driver often leaves its file behind.
        let listed = disk.read_text(&path);
        let driver = Path::new(listed.trim());
        driver.file_name().is_some() && (driver.is_relative() || driver.exists())
    })
}
