//! Installs the Linux distribution's packages.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::cache;
use crate::process::Run;

/// What the demo and the tests need, by Debian's names.
pub const BASE: [&str; 8] = [
    "g++",
    "clang",
    "libclang-dev",
    "opencl-c-headers",
    "ocl-icd-opencl-dev",
    "pocl-opencl-icd",
    "clinfo",
    "python3-pip",
];

pub fn install(packages: &[&str]) -> Result<()> {
    if !Path::new("/etc/debian_version").exists() {
        eprintln!(
            "Packages are installed on Debian and Ubuntu only. If a step fails, install this \
             system's equivalents of: {}",
            packages.join(", ")
        );
        return Ok(());
    }
    // Take a lock, because apt-get fails at once if another apt-get is running.
    let _lock: File = cache::lock(&cache::dir()?, "apt")?;
    let missing: Vec<&str> =
        packages.iter().copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("Installing {} with apt-get", missing.join(", "));
    let install = || {
        apt_get()?.arg("update").read()?;
        apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(&missing).read()
    };
    install()
        .map(drop)
        .with_context(|| format!("as root, run: apt-get install {}", missing.join(" ")))
}

fn is_installed(package: &str) -> bool {
    let status =
        Command::new("dpkg-query").args(["--show", "--showformat=${Status}", package]).read();
    status.is_ok_and(|status| status.contains("ok installed"))
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").read()?.trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(command)
}
