//! What only conda-forge has.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use locate::catalog::LIBRARIES;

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
    // These have the headers, and the archives that the libraries' own need.
    let others = [
        "cuda-cudart-dev_linux-64=12.8.90",
        "cuda-nvrtc-dev=12.8.93",
        "cuda-nvcc-dev_linux-64=12.8.93",
    ];
    let own = LIBRARIES.iter().map(|it| it.files.archive.package).filter(|it| !it.is_empty());
    let packages: Vec<String> = own.chain(others).map(String::from).collect();
    unpack(&format!("archives-12.8-of-{}", packages.len()), &packages)
}

/// A conda environment with the nvcc of CUDA 12.8 or 13.0, and its runtime in both forms.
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
    environment(name, &[&["--no-deps".into()], packages].concat())
}

/// What `micromamba create` makes of `arguments`.
pub fn environment(name: &str, arguments: &[String]) -> Result<PathBuf> {
    cache::entry(name, |prefix| {
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--quiet", "--yes", "--override-channels"]);
        micromamba.args(["--channel", "conda-forge", "--prefix"]).arg(prefix).args(arguments);
        micromamba.read().map(drop).context("this task needs micromamba on the PATH")
    })
}
