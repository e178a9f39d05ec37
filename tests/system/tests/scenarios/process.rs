//! Other libraries already in the process, privileged programs, and damaged libraries.

use std::fs;
use std::process::Command;

use testkit::process::Run;

use crate::machine::{Machine, PROBES};
use crate::sub_libraries::cublas_pair;

#[test]
fn a_copy_in_the_process_is_recognized_under_any_file_name() {
    for name in ["libOpenCL-1a2b3c4d.so", "libsimulator-rt.so"] {
        let mut machine = Machine::new("renamed");
        machine.icd_loader("usr/lib/libOpenCL.so.1", 1);
        let copy = machine.icd_loader(&format!("wheel.libs/{name}"), 7);
        let run = machine.set("LD_PRELOAD", copy).run("platforms load:OpenCL mapped:OpenCL");
        run.has("7 platforms").has(&format!("OpenCL ~/wheel.libs/{name}\n")).has("mapped false");
    }
    let mut machine = Machine::new("renamed");
    machine.toolkit("usr/local/cuda", 13000);
    fs::rename(machine.library("own/libcudart.so.12", "", &[]), machine.path("own/x.so")).unwrap();
    let run = machine.point("LD_PRELOAD", "own/x.so").run("load:cudart load:cublas");
    run.has("cudart ~/own/x.so\n").has("cublas ~/usr/local/cuda/lib64/libcublas.so.13\n");
}

#[test]
fn a_users_module_with_a_librarys_name_is_ignored() {
    for name in ["cublas.so", "libcublas.so"] {
        let mut machine = Machine::new("lookalike");
        machine.toolkit("usr/local/cuda", 12000);
        let module = machine.library(&format!("own/{name}"), "void PyInit_cublas() {}", &[]);
        machine.set("LD_PRELOAD", module).run("load:cublas").has("cublas ~/usr/local/cuda/");
    }
}

#[test]
fn a_tracer_sees_the_call_and_reaches_the_library() {
    let mut machine = Machine::new("tracer");
    cublas_pair(&machine, "usr/lib", 100);
    let source = r#"#define _GNU_SOURCE
        #include <dlfcn.h>
        int cublasCreate_v2(void *handle) {
            int (*next)(void *) = dlsym(RTLD_NEXT, "cublasCreate_v2");
            return 5000 + next(handle);
        }"#;
    let tracer = machine.library("tools/libtracer.so", source, &[]);
    let run =
        machine.set("LD_PRELOAD", tracer).run("create load:cublas symbol:cublas:cublasCreate_v2");
    run.has("create 5100\n").has("cublas ~/usr/lib/").has("cublasCreate_v2 Some(5100)");
}

#[test]
fn symbol_returns_any_export_of_the_library_and_none_of_a_dependency() {
    let machine = Machine::new("symbol");
    cublas_pair(&machine, "usr/lib", 100);
    let run = machine.run("symbol:cublasLt:which_lt symbol:cublas:which_lt symbol:cublas:absent");
    assert_eq!(run.0, "which_lt Some(100)\nwhich_lt None\nabsent None\n");
}

#[test]
fn each_failure_has_its_kind() {
    let mut machine = Machine::new("kinds");
    machine.file("text.so", "no library");
    machine.empty_library("other.so");
    assert_eq!(
        machine.run("kind:curand kind_from:absent.so kind_from:other.so kind_from:text.so").0,
        "curand Some(NotInstalled)\nSome(Misconfigured)\nSome(Misconfigured)\nSome(WouldNotLoad)\n"
    );
    machine.point("CURAND_LIB_DIR", "out").run("kind:curand").has("Some(Misconfigured)");
}

#[test]
fn a_set_group_id_program_trusts_no_variable() {
    for (variable, value) in [
        ("CUBLAS_LIB_DIR", "usr/lib"),
        ("CUDA_PATH", "usr"),
        ("VIRTUAL_ENV", "usr"),
        ("HOME", "home"),
        ("GPU_COMPUTE_SYS_SYSROOT", ""),
    ] {
        let mut machine = Machine::new("set-group-id");
        machine.cuda_libraries("usr/lib", 12);
        machine.cuda_libraries("home/.local/lib/python3.12/site-packages/nvidia/cu13/lib", 13);
        machine
            .set("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent")
            .point(variable, value)
            .set("GPU_COMPUTE_SYS_TRACE", "1");
        machine.start(Command::new(&PROBES[1].0).arg("load:cublas")).has("cublas ~/");
        let run =
            machine.start(Command::new(machine.set_group_id(&PROBES[1].0)).arg("load:cublas"));
        run.lacks("~").lacks("gpu-compute-sys:").lacks("no effect");
        // The search now sees this machine's real directories, which may have a cuBLAS.
        if !run.0.starts_with("cublas /") {
            run.has("environment variables are ignored").has("file capabilities");
        }
    }
}

#[test]
fn a_fifo_with_a_librarys_name_is_refused() {
    let fifo = |machine: &Machine, path: &str| {
        fs::remove_file(machine.file(path, "")).unwrap();
        Command::new("mkfifo").arg(machine.path(path)).run().unwrap();
    };
    let mut machine = Machine::new("fifo");
    cublas_pair(&machine, "usr/local/cuda/lib64", 100);
    machine.empty_library("usr/local/cuda/lib64/libcurand.so.10");
    for name in ["libcublas.so.12", "libcublasLt.so.12", "libcudart.so.12", "libcuda.so.1"] {
        fifo(&machine, &format!("pipes/{name}"));
    }
    for path in ["etc/ld.so.cache", "etc/ld.so.conf", "usr/local/cuda/include/curand.h"] {
        fifo(&machine, path);
    }
    let refusal = "libcudart.so.12\" cannot be used: it is not a regular file";
    machine.point("LD_LIBRARY_PATH", "pipes").build().unwrap().exports("CUDART_LINK", "runtime");
    machine.run("create load:cudart").has("create 100\n").has(refusal);
    machine.run("load_from:pipes/libcudart.so.12").has(refusal);
    fs::remove_file(machine.path("usr/local/cuda/lib64/libcublasLt.so.12")).unwrap();
    fs::remove_file(machine.path("pipes/libcublas.so.12")).unwrap();
    machine.run("load:cublas").has("libcublasLt.so.12\" cannot be used: it is not a regular file");
}

#[test]
fn a_file_that_is_not_the_library_is_skipped() {
    let mut machine = Machine::new("not-the-library");
    machine.toolkit("usr/local/cuda", 12000);
    machine.library("own/libcublas.so", "void PyInit_cublas() {}", &[]);
    machine.file("own/libcurand.so.10", "a download's error page");
    let other = machine.library("own/libcurand.so.11", "", &[]);
    fs::rename(other, machine.path("own/libcudart.so.12")).unwrap();
    crate::finding::assert_toolkit(machine.point("LD_LIBRARY_PATH", "own"), "usr/local/cuda", 12);
}
