//! A copy of the crate to check, or to inject faults in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use testkit::package::unpack_package;
use testkit::process::{Run, work_dir};

/// The start of the `cfg` condition on each struct's compile-time layout assertion.
const LAYOUT_ASSERTION: &str = "#[cfg(all(target_os = \"linux\", ";

/// Copies the packaged crate and returns its directory. Layout assertions are disabled in the copy,
/// because the first to fail would stop the build and hide all other faults.
pub fn of_working_tree(name: &str) -> Result<PathBuf> {
    let dir: PathBuf = work_dir("abi")?.join(name);
    let fresh: PathBuf = work_dir("abi")?.join("package");
    unpack_package(&fresh)?;
    fs::remove_file(fresh.join(".cargo_vcs_info.json")).ok();
    let structs: &Path = &fresh.join("src/declare/structs.rs");
    fs::write(
        structs,
        fs::read_to_string(structs)?.replace(LAYOUT_ASSERTION, "#[cfg(all(any(), "),
    )?;
    // Keep an unchanged copy, so that its modification times stay and Cargo does not rebuild it.
    if Command::new("diff").arg("-rq").args([&fresh, &dir]).read().is_err() {
        let _ = fs::remove_dir_all(&dir);
        fs::rename(fresh, &dir)?;
    }
    Ok(dir)
}
