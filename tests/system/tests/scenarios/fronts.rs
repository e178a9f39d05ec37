//! A library that opens its own parts, and aborts without them, by the example of cuDNN.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use locate::catalog::CUDNN;
use testkit::probe::BuildScript;
use testkit::process::{Run, build_program, root, work_dir};
use testkit::project::dependency;

use crate::building::{cargo, project};
use crate::machine::{Machine, Text, archive};

const WHEELS: &str = "venv/lib/python3.12/site-packages/nvidia";

const MAIN: &str = r#"use gpu_compute_sys::{cublas_lt, cudnn::{self, *}};
fn main() {
    if let Some(file) = std::env::var_os("FILE") {
        println!("{:?}", unsafe { cudnn::load_from(file) }.err());
    }
    println!("{:?}", unsafe { (cudnnGetVersion(), cudnnCreate(&mut std::ptr::null_mut())) });
    for loaded in [cudnn::load(), cublas_lt::load()] {
        match loaded {
            Ok(library) => println!("uses {}", library.path().display()),
            Err(error) => println!("{:?}: {error}", error.kind()),
        }
    }
}"#;

/// As the real one, it tries longer names first. Its version is the mark of the part that answered.
const FRONT: &str = r#"#include <dlfcn.h>
    #include <stdlib.h>
    static void *needed(void *handle) { if (!handle) abort(); return handle; }
    long cudnnGetVersion(void) {
        void *part = dlopen("libcudnn_graph.so.9.20.0", RTLD_LAZY);
        return *(int *)dlsym(needed(part ? part : dlopen("libcudnn_graph.so.9", RTLD_LAZY)), "mark");
    }
    int cudnnCreate(void) { return !needed(dlopen(LT, RTLD_LAZY)); }"#;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let manifest = dependency(root(), "cudnn cublas dynamic-loading");
    let (project, _guard) = project("front", &manifest, &[("src/main.rs", MAIN)]);
    let built = build_program(&mut cargo(&project, &Machine::new("front"), "build")).unwrap();
    let kept = work_dir("probes").unwrap().join("front");
    Command::new("cp").arg(built).arg(&kept).run().unwrap();
    kept
});

/// cuDNN 9.20 under `root`, with the names that wheels have.
fn cudnn(machine: &Machine, root: &str, cuda: u32, mark: u32) {
    let lt = format!("\"libcublasLt.so.{cuda}\"");
    let header = "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 20\n#define CUDNN_PATCHLEVEL 0\n";
    machine.file(format!("{root}/include/cudnn_version.h"), header);
    machine.library(
        &format!("{root}/lib/libcudnn.so.9"),
        &format!("#define LT {lt}\n{FRONT}"),
        &[],
    );
    for part in &CUDNN.files.parts[..7] {
        machine.empty_library(format!("{root}/lib/lib{}.so.9", part.stem));
    }
    machine.library(
        &format!("{root}/lib/libcudnn_graph.so.9"),
        &format!("int mark = {mark};"),
        &[],
    );
    machine.library(&format!("{root}/lib/libcudnn_adv.so.9"), &format!("char name[] = {lt};"), &[]);
}

fn cublas_lt(machine: &Machine, dir: &str, major: u32) {
    machine.cuda_libraries(dir, major);
    machine.library(&format!("{dir}/libcublasLt.so.{major}"), "", &[]);
}

fn with_toolkit(name: &str) -> Machine {
    let machine = Machine::new(name);
    cublas_lt(&machine, "usr/local/cuda/lib64", 13);
    machine
}

fn start(machine: &Machine) -> Text {
    machine.start(&mut Command::new(&*PROGRAM))
}

fn works_as(mark: u32) -> String {
    format!("({mark}, CUDNN_STATUS_SUCCESS)")
}

const FAILS: &str = "(0, CUDNN_STATUS_NOT_INITIALIZED)";

#[test]
fn it_is_found_in_each_kind_of_install() {
    for (root, variable, value) in [
        (&*format!("{WHEELS}/cudnn"), "VIRTUAL_ENV", "venv"),
        ("conda", "CONDA_PREFIX", "conda"),
        ("usr", "UNUSED", ""),
        ("archive", "CUDNN_PATH", "archive"),
        ("archive", "CUDNN_ROOT", "archive"),
    ] {
        let mut machine = with_toolkit("front-installs");
        cudnn(&machine, root, 13, 1);
        start(machine.point(variable, value)).has(&works_as(1));
    }
}

#[test]
fn an_install_that_lacks_a_part_or_has_one_cut_short_is_passed_over_or_named() {
    for (part, is_cut) in CUDNN.files.parts[..7].iter().zip([false, true].into_iter().cycle()) {
        let mut machine = with_toolkit("front-broken");
        cudnn(&machine, "broken", 13, 1);
        let name = format!("lib{}.so.9", part.stem);
        let file = machine.path("broken/lib").join(&name);
        if is_cut {
            fs::write(&file, &fs::read(&file).unwrap()[..1000])
        } else {
            fs::remove_file(file)
        }
        .unwrap();
        start(machine.point("CUDNN_PATH", "broken")).has(FAILS).has("WouldNotLoad").has(&name);
        // One that the process holds is no better.
        start(machine.point("LD_PRELOAD", "broken/lib/libcudnn.so.9")).has(FAILS).has(&name);
        cudnn(&machine, "usr", 13, 2);
        start(machine.set("LD_PRELOAD", "")).has(&works_as(2));
    }
}

#[test]
fn a_later_release_needs_its_later_parts() {
    let mut machine = with_toolkit("front-later");
    cudnn(&machine, "own", 13, 1);
    let header = machine.path("own/include/cudnn_version.h");
    fs::write(&header, fs::read_to_string(&header).unwrap().replace("20", "21")).unwrap();
    start(machine.point("CUDNN_PATH", "own"))
        .has(FAILS)
        .has("lacks libcudnn_engines_tensor_ir.so.9");
}

#[test]
fn its_parts_come_from_one_install_whatever_the_loaders_path_has() {
    let mut machine = with_toolkit("front-mixed");
    cudnn(&machine, "own", 13, 1);
    cudnn(&machine, "other", 13, 2);
    machine.point("CUDNN_PATH", "own").point("LD_LIBRARY_PATH", "other/lib");
    start(&machine).has(&works_as(1)).has("uses ~/own/");

    start(machine.point("LD_PRELOAD", "other/lib/libcudnn_graph.so.9")).has("uses ~/other/");
    machine.set("LD_PRELOAD", "");

    // Nothing keeps the front from taking this name, so the install that has it is used whole.
    machine.link("other/lib/libcudnn_graph.so.9.20.0", "other/lib/libcudnn_graph.so.9");
    start(&machine).has(&works_as(2)).has("uses ~/other/");
    start(machine.point("CUDNN_LIB_DIR", "own/lib")).has(FAILS).has("is a part of another install");
}

#[test]
fn it_gets_the_cublas_lt_of_its_own_major_and_the_program_keeps_its_own() {
    let mut machine = with_toolkit("front-helpers");
    cudnn(&machine, &format!("{WHEELS}/cudnn"), 12, 1);
    machine.point("CUDNN_PATH", format!("{WHEELS}/cudnn"));
    start(&machine).has(FAILS).has("it needs the cuBLASLt of CUDA 12");
    cublas_lt(&machine, &format!("{WHEELS}/cublas/lib"), 12);
    start(&machine).has(&works_as(1)).has("uses ~/usr/local/cuda/lib64/libcublasLt.so.13");
    machine.set("CUDNN_PATH", "").point("FILE", format!("{WHEELS}/cudnn/lib/libcudnn.so.9"));
    start(&machine).has("None\n").has(&works_as(1));
}

#[test]
fn version_8_is_not_called() {
    let machine = with_toolkit("front-eight");
    machine.library("usr/lib/libcudnn.so.8", "long cudnnGetVersion(void) { return 8; }", &[]);
    start(&machine)
        .has(FAILS)
        .has("libcudnn.so.8\" is not of a supported release (cuDNN 9.0 to 9.x)");
}

#[test]
fn each_mode_calls_it_through_the_loader() {
    let mut machine = with_toolkit("front-modes");
    machine.script = Some(BuildScript::build("cudart cudnn std").unwrap());
    machine.file("usr/local/cuda/lib64/libcudart_static.a", archive(&[]));
    cudnn(&machine, "usr", 13, 1);
    // Where NVIDIA's Debian package has it.
    let multiarch = format!("usr/include/{}-linux-gnu", std::env::consts::ARCH);
    fs::create_dir(machine.path(&multiarch)).unwrap();
    fs::rename(
        machine.path("usr/include/cudnn_version.h"),
        machine.path(&multiarch).join("cudnn_version.h"),
    )
    .unwrap();
    for mode in ["auto", "shared", "static"] {
        let build = machine.set("GPU_COMPUTE_SYS_LINK", mode).build().unwrap();
        build
            .exports("CUDNN_LINK", "shared")
            .exports("CUDNN_CALLS", "loaded")
            .exports("CUDNN_VERSION", "9.20.0");
    }
}

#[test]
fn the_windows_installer_has_a_build_for_each_cuda_and_the_one_in_use_is_taken() {
    let mut machine = Machine::new("front-windows");
    machine.script = Some(BuildScript::build("cudart cudnn std").unwrap());
    let root = "Program Files/NVIDIA/CUDNN/v9.20";
    for (cuda, dir) in [(12, "12.9"), (13, "13.1/x64")] {
        for stem in CUDNN.files.parts[..7].iter().map(|it| it.stem).chain(["cudnn"]) {
            machine
                .file(format!("{root}/bin/{dir}/{stem}64_9.dll"), format!("cublasLt64_{cuda}.dll"));
        }
        machine.file(format!("cuda-{cuda}/bin/cudart64_{cuda}.dll"), "");
    }
    machine.file(format!("{root}/include/12.9/cudnn_version.h"), "");
    machine.point("ProgramFiles", "Program Files");
    for (cuda, dir) in [(12, "12.9"), (13, "13.1/x64")] {
        let build = machine
            .point("CUDA_PATH", format!("cuda-{cuda}"))
            .build_for("x86_64-pc-windows-msvc")
            .unwrap();
        build.exports("CUDNN_LIB_DIR", &format!("~/{root}/bin/{dir}"));
        build.exports("CUDNN_INCLUDE_DIR", &format!("~/{root}/include/12.9"));
    }
}
