//! The examples, copied into a user's crate that depends on this one alone.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use testkit::process::{build_programs, root};
use testkit::project::{Project, all_libraries, dependency};

use crate::machine::{Machine, Text};

const ON_THE_CPU: &str = "338350, says the CPU";

/// The built examples by name. The OpenCL layer is built too, as the crate's library.
static COPIES: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
    let copy = |example: fs::DirEntry| {
        let place = match example.file_name().to_str().unwrap() {
            "opencl_layer.rs" => "src/lib.rs".to_owned(),
            name => format!("src/bin/{name}"),
        };
        (place, fs::read_to_string(example.path()).unwrap())
    };
    let examples = fs::read_dir(root().join("examples")).unwrap();
    let files = examples.map(Result::unwrap).filter(|it| it.path().is_file());
    let copies: Vec<(String, String)> = files.map(copy).collect();
    let files: Vec<(&str, &str)> = copies.iter().map(|(place, text)| (&**place, &**text)).collect();
    let manifest = dependency(root(), &(all_libraries() + " dynamic-loading"))
        + "[lib]\ncrate-type = [\"cdylib\"]";
    let project = Project::new("copied_examples", &manifest, &files).unwrap();
    build_programs(&mut project.cargo("build")).unwrap().into_iter().collect()
});

fn gpu_or_cpu(machine: &Machine) -> Text {
    machine.start(&mut Command::new(&COPIES["gpu_or_cpu"]))
}

#[test]
fn a_copy_of_gpu_or_cpu_falls_back_without_cuda() {
    let printed = gpu_or_cpu(&Machine::new("example-without-cuda"));
    printed.has("Not using the GPU: cannot load cuBLAS").has(ON_THE_CPU);
}

#[test]
fn a_copy_of_gpu_or_cpu_falls_back_whichever_call_fails() {
    let mut machine = Machine::new("example-with-failing-calls");
    machine.gpu(13000, [9, 0]);
    machine.cuda_libraries("usr/lib", 13);
    let call = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #define CALL (puts(__func__), !strcmp(__func__, getenv("FAILING")))
    "#;
    let runtime = "int cudaGetDeviceCount() { return CALL; } int cudaMalloc() { return CALL; }
        int cudaMemcpy() { return CALL; } int cudaFree() { return CALL; }";
    let blas = r#"int cublasCreate_v2(char **handle) { return CALL || !(*handle = "handle"); }
        int cublasSdot_v2() { return CALL; } int cublasDestroy_v2() { return CALL; }"#;
    machine.library("usr/lib/libcudart.so.13", &format!("{call}{runtime}"), &[]);
    machine.library("usr/lib/libcublas.so.13", &format!("{call}{blas}"), &[]);
    for (failing, reason, has_handle) in [
        ("cudaGetDeviceCount", "no GPU is usable: cudaErrorInvalidValue", false),
        ("cublasCreate_v2", "CUBLAS_STATUS_NOT_INITIALIZED", false),
        ("cudaMalloc", "cudaErrorInvalidValue", true),
        ("cudaMemcpy", "cudaErrorInvalidValue", true),
        ("cublasSdot_v2", "CUBLAS_STATUS_NOT_INITIALIZED", true),
    ] {
        let printed = gpu_or_cpu(machine.set("FAILING", failing));
        printed.has(failing).has(&format!("Not using the GPU: {reason}\n")).has(ON_THE_CPU);
        assert_eq!(printed.0.contains("cudaFree\ncublasDestroy_v2"), has_handle, "{printed:?}");
    }
}
