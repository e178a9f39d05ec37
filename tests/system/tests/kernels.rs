//! `cargo xtask kernels`: crates whose kernels the real nvcc compiles. They run without a GPU here,
//! and `cargo xtask bundle` packs them for a machine with one.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use testkit::kernels::{
    BOTH_13, CHECK, EXAMPLE, Majors, RUNTIME_LINKAGES, Setup, cargo_in, wheels_of,
};
use testkit::oldest::{NATIVE, retarget};
use testkit::probe::on_bare_machine;
use testkit::process::{Run, build_program, root};
use testkit::releases::Release;
use testkit::setup::{conda, system};

const IN_PYTHON: &str = "import ctypes, sys
ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
ctypes.CDLL(sys.argv[2]).check(ctypes.c_bool(False))";

fn build_check(setup: Setup, majors: Majors, linkage: &str, has_std: bool) -> Result<Command> {
    let mut build = cargo_in(CHECK, "build", setup, majors)?;
    build.args(has_std.then_some("--features=std")).env("KERNEL_RUNTIME", linkage);
    Ok(build)
}

/// Runs the program, and then the library in a Python that already has the wheels' runtime of
/// CUDA 13 in its global scope, as after `import torch`.
fn check(build: &mut Command, setup: Setup, majors: Majors, linkage: &str) -> Result<()> {
    let has_std = build.get_args().any(|it| it == "--features=std");
    println!("{setup:?}, {majors:?}, runtime linked {linkage}, std: {has_std}");
    let (program, wheels) = (build_program(build)?, wheels_of(13)?);
    let mut python = Command::new("/usr/bin/python3");
    python.args(["-c", IN_PYTHON]).arg(wheels.library("cudart")?);
    python.arg(program.with_file_name("libkernel_plugin.so"));
    let mut program = Command::new(program);
    program.arg("no-gpu");

    for (mut command, file) in [(program, "kernel-check"), (python, "libkernel_plugin.so")] {
        let is_in_python = file.ends_with(".so");
        // This crate's archive is found first, unless the final crate has its own search path.
        let is_our_archive = setup == Setup::Static && !(is_in_python && linkage == "shared");
        let is_static = linkage == "static" || is_our_archive;
        // The dynamic loader binds a soname to the copy that already has it.
        let shares_pythons = is_in_python && !is_static && majors.nvcc == 13;
        let (release, lib_dir) = match linkage == "by-name" || is_our_archive || shares_pythons {
            true => (Release::newest().name(), wheels.lib_dir()?),
            false => (
                if majors.nvcc == 12 { "12.8" } else { "13.0" }.into(),
                conda::nvcc(majors.nvcc)?.join("targets/x86_64-linux/lib"),
            ),
        };
        let file = if is_static { file.into() } else { format!("libcudart.so.{}", majors.nvcc) };
        let place = if has_std { format!("in {file}\n") } else { String::new() };
        let shared = usize::from(is_in_python) + usize::from(!is_static && !shares_pythons);

        // The linked runtime takes precedence over the one that this variable names.
        on_bare_machine(&mut command).env("CUDART_LIB_DIR", wheels_of(12)?.lib_dir()?);
        command.envs((!is_static).then_some(("LD_LIBRARY_PATH", lib_dir)));
        assert_eq!(command.read()?, format!("{place}CUDA {release}, {shared} shared\n"));
    }
    Ok(())
}

#[test]
fn rust_calls_the_kernels_runtime_in_each_link_mode() -> Result<()> {
    for (setups, has_std) in [(&Setup::ALL[..], true), (&[Setup::Shared, Setup::Static], false)] {
        for &setup in setups {
            let other_major = Majors { nvcc: 12, libraries: 13 };
            let cases = RUNTIME_LINKAGES.map(|linkage| (BOTH_13, linkage));
            let with_other_major = ["static", "shared"].map(|linkage| (other_major, linkage));
            for (majors, linkage) in cases.into_iter().chain(with_other_major) {
                // Skip the case that would link a CUDA 12 kernel with this crate's CUDA 13 archive.
                if (setup, majors.nvcc) != (Setup::Static, 12) {
                    check(
                        &mut build_check(setup, majors, linkage, has_std)?,
                        setup,
                        majors,
                        linkage,
                    )?;
                }
            }
        }
    }
    Ok(())
}

#[test]
fn rust_calls_the_kernels_runtime_with_other_linkers_and_with_lto() -> Result<()> {
    system::install(&["mold"])?;
    let setup = Setup::AutoOnWheels;
    for variant in ["the oldest Rust and GNU ld", "mold", "LTO"] {
        for linkage in ["static", "by-name"] {
            print!("{variant}: ");
            let mut build = build_check(setup, BOTH_13, linkage, true)?;
            match variant {
                "mold" => drop(build.env("RUSTFLAGS", "-Clink-arg=-fuse-ld=mold")),
                "LTO" => drop(build.env("CARGO_PROFILE_DEV_LTO", "fat")),
                _ => {
                    retarget(&mut build, NATIVE)?;
                    build.env("CUDA_PATH", wheels_of(13)?.root());
                }
            }
            check(&mut build, setup, BOTH_13, linkage)?;
        }
    }
    Ok(())
}

/// Returns the example's stdout and stderr. The example fails at its first call that needs a GPU.
fn run_example(program: &Path, variables: &[(&str, &std::ffi::OsStr)]) -> Result<String> {
    let output = on_bare_machine(&mut Command::new(program)).envs(variables.to_vec()).output()?;
    Ok(String::from_utf8([output.stdout, output.stderr].concat())?)
}

#[test]
fn the_example_builds_and_starts_in_each_link_mode() -> Result<()> {
    for major in [12, 13] {
        let (wheels, majors) = (wheels_of(major)?, Majors { nvcc: major, libraries: major });
        let lib_dirs = env::join_paths(wheels.dirs("lib")?)?;
        // conda-forge has no static archive of cuBLAS for CUDA 13.
        for setup in Setup::ALL.into_iter().filter(|it| (*it, major) != (Setup::Static, 13)) {
            println!("the example, {setup:?}, CUDA {major}");
            let program = build_program(&mut cargo_in(EXAMPLE, "build", setup, majors)?)?;
            let runtime = format!("the CUDA runtime is in {}\n", program.display());
            let cublas =
                if setup == Setup::Static { program.clone() } else { wheels.library("cublas")? };
            assert_eq!(
                run_example(&program, &[("LD_LIBRARY_PATH", &lib_dirs)])?,
                format!(
                    "{runtime}cuBLAS is in {}\nError: cudaErrorInsufficientDriver\n",
                    cublas.display()
                )
            );
            if setup == Setup::Runtime {
                let printed = run_example(&program, &[])?;
                assert!(
                    printed.starts_with(&format!("{runtime}Error: cannot load cuBLAS")),
                    "{printed}"
                );
                // A static runtime does not affect which cuBLAS is chosen.
                let other = wheels_of(if major == 12 { 13 } else { 12 })?;
                let printed = run_example(&program, &[("VIRTUAL_ENV", other.prefix.as_ref())])?;
                assert!(printed.contains(other.library("cublas")?.to_str().unwrap()), "{printed}");
            }
            // In `static` mode the program takes a gigabyte of disk.
            fs::remove_file(program)?;
        }
    }
    Ok(())
}

#[test]
fn the_guide_shows_the_examples_own_files() -> Result<()> {
    let guide = fs::read_to_string(root().join("docs/kernels.md"))?;
    for file in ["build.rs", "src/kernel.cu"] {
        assert!(guide.contains(&fs::read_to_string(root().join(EXAMPLE).join(file))?), "{file}");
    }
    Ok(())
}

/// Both crates are outside the workspace, so the other CI steps do not check them.
#[test]
fn both_crates_pass_rustfmt_and_clippy() -> Result<()> {
    for dir in [EXAMPLE, CHECK] {
        for arguments in ["fmt --check", "clippy --all-targets --all-features -- -Dwarnings"] {
            cargo_in(dir, arguments, Setup::Runtime, BOTH_13)?.run()?;
        }
    }
    Ok(())
}
