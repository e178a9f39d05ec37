//! Reads the settings of the build from the features and the environment variables.

use std::path::PathBuf;
use std::{env, fs};

use locate::catalog::{Entry, LIBRARIES};
use locate::files::Target;

use crate::cargo;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Auto,
    Shared,
    Static,
    Runtime,
}

impl Mode {
    pub const NAMES: [&str; 4] = ["auto", "shared", "static", "runtime"];

    pub fn name(self) -> &'static str {
        Mode::NAMES[self as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bindings {
    /// Fail rather than fall back.
    Generate,
    CheckedIn,
    GenerateIfPossible,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Print {
    AsWarnings,
    /// Cargo hides the warnings of a registry dependency, but shows why its build stopped.
    AndStop,
}

pub struct Config {
    pub mode: Mode,
    pub bindings: Bindings,
    pub print: Option<Print>,
    pub out_dir: PathBuf,
    /// Whether the target has the host's OS and C library.
    pub is_native: bool,
    /// Whether the program is for a machine like this one, whose drivers can then be asked.
    pub is_for_host: bool,
    /// Whether the C library is linked statically, which rules out shared libraries.
    pub has_static_libc: bool,
    pub is_mingw: bool,
    /// Whether a program for the target can contain NVIDIA's static CUDA runtime.
    pub has_static_runtime: bool,
    /// Whether this build is for docs.rs, which has nothing to find.
    pub is_docs_rs: bool,
    pub target: Target,
}

impl Config {
    pub fn from_environment() -> Result<Config, String> {
        cargo::directive("rerun-if-changed", "build.rs");
        let from_cargo = |name: &str| env::var(name).unwrap_or_default();
        let system = |name: &str| from_cargo(name).split_once('-').map(|(_, rest)| rest.to_owned());
        let print = choice("GPU_COMPUTE_SYS_PRINT_CONFIG", &["0", "1", "stop"])?;
        let is_mingw: bool = from_cargo("TARGET").contains("windows-gnu");
        Ok(Config {
            mode: mode()?,
            bindings: bindings()?,
            print: print
                .and_then(|index| [None, Some(Print::AsWarnings), Some(Print::AndStop)][index]),
            out_dir: env::var_os("OUT_DIR")
                .ok_or("OUT_DIR is not set\n  help: build with Cargo")?
                .into(),
            is_native: system("HOST") == system("TARGET"),
            is_for_host: from_cargo("HOST") == from_cargo("TARGET"),
            has_static_libc: from_cargo("CARGO_CFG_TARGET_OS") == "linux"
                && from_cargo("CARGO_CFG_TARGET_FEATURE").contains("crt-static"),
            is_mingw,
            has_static_runtime: matches!(
                (&*from_cargo("CARGO_CFG_TARGET_OS"), &*from_cargo("CARGO_CFG_TARGET_ARCH")),
                ("linux", "x86_64" | "aarch64" | "powerpc64") | ("windows", "x86_64" | "aarch64")
            ) && !is_mingw,
            is_docs_rs: cargo::variable("DOCS_RS").is_some(),
            target: Target::new(
                &from_cargo("CARGO_CFG_TARGET_OS"),
                &from_cargo("CARGO_CFG_TARGET_ARCH"),
            ),
        })
    }

    /// Writes a file in `OUT_DIR`, for the crate's source to include.
    pub fn write(&self, name: &str, text: &str) -> Result<(), String> {
        let file: PathBuf = self.out_dir.join(name);
        fs::create_dir_all(file.with_file_name(""))
            .and_then(|()| fs::write(&file, text))
            .map_err(|error| format!("cannot write {file:?}: {error}"))
    }
}

/// The libraries whose features are on, in link order.
pub fn enabled() -> Vec<&'static Entry> {
    let is_on = |entry: &Entry| {
        env::var_os(format!("CARGO_FEATURE_{}", entry.feature.to_uppercase())).is_some()
    };
    LIBRARIES.iter().copied().filter(|entry| is_on(entry)).collect()
}

fn mode() -> Result<Mode, String> {
    let mode = match choice("GPU_COMPUTE_SYS_LINK", &Mode::NAMES)? {
        Some(index) => [Mode::Auto, Mode::Shared, Mode::Static, Mode::Runtime][index],
        None if cfg!(feature = "dynamic-loading") => Mode::Runtime,
        None if cfg!(feature = "static") => Mode::Static,
        None => Mode::Auto,
    };
    if mode == Mode::Runtime && !cfg!(feature = "std") {
        return Err("GPU_COMPUTE_SYS_LINK=runtime needs the `std` feature\n  help: turn on that feature, or unset the variable".into());
    }
    Ok(mode)
}

fn bindings() -> Result<Bindings, String> {
    match (
        choice("GPU_COMPUTE_SYS_BINDINGS", &["generate", "checked-in"])?,
        cfg!(feature = "bindgen"),
    ) {
        (Some(0), true) => Ok(Bindings::Generate),
        (Some(0), false) => {
            Err("GPU_COMPUTE_SYS_BINDINGS=generate needs the `bindgen` feature\n  help: turn on that feature, or unset the variable".into())
        }
        (None, true) => Ok(Bindings::GenerateIfPossible),
        _ => Ok(Bindings::CheckedIn),
    }
}

/// Returns the index in `allowed` of the variable's value, or `None` if it is unset.
fn choice(name: &str, allowed: &[&str]) -> Result<Option<usize>, String> {
    let Some(value) = cargo::variable(name) else { return Ok(None) };
    match allowed.iter().position(|allowed| value == *allowed) {
        None => Err(format!(
            "{name} has the unknown value {value:?}\n  help: set it to one of {}",
            allowed.join(", ")
        )),
        index => Ok(index),
    }
}
