//! Whole Cargo builds of crates that depend on this one.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use locate::catalog::LIBRARIES;
use testkit::process::{Run, build_program, root, target_dir};
use testkit::project::{Project, dependency};

use crate::machine::{Machine, Text};

const DEFAULT: &str = "curand cublas opencl bindgen std";
pub const PRINT_VERSION: &str = r#"fn main() {
    let mut version = 0;
    let status = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut version) };
    println!("{status:?} {version}");
}"#;
pub const CURAND: &str = "int curandGetVersion(int *version) { *version = 42; return 0; }";

/// Creates a project and takes a lock. The projects share a target directory, in which each build
/// replaces the previous build's links.
pub fn project(
    name: &str,
    manifest: &str,
    files: &[(&str, &str)],
) -> (Project, MutexGuard<'static, ()>) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let guard = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    (Project::new(name, manifest, files).unwrap(), guard)
}

/// Builds a program in `runtime` mode, which can be started in any test sysroot.
pub fn program(name: &str, features: &str, main: &str) -> PathBuf {
    let manifest = dependency(root(), &format!("{features} dynamic-loading"));
    let (project, _guard) = project(name, &manifest, &[("src/main.rs", main)]);
    build_program(&mut cargo(&project, &Machine::new(name), "build")).unwrap()
}

pub fn cargo(project: &Project, machine: &Machine, arguments: &str) -> Command {
    let mut cargo = project.cargo(arguments);
    for (name, _) in std::env::vars_os() {
        let is_searched = ["CU", "GPU_", "CONDA_", "VIRTUAL_ENV", "LD_LIBRARY_PATH"];
        let mut starts = is_searched.into_iter().chain(LIBRARIES.iter().map(|it| it.prefix));
        if starts.any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    machine.apply(&mut cargo);
    cargo
}

/// Runs a Cargo command, checks its status against `succeeds`, and returns stderr and stdout.
#[track_caller]
pub fn output(project: &Project, machine: &Machine, arguments: &str, succeeds: bool) -> Text {
    let output = cargo(project, machine, arguments).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert_eq!(output.status.success(), succeeds, "{text}");
    Text(text)
}

#[test]
fn a_corrected_variable_is_noticed_and_a_second_build_does_nothing() {
    let mut machine = Machine::new("corrected");
    machine.library("right/libcurand.so.10", CURAND, &[]);
    let (project, _guard) =
        project("corrected", &dependency(root(), "curand std"), &[("src/main.rs", PRINT_VERSION)]);
    machine.point("CURAND_LIB_DIR", "wrong");
    output(&project, &machine, "build", false).has("help: set CURAND_LIB_DIR to");
    machine.point("CURAND_LIB_DIR", "right");
    output(&project, &machine, "run", true).has("CURAND_STATUS_SUCCESS 42");
    output(&project, &machine, "build", true).lacks("Compiling");
}

#[test]
fn a_program_that_uses_only_opencl_1_2_links_to_a_1_2_icd_loader() {
    let mut machine = Machine::new("opencl-1-2");
    let loader = "int clGetPlatformIDs(int room, void *out, int *count) { *count = 5; return 0; }
                  void clCreateImage() {}";
    machine.library("usr/lib/libOpenCL.so.1", loader, &[]);
    let main = r#"use gpu_compute_sys::opencl::*;
    fn main() {
        let (mut count, loader) = (0, load().unwrap());
        unsafe { clGetPlatformIDs(0, std::ptr::null_mut(), &mut count) };
        println!("{count} {} {}", loader.version().unwrap(), loader.has("clSVMAlloc"));
    }"#;
    let (project, _guard) =
        project("old-loader", &dependency(root(), "opencl std"), &[("src/main.rs", main)]);
    output(&project, machine.set("GPU_COMPUTE_SYS_LINK", "shared"), "run", true)
        .has("5 1.2.0 false");
}

#[test]
fn without_std_the_crate_needs_only_core_and_leaves_the_search_to_the_linker() {
    // A second panic handler would be an error if anything brought `std` in.
    let library = "#![no_std] pub use gpu_compute_sys::*;
        #[panic_handler] fn halt(_: &core::panic::PanicInfo) -> ! { loop {} }";
    let manifest = dependency(root(), "curand cublas opencl");
    let (project, _guard) = project("bare", &manifest, &[("src/lib.rs", library)]);
    let mut machine = Machine::new("no-std");
    machine.set("GPU_COMPUTE_SYS_PRINT_CONFIG", "1");
    output(&project, &machine, "check", true).has(r#"CURAND_LINK="shared""#);
    machine.set("GPU_COMPUTE_SYS_LINK", "runtime");
    output(&project, &machine, "check", false).has("needs the `std` feature");
}

#[test]
fn static_and_dynamic_loading_may_both_be_asked_for() {
    let manifest = dependency(root(), "curand dynamic-loading") + "other = { path = \"other\" }";
    let other = format!(
        "[package]\nname = \"other\"\nedition = \"2024\"\n[dependencies]\n{}",
        dependency(root(), "curand static")
    );
    let files =
        [("src/main.rs", PRINT_VERSION), ("other/Cargo.toml", &other), ("other/src/lib.rs", "")];
    let (project, _guard) = project("both-modes", &manifest, &files);
    let mut machine = Machine::new("both-modes");
    output(&project, &machine, "run", true).has("CURAND_STATUS_INITIALIZATION_FAILED");
    machine.set("GPU_COMPUTE_SYS_LINK", "static");
    output(&project, &machine, "build", false).has("libcurand_static.a");
}

#[test]
fn an_application_sets_its_rpath_from_the_exported_values() {
    let manual = fs::read_to_string(root().join("docs/linking.md")).unwrap();
    let script =
        manual.split("```").find_map(|block| block.strip_prefix("rust\n// build.rs")).unwrap();
    let files = [("src/main.rs", PRINT_VERSION), ("build.rs", script)];
    let (project, _guard) = project("rpath", &dependency(root(), "curand std"), &files);
    let mut machine = Machine::new("rpath");
    machine.cuda_libraries("odd, but valid/lib", 12);
    machine.library("odd, but valid/lib/libcurand.so.10", CURAND, &[]);
    for mode in ["shared", "runtime"] {
        machine.point("CUDA_PATH", "odd, but valid").set("GPU_COMPUTE_SYS_LINK", mode);
        let program = build_program(&mut cargo(&project, &machine, "build")).unwrap();
        let printed = testkit::probe::on_bare_machine(&mut Command::new(program)).read().unwrap();
        assert_eq!(printed, "CURAND_STATUS_SUCCESS 42\n", "{mode}");
    }
}

#[test]
fn with_no_toolkit_no_clang_and_read_only_sources_the_whole_api_is_there() {
    let mut machine = Machine::new("bare-machine");
    let sources = machine.path("sources");
    testkit::package::unpack_package(&sources).unwrap();
    let uses = "pub use gpu_compute_sys::{cublas::{cublasHgemm, cublasSgemm_64}, \
                cublas_lt::cublasLtMatmulDescInit, curand::load, opencl::cl_khr_semaphore};";
    let (project, _guard) =
        project("read-only", &dependency(&sources, DEFAULT), &[("src/lib.rs", uses)]);
    machine.file("usr/include/CL/cl.h", "");
    machine.point("LIBCLANG_PATH", "out");

    // Root ignores read-only permissions, so check instead that nothing was written.
    let listing =
        || Command::new("find").arg(&sources).args(["-printf", "%p %T@\n"]).read().unwrap();
    let before = listing();
    output(&project, &machine, "check", true)
        .has("using the checked-in CUDA bindings")
        .has("using the checked-in OpenCL bindings")
        .has("install libclang-dev");
    output(&project, &machine, "doc --no-deps --package gpu-compute-sys", true);
    assert!(target_dir().join("doc/gpu_compute_sys/cublas/fn.cublasHgemm.html").is_file());
    assert_eq!(before, listing());

    machine.set("GPU_COMPUTE_SYS_BINDINGS", "checked-in");
    output(&project, &machine, "check", true).lacks("warning");
    machine.set("GPU_COMPUTE_SYS_BINDINGS", "generate");
    output(&project, &machine, "check", false).has("cannot generate the CUDA bindings");
    machine.set("DOCS_RS", "1").set("GPU_COMPUTE_SYS_LINK", "static");
    output(&project, &machine, "check", true).lacks("warning");
}

#[test]
fn libclang_needs_none_of_its_builtin_headers() {
    let (project, _guard) =
        project("no-builtins", &dependency(root(), "opencl bindgen"), &[("src/lib.rs", "")]);
    let mut machine = Machine::new("no-builtins");
    machine.link("usr/include/CL", "/usr/include/CL");
    machine.set("BINDGEN_EXTRA_CLANG_ARGS", "-resource-dir=/nonexistent -nobuiltininc");
    machine.set("GPU_COMPUTE_SYS_BINDINGS", "generate").set("GPU_COMPUTE_SYS_PRINT_CONFIG", "1");
    output(&project, &machine, "check", true).has(r#"BINDINGS="generate""#);
    machine.point("LIBCLANG_PATH", "out");
    output(&project, &machine, "check", false).has("install libclang-dev");
}

#[test]
fn functions_that_are_never_called_add_nothing_to_a_program() {
    let size = |features: &str| {
        let manifest = dependency(root(), &format!("dynamic-loading {features}"));
        let (project, _guard) = project("size", &manifest, &[("src/main.rs", PRINT_VERSION)]);
        let mut build = project.cargo("build --release --config profile.release.strip=true");
        fs::metadata(build_program(&mut build).unwrap()).unwrap().len()
    };
    // cuBLAS and OpenCL have 772 functions, so the margin is under 3 bytes per function.
    let (without, with) = (size("curand"), size("curand cublas opencl"));
    assert!(with < without + 2048, "{with} against {without}");
}
