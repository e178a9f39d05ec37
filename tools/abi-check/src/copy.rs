//! A copy of the crate to check, or to inject faults in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use testkit::package::unpack_package;
use testkit::process::{Run, work_dir};

/// Starts the condition of each struct's own assertion of its layout.
const LAYOUT_ASSERTION: &str = "#[cfg(all(target_os = \"linux\", ";

/// Those assertions are off in it, as the first to fail would keep all other faults from showing.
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
    // An unchanged copy keeps its times, and so its builds.
    if Command::new("diff").arg("-rq").args([&fresh, &dir]).read().is_err() {
        let _ = fs::remove_dir_all(&dir);
        fs::rename(fresh, &dir)?;
    }
    Ok(dir)
}
