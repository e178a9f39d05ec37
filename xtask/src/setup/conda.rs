//! What only conda-forge has.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::cache;
use crate::process::Run;
use crate::releases;

/// A folder with `CL/` in it.
pub fn opencl_headers() -> Result<PathBuf> {
    let version = releases::opencl_headers();
    let prefix =
        unpack(&format!("opencl-headers-{version}"), &[format!("opencl-headers={version}")])?;
    Ok(prefix.join("include"))
}

/// A conda environment with NVIDIA's static archives, which the wheels lack.
pub fn static_toolkit() -> Result<PathBuf> {
    let packages = [
        "libcublas-static=12.8.4.1",
        "libcurand-static=10.3.9.90",
        "cuda-cudart-static_linux-64=12.8.90",
        "cuda-cudart-dev_linux-64=12.8.90",
    ];
    unpack("cuda-static-12.8", &packages.map(String::from))
}

/// Rust at the crate's `rust-version`, with its source and the standard library of `targets`.
pub fn oldest_rust(targets: &[&str]) -> Result<PathBuf> {
    let version = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");
    let mut packages = vec!["rust".to_owned(), "rust-src".to_owned()];
    packages.extend(targets.iter().map(|target| format!("rust-std-{target}")));
    let packages: Vec<String> =
        packages.iter().map(|package| format!("{package}={version}")).collect();
    unpack(&format!("rust-{version}"), &packages)
}

/// Just these packages: what they depend on is a compiler and a C library, which the system has.
pub fn unpack(name: &str, packages: &[String]) -> Result<PathBuf> {
    cache::entry(name, |prefix| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--quiet", "--yes", "--no-deps", "--override-channels"]);
        micromamba.args(["--channel", "conda-forge", "--prefix"]).arg(prefix).args(packages);
        micromamba.read().map(drop).context("this task needs micromamba on the PATH")
    })
}
