//! A program that has only `driver` and `nvrtc`, on machines that have no CUDA runtime.

use std::fs;
use std::process::Command;

use testkit::probe::BuildScript;
use testkit::process::{build_program, root};
use testkit::project::dependency;

use crate::building::{cargo, project};
use crate::machine::{Machine, archive};

const MAIN: &str = r#"use gpu_compute_sys::{driver, nvrtc};
fn main() {
    let (mut version, mut major) = (0, 0);
    let statuses = unsafe { (driver::cuDriverGetVersion(&mut version), nvrtc::nvrtcVersion(&mut major, &mut 0)) };
    println!("{statuses:?} {version} {major}\n{:?}\n{:?}", driver::load(), nvrtc::load());
    for describe in [driver::cuGetErrorName, driver::cuGetErrorString].into_iter().filter(|_| version == 0) {
        let mut text = c"unwritten".as_ptr();
        print!("{:?} ", unsafe { (describe(statuses.0, &mut text), std::ffi::CStr::from_ptr(text)) });
    }
}"#;

/// Installs a mock NVRTC. As in CUDA 13.0.2, it opens its builtins by name and has no runpath.
pub fn nvrtc(machine: &Machine, dir: &str, major: u32) {
    let source = format!(
        "#include <dlfcn.h>
         int nvrtcVersion(int *major, int *minor) {{
             *major = {major};
             return dlopen(\"libnvrtc-builtins.so.{major}.4\", RTLD_LAZY) ? 0 : 7;
         }}"
    );
    machine.library(&format!("{dir}/libnvrtc.so.{major}"), &source, &[]);
    machine.library(&format!("{dir}/libnvrtc-builtins.so.{major}.4"), "", &[]);
}

#[test]
fn both_are_found_with_the_builtins_and_fit_each_other() {
    let (project, _guard) = project(
        "kernels",
        &dependency(root(), "driver nvrtc dynamic-loading"),
        &[("src/main.rs", MAIN)],
    );
    let mut machine = Machine::new("driver-nvrtc");
    let program = build_program(&mut cargo(&project, &machine, "build")).unwrap();
    let start = |machine: &Machine| machine.start(&mut Command::new(&program));
    start(&machine)
        .has("(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, NVRTC_ERROR_INTERNAL_ERROR)")
        .has("(CUDA_SUCCESS, \"CUDA_ERROR_SHARED_OBJECT_INIT_FAILED\")")
        .has("(CUDA_SUCCESS, \"the CUDA driver could not be loaded\")")
        .has("install NVIDIA's driver")
        .has("pip install 'cuda-toolkit[nvrtc");

    machine.gpu(12040, [9, 0]);
    nvrtc(&machine, "venv/lib/python3.12/site-packages/nvidia/cu13/lib", 13);
    nvrtc(&machine, "venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", 12);
    start(machine.point("VIRTUAL_ENV", "venv")).has("(CUDA_SUCCESS, NVRTC_SUCCESS) 12040 12\n");

    fs::create_dir(machine.path("compat")).unwrap();
    machine.gpu(13000, [9, 0]);
    fs::rename(machine.path("usr/lib/libcuda.so.1"), machine.path("compat/libcuda.so.1")).unwrap();
    start(machine.point("CUDA_DRIVER_LIB_DIR", "compat"))
        .has("(CUDA_SUCCESS, NVRTC_SUCCESS) 13000 13\n");

    nvrtc(&machine, "own", 12);
    machine.file("own/libnvrtc-builtins.so.12.4", "\x7FELF");
    start(machine.point("NVRTC_LIB_DIR", "own"))
        .has("libnvrtc-builtins.so.12.4\" cannot be used: it is truncated");

    // Without its builtins NVRTC would load, but compile nothing.
    fs::remove_file(machine.path("own/libnvrtc-builtins.so.12.4")).unwrap();
    start(&machine).has("its install lacks").has("nvrtc-builtins");
    machine.set("NVRTC_LIB_DIR", "").set("VIRTUAL_ENV", "").point("LD_LIBRARY_PATH", "own");
    start(&machine).has("INTERNAL_ERROR");
    nvrtc(&machine, "opt/cuda/lib64", 12);
    start(&machine).has("NVRTC_SUCCESS) 13000 12\n").has("~/opt/cuda/lib64/libnvrtc.so.12");
}

#[test]
fn nvrtc_links_in_each_mode_and_the_driver_is_opened_in_each() {
    let mut machine = Machine::new("driver-modes");
    machine.script = Some(BuildScript::build("driver nvrtc std").unwrap());
    machine.gpu(12040, [9, 0]);
    nvrtc(&machine, "opt/cuda/lib64", 12);
    machine.file("opt/cuda/include/cuda.h", "#define CUDA_VERSION 12040\n");
    machine.file("opt/cuda/include/nvrtc.h", "");
    let build = machine.set("GPU_COMPUTE_SYS_LINK", "shared").build().unwrap();
    build
        .has("verbatim=libnvrtc.so.12\n")
        .exports("NVRTC_VERSION", "12")
        .exports("NVRTC_INCLUDE_DIR", "~/opt/cuda/include");
    build.exports("CUDA_DRIVER_LINK", "runtime").exports("CUDA_DRIVER_LIB_DIR", "~/usr/lib");
    build
        .exports("CUDA_DRIVER_VERSION", "12.4.0")
        .has("opened_at_run_time=\"cuda\"")
        .lacks("=libcuda.so");
    assert!(machine.path("out/lib/libnvrtc-builtins.so.12.4").is_file());

    machine.set("GPU_COMPUTE_SYS_LINK", "static");
    for name in ["libnvrtc_static.a", "libnvrtc-builtins_static.a", "libnvptxcompiler_static.a"] {
        machine.build().unwrap_err().has(name);
        machine.file(format!("opt/cuda/lib64/{name}"), archive(&[]));
    }
    machine
        .build()
        .unwrap()
        .has("verbatim=libnvptxcompiler_static.a\n")
        .exports("CUDA_DRIVER_LINK", "runtime");
}

#[test]
fn without_std_the_driver_or_else_a_stub_is_linked() {
    let mut machine = Machine::new("driver-stub");
    machine.script = Some(BuildScript::build("driver").unwrap());
    machine.build().unwrap().has("rustc-link-lib=dylib=cuda\n");
    let stub = machine.library("opt/cuda/lib64/stubs/libcuda.so.1", "", &[]);
    fs::rename(&stub, stub.with_file_name("libcuda.so")).unwrap();
    machine.build().unwrap().has("verbatim=libcuda.so\n");
    assert!(!machine.path("out/lib/libcuda.so.1").exists(), "`cargo run` would get the stub");
    machine.gpu(12040, [9, 0]);
    machine.build().unwrap().has("verbatim=libcuda.so.1\n").exports("CUDA_DRIVER_LINK", "shared");
}
