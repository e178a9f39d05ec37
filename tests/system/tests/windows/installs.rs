//! NVIDIA's Windows wheels, as pip lays them out and as NVIDIA's installer would.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use locate::catalog::{LIBRARIES, Provider};
use testkit::process::Run;
use testkit::releases::{INTEL, Release};
use testkit::setup::wheels::{self, entries};

use crate::wine;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Wheels,
    Installer,
}

pub struct Install {
    pub root: PathBuf,
    layout: Layout,
    dll_dirs: Vec<PathBuf>,
}

impl Install {
    /// Creates an install, and removes any toolkit that an earlier call put in `Program Files`.
    pub fn new(release: Release, layout: Layout) -> Result<Install> {
        let prefix = wheels::windows_toolkit(release)?;
        let wheels = entries(&prefix.join("Lib/site-packages/nvidia"))?;
        let in_wheels = |subdir: &str| -> Vec<PathBuf> {
            wheels.iter().map(|wheel| wheel.join(subdir)).filter(|dir| dir.is_dir()).collect()
        };
        let is_before_13 = release.number().0 < 13;
        let dll_dirs = in_wheels(if is_before_13 { "bin" } else { "bin/x86_64" });
        let toolkits = wine::DRIVE.join("Program Files/NVIDIA GPU Computing Toolkit/CUDA");
        let _ = fs::remove_dir_all(&toolkits);
        if layout == Layout::Wheels {
            return Ok(Install { root: prefix, layout, dll_dirs });
        }

        let root = toolkits.join(format!("v{}", release.name()));
        let (bin, lib) =
            (root.join(if is_before_13 { "bin" } else { "bin/x64" }), root.join("lib/x64"));
        merge(&dll_dirs, &bin)?;
        merge(&in_wheels("lib/x64"), &lib)?;
        merge(&in_wheels("include"), &root.join("include"))?;
        symlink(
            wine::intel("intel-opencl-rt", INTEL)?.join("lib/OpenCL.lib"),
            lib.join("OpenCL.lib"),
        )?;
        for library in LIBRARIES.iter().filter(|it| it.provider == Provider::Toolkit) {
            let dll = library.files.dlls.iter().map(|name| bin.join(name)).find(|it| it.exists());
            let import_library = lib.join(format!("{}.lib", library.stem));
            if !import_library.exists() {
                write_import_library(&dll.unwrap(), &import_library)?;
            }
        }
        Ok(Install { root, layout, dll_dirs: vec![bin] })
    }

    /// Installs only the runtime's wheel of a release before CUDA 13, which saves a gigabyte.
    pub fn runtime_alone(release: Release) -> Result<Install> {
        let root = wheels::windows_environment(release, &["cudart"])?;
        let dll_dirs = vec![root.join("Lib/site-packages/nvidia/cuda_runtime/bin")];
        Ok(Install { root, layout: Layout::Wheels, dll_dirs })
    }

    /// Returns the name of the variable that `activate` or the installer sets.
    fn variable(&self) -> &'static str {
        if self.layout == Layout::Wheels { "VIRTUAL_ENV" } else { "CUDA_PATH" }
    }

    /// Gives a build on Linux the variables that it would have on Windows.
    pub fn configure_build(&self, cargo: &mut Command) -> Result<()> {
        cargo.env(self.variable(), &self.root).env("SystemRoot", wine::DRIVE.join("windows"));
        cargo.env("ProgramFiles", wine::DRIVE.join("Program Files"));
        if self.layout == Layout::Installer {
            let own = env::var_os("PATH").unwrap_or_default();
            cargo
                .env("PATH", env::join_paths(env::split_paths(&own).chain(self.dll_dirs.clone()))?);
        }
        Ok(())
    }

    /// Returns a Wine command for `program`. The DLLs are on `PATH` only if `is_linked`.
    pub fn run(&self, program: &Path, is_linked: bool) -> Command {
        let mut command = wine::command(program, if is_linked { &self.dll_dirs } else { &[] });
        command.env(self.variable(), wine::on_windows(&self.root));
        command
    }
}

/// Merges `dirs` into one directory, with hard links where possible. Symbolic links would lead the
/// search back to the wheels.
pub fn merge(dirs: &[PathBuf], into: &Path) -> Result<()> {
    fs::create_dir_all(into)?;
    for dir in dirs {
        let copy = |flags: &str| Command::new("cp").arg(flags).arg(dir).arg(into).read();
        copy("-RTfl").or_else(|_| copy("-RTf"))?;
    }
    Ok(())
}

/// Generates an import library for `dll`. The wheels lack most of those that the installer has.
fn write_import_library(dll: &Path, library: &Path) -> Result<()> {
    let exports = Command::new("llvm-readobj").arg("--coff-exports").arg(dll).read()?;
    let names: Vec<&str> = exports.lines().filter_map(|it| it.strip_prefix("  Name: ")).collect();
    let definition = library.with_extension("def");
    fs::write(&definition, format!("EXPORTS\n{}\n", names.join("\n")))?;
    let mut dlltool = Command::new("llvm-dlltool");
    dlltool.args(["-m", "i386:x86-64", "-D"]).arg(dll.file_name().unwrap());
    dlltool.arg("-d").arg(definition).arg("-l").arg(library).run()
}
