//! What only conda-forge has.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use locate::catalog::{Entry, LIBRARIES, Provider};
use locate::files::{Disk, FileKind, Layout, Target};

use super::cache;
use crate::process::Run;
use crate::releases::Release;

/// The folder with `CL/` in it.
pub(super) fn opencl_headers_of(date: &str) -> Result<PathBuf> {
    let prefix = unpack(&format!("opencl-headers-{date}"), &[format!("opencl-headers={date}")])?;
    Ok(prefix.join("include"))
}

/// The `libcuda.so` that exports what the release's driver does, and does nothing.
pub fn driver_stub(release: Release) -> Result<Option<PathBuf>> {
    let Some(version) = release.driver_stub() else { return Ok(None) };
    let package: String = format!("cuda-driver-dev_linux-64={version}");
    let prefix: PathBuf = unpack(&format!("driver-stub-{version}"), &[package])?;
    Ok(Some(prefix.join("targets/x86_64-linux/lib/stubs/libcuda.so")))
}

/// A conda environment with NVIDIA's static archives, which the wheels lack.
pub fn static_toolkit() -> Result<PathBuf> {
    let packages = [
        "libcublas-static=12.8.4.1",
        "libcurand-static=10.3.9.90",
        "cuda-cudart-static_linux-64=12.8.90",
        "cuda-cudart-dev_linux-64=12.8.90",
        "cuda-nvrtc-static=12.8.93",
        "cuda-nvrtc-dev=12.8.93",
        "cuda-nvcc-dev_linux-64=12.8.93",
    ];
    let prefix: PathBuf =
        unpack(&format!("archives-12.8-of-{}", packages.len()), &packages.map(String::from))?;
    let install =
        Layout { disk: &Disk::default(), target: Target::HOST, kind: FileKind::Static }.at(&prefix);
    for Entry { stem, title, .. } in LIBRARIES.iter().filter(|it| it.provider == Provider::Toolkit)
    {
        install.file(&format!("lib{stem}_static.a")).with_context(|| {
            format!(
                "add the package with the archive of {title} to `static_toolkit` in {}",
                file!()
            )
        })?;
    }
    Ok(prefix)
}

/// Rust at the crate's `rust-version`, with its source and the standard library of `targets`.
pub fn oldest_rust(targets: &[&str]) -> Result<PathBuf> {
    let version = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");
    let mut packages = vec!["rust".to_owned(), "rust-src".to_owned()];
    packages.extend(targets.iter().map(|target| format!("rust-std-{target}")));
    let packages: Vec<String> =
        packages.iter().map(|package| format!("{package}={version}")).collect();
    unpack(&format!("rust-{version}-for-{}-targets", targets.len()), &packages)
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
