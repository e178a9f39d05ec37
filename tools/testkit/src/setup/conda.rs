//! Installs the packages that only conda-forge has.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use locate::catalog::LIBRARIES;

use super::cache;
use crate::process::Run;
use crate::releases::Release;

/// Installs the OpenCL headers of `date`, and returns the directory that contains `CL/`.
pub(super) fn opencl_headers_of(date: &str) -> Result<PathBuf> {
    let prefix = unpack(&format!("opencl-headers-{date}"), &[format!("opencl-headers={date}")])?;
    Ok(prefix.join("include"))
}

/// Returns the stub `libcuda.so`, which has the exports of the release's driver but does nothing.
pub fn driver_stub(release: Release) -> Result<Option<PathBuf>> {
    let Some(version) = release.driver_stub() else { return Ok(None) };
    let package: String = format!("cuda-driver-dev_linux-64={version}");
    let prefix: PathBuf = unpack(&format!("driver-stub-{version}"), &[package])?;
    Ok(Some(prefix.join("targets/x86_64-linux/lib/stubs/libcuda.so")))
}

/// Returns a conda environment with NVIDIA's static archives, which the wheels lack.
pub fn static_toolkit() -> Result<PathBuf> {
    // These packages have the headers, and the archives that the libraries' archives depend on.
    let others = [
        "cuda-cudart-dev_linux-64=12.8.90",
        "cuda-nvrtc-dev=12.8.93",
        "cuda-nvcc-dev_linux-64=12.8.93",
    ];
    let own = LIBRARIES.iter().map(|it| it.files.archive.package).filter(|it| !it.is_empty());
    let packages: Vec<String> = own.chain(others).map(String::from).collect();
    unpack(&format!("archives-12.8-of-{}", packages.len()), &packages)
}

/// Returns a conda environment with the nvcc of CUDA 12.8 or 13.0, and its shared and static
/// runtime.
pub fn nvcc(major: u32) -> Result<PathBuf> {
    let (compiler, runtime) =
        if major == 12 { ("12.8.93", "12.8.90") } else { ("13.0.88", "13.0.96") };
    let mut packages = vec![format!("cuda-cccl_linux-64={}", &runtime[..4])];
    for part in ["nvcc", "nvvm", "crt"] {
        packages.extend(["tools", "dev_linux-64"].map(|it| format!("cuda-{part}-{it}={compiler}")));
    }
    packages
        .extend(["", "-dev", "-static"].map(|it| format!("cuda-cudart{it}_linux-64={runtime}")));
    unpack(&format!("nvcc-{compiler}"), &packages)
}

/// Installs Rust at the crate's `rust-version`, with its source and the standard library for
/// `targets`.
pub fn oldest_rust(targets: &[&str]) -> Result<PathBuf> {
    let version = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");
    let mut packages = vec!["rust".to_owned(), "rust-src".to_owned()];
    packages.extend(targets.iter().map(|target| format!("rust-std-{target}")));
    let packages: Vec<String> =
        packages.iter().map(|package| format!("{package}={version}")).collect();
    unpack(&format!("rust-{version}-for-{}-targets", targets.len()), &packages)
}

/// Installs `packages` without their dependencies, a compiler and C library that the system has.
pub fn unpack(name: &str, packages: &[String]) -> Result<PathBuf> {
    environment(name, &[&["--no-deps".into()], packages].concat())
}

/// Returns the cached environment `name`, which `micromamba create` makes from `arguments`.
pub fn environment(name: &str, arguments: &[String]) -> Result<PathBuf> {
    cache::entry(name, |prefix| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--quiet", "--yes", "--override-channels"]);
        micromamba.args(["--channel", "conda-forge", "--prefix"]).arg(prefix).args(arguments);
        micromamba.read().map(drop).context("this task needs micromamba on the PATH")
    })
}
