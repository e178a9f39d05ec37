//! Tells which package a damaged file came from.

use std::path::Path;

use super::disk::Disk;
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
    let (disk, entry) = (Disk::default(), format!("/{},", name(file)));
    let wheels = disk.children(site_packages, "nvidia_");
    let owner = wheels.iter().find(|it| disk.read_text(&it.join("RECORD")).contains(&entry))?;
    let (package, version) = name(owner).strip_suffix(".dist-info")?.split_once('-')?;
    Some(format!("{}=={version}", package.replace('_', "-")))
}
