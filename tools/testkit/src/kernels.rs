//! Builds the crates whose kernels nvcc compiles: `examples/own_kernel/` and `tests/kernel/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{cargo, root, work_dir};
use crate::releases::Release;
use crate::setup::{conda, wheels};

pub const EXAMPLE: &str = "examples/own_kernel";
pub const CHECK: &str = "tests/kernel";

/// How `tests/kernel/` links the runtime, as values of `KERNEL_RUNTIME`.
pub const RUNTIME_LINKAGES: [&str; 3] = ["static", "shared", "by-name"];

/// The link mode, and the kind of install in which this crate finds its libraries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setup {
    AutoOnWheels,
    /// The dynamic loader finds the libraries with no variable set, so they are linked.
    AutoOnToolkit,
    Shared,
    Static,
    Runtime,
}

impl Setup {
    pub const ALL: [Setup; 5] =
        [Setup::AutoOnWheels, Setup::AutoOnToolkit, Setup::Shared, Setup::Static, Setup::Runtime];

    fn link_mode(self) -> &'static str {
        match self {
            Setup::AutoOnWheels | Setup::AutoOnToolkit => "auto",
            Setup::Shared => "shared",
            Setup::Static => "static",
            Setup::Runtime => "runtime",
        }
    }
}

/// The CUDA major versions of the compiler and of the libraries that this crate is to find.
#[derive(Clone, Copy, Debug)]
pub struct Majors {
    pub nvcc: u32,
    pub libraries: u32,
}

pub const BOTH_13: Majors = Majors { nvcc: 13, libraries: 13 };

pub fn wheels_of(major: u32) -> Result<wheels::Toolkit> {
    let release = Release::all().into_iter().rfind(|it| it.number().0 == major);
    wheels::toolkit(release.context("no release of that major version is pinned")?)
}

/// Returns a Cargo command that runs in `dir`, which is one of the two crates.
pub fn cargo_in(dir: &str, arguments: &str, setup: Setup, majors: Majors) -> Result<Command> {
    // The copied lock file pins the versions of the dependencies, and is ignored by git.
    fs::copy(root().join("Cargo.lock"), root().join(dir).join("Cargo.lock"))?;
    let mut command = cargo(arguments);
    command.current_dir(root().join(dir)).env("CARGO_TARGET_DIR", work_dir("kernels/target")?);
    command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
    command.env("NVCC", conda::nvcc(majors.nvcc)?.join("bin/nvcc"));
    command.env("GPU_COMPUTE_SYS_LINK", setup.link_mode());
    command.env("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent");
    let toolkit: PathBuf = match setup {
        Setup::Static if dir == EXAMPLE => conda::static_toolkit()?,
        _ => wheels_of(majors.libraries)?.root(),
    };
    if setup == Setup::AutoOnToolkit {
        command.env("GPU_COMPUTE_SYS_SYSROOT", sysroot_with_libraries_of(majors.libraries)?);
    }
    command.env("CUDA_PATH", toolkit);
    Ok(command)
}

/// Creates a test sysroot whose `ld.so.conf` lists the wheels' directories.
fn sysroot_with_libraries_of(major: u32) -> Result<PathBuf> {
    let (sysroot, wheels) = (work_dir(&format!("kernels/sysroot-{major}"))?, wheels_of(major)?);
    let _ = std::os::unix::fs::symlink(wheels.root(), sysroot.join("wheels"));
    let mut list = String::new();
    for dir in wheels.dirs("lib")? {
        list += &format!("/wheels/{}\n", dir.strip_prefix(wheels.root())?.display());
    }
    fs::create_dir_all(sysroot.join("etc"))?;
    fs::write(sysroot.join("etc/ld.so.conf"), list)?;
    Ok(sysroot)
}
