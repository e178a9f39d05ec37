//! The crates as `cargo package` ships them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Run, cargo, work_dir};

/// The published crates, each with its directory.
pub const PUBLISHED: [(&str, &str); 3] = [
    ("gpu-compute-sys", ""),
    ("gpu-compute-sys-locate", "crates/locate"),
    ("gpu-compute-sys-headers", "crates/headers"),
];

/// Returns a command that packs the published crates into `target_dir/package`, without building.
pub fn cargo_package(target_dir: &Path) -> Command {
    let mut command: Command = cargo("package --no-verify --allow-dirty");
    command.args(PUBLISHED.iter().flat_map(|(name, _)| ["--package", name]));
    command.arg("--target-dir").arg(target_dir);
    command
}

/// Replaces `dir` with the crate as `cargo package` ships it. The packages of its helper crates are
/// unpacked inside it, and used as path dependencies in place of a registry.
pub fn unpack_package(dir: &Path) -> Result<()> {
    let output = work_dir("package")?;
    let _ = (fs::remove_dir_all(dir), fs::remove_dir_all(output.join("package")));
    cargo_package(&output).read()?;
    for (name, directory) in PUBLISHED {
        let is_it = |file: &PathBuf| {
            let rest =
                file.file_name().and_then(|it| it.to_str()?.strip_prefix(name)?.strip_prefix('-'));
            rest.is_some_and(|rest| rest.starts_with(char::is_numeric) && rest.ends_with(".crate"))
        };
        let archive =
            fs::read_dir(output.join("package"))?.flatten().map(|it| it.path()).find(is_it);
        fs::create_dir_all(dir.join(directory))?;
        // `--touch`, because the archive's fixed modification times would hide changes from Cargo.
        let mut tar = Command::new("tar");
        tar.args(["--extract", "--touch", "--strip-components=1", "--file"]);
        tar.arg(archive.context("cargo made no package")?)
            .current_dir(dir.join(directory))
            .run()?;
    }
    for (_, directory) in PUBLISHED {
        let file: PathBuf = dir.join(directory).join("Cargo.toml");
        let mut manifest: String = fs::read_to_string(&file)?;
        let up: &str = if directory.is_empty() { "" } else { "../../" };
        for (name, directory) in PUBLISHED {
            let line: String = format!("package = \"{name}\"\n");
            manifest = manifest.replace(&line, &format!("{line}path = \"{up}{directory}\"\n"));
        }
        fs::write(file, manifest)?;
    }
    Ok(())
}
