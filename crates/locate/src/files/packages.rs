//! Tells which package a damaged file came from.

use std::fs;
use std::path::Path;

use super::paths::{name, parent};

/// Returns the advice for a damaged `file`. A plain `pip install` would do nothing, because pip
/// takes the package to be installed already.
pub(super) fn how_to_reinstall(file: &Path) -> String {
    match wheel_of(file) {
        Some(wheel) => format!("run `pip install --force-reinstall --no-deps {wheel}`"),
        None if file.ancestors().any(|dir| dir.join("conda-meta").is_dir()) => {
            "reinstall the package that has this file, with `conda install --force-reinstall`"
                .into()
        }
        None => "reinstall the package that has this file".into(),
    }
}

/// Returns the requirement, such as `nvidia-cublas==13.1.0.3`, of the wheel that installed `file`.
fn wheel_of(file: &Path) -> Option<String> {
    let site_packages: &Path = parent(file.ancestors().find(|dir| name(dir) == "nvidia")?);
    let row: String = format!("/{},", name(file));
    let lists_file =
        |dir: &Path| fs::read_to_string(dir.join("RECORD")).is_ok_and(|it| it.contains(&row));
    let mut dirs = site_packages.read_dir().ok()?.flatten().map(|entry| entry.path());
    let owner = dirs.find(|dir| name(dir).starts_with("nvidia_") && lists_file(dir))?;
    let (package, version) = name(&owner).strip_suffix(".dist-info")?.split_once('-')?;
    // Users will paste it into a shell.
    let is_plain = name(&owner).chars().all(|it| it.is_ascii_alphanumeric() || "._-+".contains(it));
    is_plain.then(|| format!("{}=={version}", package.replace('_', "-")))
}
