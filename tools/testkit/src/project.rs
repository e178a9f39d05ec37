//! Small crates that depend on this one, as a user's would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::LIBRARIES;

use crate::process::{cargo, root, target_dir, work_dir};

/// Returns the Cargo features of all libraries, separated by commas.
pub fn all_libraries() -> String {
    let mut features: Vec<&str> = LIBRARIES.iter().map(|library| library.feature).collect();
    features.dedup();
    features.join(",")
}

pub struct Project {
    pub dir: PathBuf,
}

impl Project {
    /// Creates a project. `manifest` is the text after `[dependencies]`, and each file is a path
    /// and its text.
    pub fn new(name: &str, manifest: &str, files: &[(&str, &str)]) -> Result<Project> {
        Project::at(&work_dir("projects")?.join(name), manifest, files)
    }

    pub fn at(dir: &Path, manifest: &str, files: &[(&str, &str)]) -> Result<Project> {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[workspace]\n\n[dependencies]\n{manifest}\n"
        );
        for (file, text) in files.iter().chain(&[("Cargo.toml", &*manifest)]) {
            write_if_changed(&dir.join(file), text)?;
        }
        fs::copy(root().join("Cargo.lock"), dir.join("Cargo.lock"))?;
        Ok(Project { dir: dir.into() })
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo(arguments);
        command.current_dir(&self.dir).env("CARGO_TARGET_DIR", target_dir());
        command
    }
}

/// Returns the dependency line for the crate at `path`, with just `features` enabled.
pub fn dependency(path: &Path, features: &str) -> String {
    let features: Vec<&str> = features.split([' ', ',']).filter(|it| !it.is_empty()).collect();
    format!(
        "gpu-compute-sys = {{ path = {}, default-features = false, features = {features:?} }}\n",
        quoted(path)
    )
}

/// Formats `path` as a TOML string.
pub fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string()
}

/// Writes `file` only if its text differs, so that Cargo does not rebuild an unchanged file.
pub fn write_if_changed(file: &Path, text: &str) -> Result<()> {
    if !fs::read_to_string(file).is_ok_and(|old| old == text) {
        fs::create_dir_all(file.parent().unwrap_or(file))?;
        fs::write(file, text)?;
    }
    Ok(())
}

/// Returns a command for a C or C++ compiler that builds for `target`, or for this machine.
pub fn compiler(program: &str, target: Option<&str>) -> Result<Command> {
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let mut build = cc::Build::new();
    build.compiler(program).cpp(program.contains("++")).host(&host).target(target.unwrap_or(&host));
    Ok(build
        .opt_level(2)
        .debug(false)
        .warnings(false)
        .cargo_metadata(false)
        .try_get_compiler()?
        .to_command())
}

/// Returns the bytes of a static archive that has nothing but an index of `symbols`.
pub fn archive(symbols: &[&str]) -> Vec<u8> {
    let mut index = (symbols.len() as u32).to_be_bytes().to_vec();
    index.resize(4 + 4 * symbols.len(), 0);
    index.extend(symbols.iter().flat_map(|symbol| symbol.bytes().chain([0])));
    [format!("!<arch>\n{:<48}{:<10}`\n", "/", index.len()).into_bytes(), index].concat()
}
