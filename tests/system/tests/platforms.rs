//! `cargo xtask platforms`: other targets, all built with the oldest Rust that the crate supports.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use abi_check::{Build, Compiler, Headers};
use locate::catalog::Family;
use testkit::oldest::*;
use testkit::probe::PHILOX;
use testkit::process::{Run, build_program, cargo, work_dir};
use testkit::project::all_libraries;
use testkit::releases::Pin;
use testkit::setup::{system, wheels};

const DEFAULT_LIBRARIES: &str = "curand cublas opencl";

fn cargo_for(target: &str, arguments: &str, features: &str) -> Command {
    let mut command = cargo(arguments);
    command.args(["--no-default-features", "--features", features]);
    retarget(&mut command, target).unwrap();
    command
}

/// Type-checks the crate, its tests and its examples, with and without `dynamic-loading`.
fn type_check(target: &str, libraries: &str) {
    for mode in ["", "dynamic-loading"] {
        let output = cargo_for(target, "check --all-targets", &format!("{libraries} {mode}"))
            .output()
            .unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !messages.contains("--> "), "{messages}");
    }
}

fn check_abi(target: &'static str, libraries: &str, program: &'static str) {
    let configure = |cargo: &mut Command| retarget(cargo, target).unwrap();
    let bindings =
        Build { features: libraries, configure: &configure, ..Build::default() }.bindings();
    let opencl = Headers::of(Pin::newest(Family::OpenCl)).unwrap();
    let cuda =
        libraries.contains("cublas").then(|| Headers::of(Pin::newest(Family::Cuda)).unwrap());
    let headers: Vec<&Headers> = cuda.iter().chain([&opencl]).collect();
    let compilers = [Compiler { program, target: Some(target) }];
    abi_check::check_all(target, &bindings.unwrap(), &headers, &compilers).unwrap();
}

/// Returns a sysroot whose `/usr/lib` is the wheel's directory, so that `auto` links cuRAND.
fn as_system(curand: &wheels::Toolkit) -> PathBuf {
    let sysroot = work_dir("sysroot").unwrap();
    fs::create_dir_all(sysroot.join("usr")).unwrap();
    let _ = fs::remove_file(sysroot.join("usr/lib"));
    let dir = curand.library("curand").unwrap().with_file_name("");
    std::os::unix::fs::symlink(dir, sysroot.join("usr/lib")).unwrap();
    sysroot
}

#[test]
fn aarch64_linux_is_checked_and_runs_under_qemu() {
    system::install(&["g++-aarch64-linux-gnu", "qemu-user"]).unwrap();
    type_check(AARCH64, &all_libraries());
    check_abi(AARCH64, DEFAULT_LIBRARIES, "aarch64-linux-gnu-g++");

    let curand =
        wheels::foreign_curand(&["manylinux_2_27_aarch64", "manylinux2014_aarch64"]).unwrap();
    let qemu = |program: PathBuf| {
        let mut qemu = Command::new("qemu-aarch64");
        qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program).env_remove("CUDA_PATH");
        qemu.env("VIRTUAL_ENV", &curand.prefix);
        qemu
    };
    let features = format!("{DEFAULT_LIBRARIES} dynamic-loading");
    let tests = build_program(&mut cargo_for(AARCH64, "build --test libraries", &features));
    let printed = qemu(tests.unwrap()).arg("curand::").read().unwrap();
    for test in ["philox_gives_the_known_words", "host_generators_give_the_known_values"] {
        assert!(printed.contains(&format!("{test} ... ok")), "{printed}");
    }

    let mut linked = cargo("build --package probe");
    retarget(&mut linked, AARCH64).unwrap();
    linked.env("VIRTUAL_ENV", &curand.prefix).env("GPU_COMPUTE_SYS_SYSROOT", as_system(&curand));
    let mut run = qemu(build_program(&mut linked).unwrap());
    run.env("LD_LIBRARY_PATH", curand.library("curand").unwrap().parent().unwrap());
    assert_eq!(
        run.args(["mapped:curand", "philox"]).read().unwrap(),
        format!("curand mapped true\n{PHILOX}")
    );
}

#[test]
fn windows_is_checked() {
    system::install(&["g++-mingw-w64-x86-64-posix"]).unwrap();
    type_check(WINDOWS_MSVC, &all_libraries());
    // MSVC's C++ headers are not available here, so the bindings are compared with MinGW.
    check_abi(WINDOWS_MSVC, DEFAULT_LIBRARIES, "x86_64-w64-mingw32-g++");
}

#[test]
fn opencl_is_checked_on_apple_silicon() {
    type_check(APPLE, "opencl");
    check_abi(APPLE, "opencl", "clang++");
}

#[test]
fn opencl_is_type_checked_on_android() {
    type_check(ANDROID, "opencl");
}

#[test]
fn opencl_is_checked_on_a_32_bit_target() {
    type_check(I686, "opencl");
    check_abi(I686, "opencl", "clang++");
}
