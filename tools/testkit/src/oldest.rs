//! Builds with the oldest Rust that the crate supports, for this target or another.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::process::work_dir;
use crate::setup::conda;

pub const NATIVE: &str = "x86_64-unknown-linux-gnu";
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub const WINDOWS_MSVC: &str = "x86_64-pc-windows-msvc";
pub const WINDOWS_GNU: &str = "x86_64-pc-windows-gnu";
pub const APPLE: &str = "aarch64-apple-darwin";
pub const ANDROID: &str = "aarch64-linux-android";
pub const I686: &str = "i686-unknown-linux-gnu";

/// The targets with a prebuilt standard library. For the others, it is built from source.
const PREBUILT: [&str; 5] = [NATIVE, AARCH64, WINDOWS_MSVC, APPLE, ANDROID];

/// Changes a Cargo command to use the oldest supported Rust and to build for `target`.
pub fn retarget(cargo: &mut Command, target: &str) -> Result<()> {
    let programs: PathBuf = conda::oldest_rust(&PREBUILT)?.join("bin");
    // Use the old Cargo too, because Cargo builds only the standard library of its own version.
    let mut older = Command::new(programs.join("cargo"));
    older.args(cargo.get_args());
    if let Some(dir) = cargo.get_current_dir() {
        older.current_dir(dir);
    }
    for (name, value) in cargo.get_envs() {
        match value {
            Some(value) => older.env(name, value),
            None => older.env_remove(name),
        };
    }
    older.env("RUSTC", programs.join("rustc")).env("RUSTDOC", programs.join("rustdoc"));
    older.env("CARGO_BUILD_TARGET", target).env("CARGO_TARGET_DIR", work_dir("oldest-rust")?);
    older.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    // Under rustup, `LD_LIBRARY_PATH` points to the newer compiler's libraries.
    older.env_remove("CUDA_PATH").env_remove("LD_LIBRARY_PATH");
    if !PREBUILT.contains(&target) {
        older.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
    }
    *cargo = older;
    Ok(())
}
