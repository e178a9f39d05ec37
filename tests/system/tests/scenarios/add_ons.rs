//! Add-ons, which are versioned separately from the toolkit, with NCCL as the example.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use testkit::probe::BuildScript;

use crate::building::program;
use crate::machine::{Machine, Text, archive};
use crate::plugins::{PYTHON, ask_for};

const WHEELS: &str = "venv/lib/python3.12/site-packages/nvidia";

/// Loads NCCL first, so that a test would notice if NCCL decided the CUDA major version.
const MAIN: &str = r#"use gpu_compute_sys::{cudart, nccl::{self, *}};
fn main() {
    let null = std::ptr::null_mut();
    println!("{:?}", unsafe { (ncclGetVersion(&mut 0), ncclMemFree(null)) });
    for loaded in [nccl::load(), cudart::load()] {
        match loaded {
            Ok(library) => println!("uses {}", library.path().display()),
            Err(error) => println!("{:?}: {error}", error.kind()),
        }
    }
}"#;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| program("add-on", "nccl", MAIN));

/// Installs a mock NCCL, and returns the line that the program prints when it uses that file.
/// `version` is in NCCL's format, such as `2.28.9+cuda12.9`.
fn nccl(machine: &Machine, dir: &str, version: &str) -> String {
    let source = format!(
        r#"const char *texts[] = {{"1+cudaMalloc", "NCCL version {version}"}};
           int ncclGetVersion() {{ return 0; }}"#
    );
    machine.library(&format!("{dir}/libnccl.so.2"), &source, &[]);
    format!("uses ~/{dir}/libnccl.so.2\n")
}

fn start(machine: &Machine) -> Text {
    machine.start(&mut Command::new(&*PROGRAM))
}

#[test]
fn without_nccl_calls_return_a_status_and_the_error_names_the_package() {
    let mut machine = Machine::new("add-on-missing");
    start(&machine).has("(ncclSystemError, ncclSystemError)").has("NotInstalled: cannot load NCCL");
    machine.toolkit("usr/local/cuda", 12040);
    start(&machine).has("`pip install nvidia-nccl-cu12`").has("libnccl2").has("set NCCL_HOME");

    machine.library("usr/lib/libnccl.so.3", "int ncclGetVersion() { return 0; }", &[]);
    start(&machine).has("is not of a supported release (NCCL 2.18 to 2.x)");
    let used = nccl(&machine, "usr/lib", "2.18.1+cuda12.1");
    start(&machine).has("(ncclSuccess, ncclInvalidUsage)").has(&used);
    start(machine.point("NCCL_LIB_DIR", "usr"))
        .has("Misconfigured")
        .has("help: set NCCL_LIB_DIR to");
}

#[test]
fn another_library_under_its_name_is_refused() {
    let machine = Machine::new("add-on-impostor");
    let zlib = machine.library("libz.so.1", "void inflate() {}", &[]);
    machine.file("usr/lib/libnccl.so.2", fs::read(zlib).unwrap());
    start(&machine)
        .has("is some other library: it does not export ncclGetVersion")
        .lacks("uses ~/usr");
}

#[test]
fn it_is_found_in_each_kind_of_install() {
    let sdk = "opt/nvidia/hpc_sdk/Linux_x86_64/25.3";
    let (wheel, in_sdk) = (format!("{WHEELS}/nccl/lib"), format!("{sdk}/comm_libs/12.8/nccl/lib"));
    for (dir, variable, value) in [
        (&*wheel, "VIRTUAL_ENV", "venv"),
        (&wheel, "CUDA_PATH", &format!("{WHEELS}/cu13")),
        (&wheel, "LD_LIBRARY_PATH", &format!("{WHEELS}/cu13/lib")),
        (&wheel, "CUDART_LIB_DIR", &format!("{WHEELS}/cu13/lib")),
        ("conda/lib", "CONDA_PREFIX", "conda"),
        ("usr/lib/x86_64-linux-gnu", "UNUSED", ""),
        ("usr/lib64", "UNUSED", ""),
        (&in_sdk, "UNUSED", ""),
        (&format!("{sdk}/comm_libs/nccl/lib"), "NVHPC_ROOT", sdk),
        ("source/build/lib", "NCCL_HOME", "source"),
        ("source/build/lib", "NCCL_HOME", "source/build/"),
        ("unpacked/lib", "NCCL_ROOT", "unpacked"),
        ("unpacked/lib", "NCCL_HOME", "unpacked/lib/"),
        ("flat", "NCCL_HOME", "flat"),
    ] {
        let mut machine = Machine::new("add-on-installs");
        machine.cuda_libraries(format!("{WHEELS}/cu13/lib"), 13);
        machine.toolkit(&format!("{sdk}/cuda/12.8"), 12080);
        let used = nccl(&machine, dir, "2.28.9+cuda13.0");
        start(machine.point(variable, value)).has(&used);
    }
}

#[test]
fn nccl_matches_the_cuda_major_version_in_use_and_does_not_decide_it() {
    let mut machine = Machine::new("add-on-majors");
    machine.toolkit("usr/local/cuda", 13000);
    machine.toolkit("twelve", 12040);
    let for_12 = nccl(&machine, &format!("{WHEELS}/nccl/lib"), "2.32.7+cuda12.9");
    let for_13 = nccl(&machine, "usr/lib", "2.27.7+cuda13.0");
    machine.point("VIRTUAL_ENV", "venv").set("GPU_COMPUTE_SYS_TRACE", "1");
    start(&machine)
        .has(&for_13)
        .has("libcudart.so.13\n")
        .has("built for CUDA 12, and CUDA 13 is in use");
    start(machine.point("CUDA_PATH", "twelve")).has(&for_12).has("uses ~/twelve/");

    // An install that the user named is used as it is, both for NCCL and for the toolkit.
    start(machine.point("NCCL_HOME", "usr"))
        .has(&for_13)
        .has("uses ~/twelve/")
        .has("warning: it is built for CUDA 13, and CUDA 12 is in use");
    machine.set("NCCL_HOME", "").point("LD_PRELOAD", "usr/lib/libnccl.so.2");
    start(&machine).has(&for_13).has("uses ~/twelve/");
}

#[test]
fn an_nccl_that_is_too_old_or_cannot_run_loses_to_a_later_install() {
    let mut machine = Machine::new("add-on-defects");
    machine.gpu(12040, [9, 0]);
    nccl(&machine, "conda/lib", "2.32.7+cuda13.0");
    start(machine.point("CONDA_PREFIX", "conda"))
        .has("DriverTooOld")
        .has("pip install nvidia-nccl-cu12");
    let old = nccl(&machine, "usr/local/lib", "2.17.1+cuda12.1");
    start(&machine).has(&old);
    let sound = nccl(&machine, "usr/lib", "2.18.1+cuda12.1");
    start(&machine).has(&sound);
}

#[test]
fn in_python_it_is_the_copy_that_pytorch_will_load() {
    let mut machine = Machine::new("add-on-python");
    machine.toolkit("toolkit", 13000);
    nccl(&machine, "toolkit/lib64", "2.28.9+cuda13.0");
    nccl(&machine, "site-packages/nvidia/nccl/lib", "2.27.5+cuda12.9");
    machine.point("CUDA_HOME", "toolkit").point("NCCL_HOME", "toolkit");
    ask_for("nccl", &machine, PYTHON, "site-packages/extension")
        .has("~/site-packages/nvidia/nccl/");
    ask_for("nccl", &machine, PYTHON, "elsewhere").has("~/toolkit/lib64/libnccl.so.2");
}

#[test]
fn a_build_links_it_in_each_mode_and_tells_dependents() {
    let mut machine = Machine::new("add-on-modes");
    machine.script = Some(BuildScript::build("cudart nccl std").unwrap());
    machine.toolkit("usr/local/cuda", 13000);
    machine.build().unwrap().exports("NCCL_LINK", "runtime").lacks("NCCL_INCLUDE_DIR=~");
    machine.set("GPU_COMPUTE_SYS_LINK", "shared").build().unwrap_err().has("nvidia-nccl-cu13");

    nccl(&machine, "source/build/lib", "2.28.9+cuda13.0");
    let header = "#define NCCL_MAJOR 2\n#define NCCL_MINOR 28\n#define NCCL_PATCH 9\n";
    machine.file("source/build/include/nccl.h", header);
    let build = machine.point("NCCL_HOME", "source").build().unwrap();
    build.has("verbatim=libnccl.so.2\n").exports("NCCL_VERSION", "2.28.9");
    build.exports("NCCL_INCLUDE_DIR", "~/source/build/include");
    build.exports("CUDART_INCLUDE_DIR", "~/usr/local/cuda/include");

    machine.file("usr/local/cuda/lib64/libcudart_static.a", archive(&[]));
    machine.set("GPU_COMPUTE_SYS_LINK", "static").build().unwrap_err().has("libnccl_static.a");
    let built_for =
        |cuda: &str| [archive(&[]), format!("version 2.28.9+cuda{cuda}\0").into()].concat();
    machine.file("source/build/lib/libnccl_static.a", built_for("12.9"));
    machine.build().unwrap_err().has("static archives share one CUDA runtime");
    machine.file("source/build/lib/libnccl_static.a", built_for("13.0"));
    let directives = machine.build().unwrap().0;
    let place = |name| directives.find(&format!("verbatim={name}")).unwrap();
    assert!(place("libnccl_static.a") < place("libcudart_static.a"));

    fs::remove_dir_all(machine.path("source")).unwrap();
    machine.set("GPU_COMPUTE_SYS_LINK", "").build().unwrap().has("warning=NCCL_HOME is ignored");
}
