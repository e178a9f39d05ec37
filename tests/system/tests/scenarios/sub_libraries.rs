//! cuBLAS, its sub-library cuBLASLt, and the NVRTC that they open by name.

use std::fs;
use std::path::Path;

use crate::driver_and_nvrtc::nvrtc;
use crate::machine::Machine;

const CUBLAS: &str = "int which_lt(void); int cublasCreate_v2(void *handle) { return which_lt(); }";

/// Installs a mock cuBLAS whose `cublasCreate` returns the `mark` of the cuBLASLt that it uses.
pub fn cublas_pair(machine: &Machine, dir: &str, mark: u32) {
    let source = format!("int which_lt(void) {{ return {mark}; }}");
    let lt = machine.library(&format!("{dir}/libcublasLt.so.12"), &source, &[]);
    machine.library(&format!("{dir}/libcublas.so.12"), CUBLAS, &[&lt]);
}

fn truncate(file: &Path, kept: fn(usize) -> usize) {
    let bytes = fs::read(file).unwrap();
    fs::write(file, &bytes[..kept(bytes.len())]).unwrap();
}

#[test]
fn cublas_runs_on_its_own_cublas_lt() {
    let mut machine = Machine::new("own-lt");
    cublas_pair(&machine, "usr/local/cuda/lib64", 100);
    cublas_pair(&machine, "other", 200);
    fs::remove_file(machine.path("other/libcublas.so.12")).unwrap();
    machine.point("LD_LIBRARY_PATH", "other");
    for steps in ["create load:cublasLt", "load:cublasLt create"] {
        machine.run(steps).has("create 100\n").has("cublasLt ~/usr/local/cuda/");
    }
    fs::remove_dir_all(machine.path("usr")).unwrap();
    machine.run("load:cublasLt").has("cublasLt ~/other/");
}

#[test]
fn a_truncated_library_or_sub_library_is_an_error_that_names_it() {
    let cuts: [fn(usize) -> usize; 5] = [|_| 0, |_| 30, |_| 1000, |all| all / 2, |all| all - 1];
    for (name, kept) in
        ["libcublas.so.12", "libcublasLt.so.12"].iter().flat_map(|it| cuts.map(|cut| (it, cut)))
    {
        let mut machine = Machine::new("cut-short");
        cublas_pair(&machine, "own", 100);
        truncate(&machine.path("own").join(name), kept);
        for variable in ["LD_LIBRARY_PATH", "CUBLAS_LIB_DIR"] {
            let run = machine.point(variable, "own").run("load:cublas kind:cublas create");
            run.has(&format!("{name}\" cannot be used: it is truncated"));
            run.has("Some(WouldNotLoad)").has("create 1\n");
        }
        machine.run(&format!("load_from:own/{name}")).has("it is truncated");
    }
}

#[test]
fn an_install_without_an_intact_sub_library_is_skipped_and_borrows_none() {
    let damages: [fn(&Path); 2] =
        [|lt| fs::remove_file(lt).unwrap(), |lt| truncate(lt, |all| all / 2)];
    for (harm, other) in damages.into_iter().flat_map(|it| [(it, "listed"), (it, "usr/lib")]) {
        let mut machine = Machine::new("other-lt");
        cublas_pair(&machine, "own/lib", 100);
        cublas_pair(&machine, other, 200);
        harm(&machine.path("own/lib/libcublasLt.so.12"));
        machine.point("CUDA_PATH", "own").point("LD_LIBRARY_PATH", "listed");
        machine.run("create load:cublas").has(&format!("create 200\ncublas ~/{other}/"));
        machine.build().unwrap().exports("CUBLAS_LIB_DIR", &format!("~/{other}"));
        machine
            .point("CUBLAS_LIB_DIR", "own/lib")
            .run("create kind:cublas")
            .has("create 1\n")
            .has("WouldNotLoad");
    }
}

#[test]
fn a_cublas_lt_in_the_process_decides_which_cublas_can_be_used() {
    let mut machine = Machine::new("loaded-part");
    cublas_pair(&machine, "own", 100);
    cublas_pair(&machine, "host", 200);
    machine.point("LD_PRELOAD", "host/libcublasLt.so.12").point("CUBLAS_LIB_DIR", "own");
    machine
        .run("load:cublas")
        .has("libcublasLt.so.12\", which is a sub-library of another install");
    machine.set("CUBLAS_LIB_DIR", "").run("create load:cublas").has("create 200\ncublas ~/host/");
}

/// Spack, Nix and Bazel put each file in its own directory, and PyTorch's older wheels added a hash
/// to each file name.
#[test]
fn a_sub_library_that_the_dynamic_loader_would_find_counts() {
    let mut machine = Machine::new("split");
    let source = "int which_lt(void) { return 100; }";
    let lt = machine.library("store/lt/libcublasLt.so.12", source, &[]);
    machine.library("store/blas/libcublas.so.12", CUBLAS, &[&lt]);
    machine.point("CUBLAS_LIB_DIR", "store/blas").run("load:cublas").has("lacks libcublasLt.so.12");
    machine
        .point("LD_LIBRARY_PATH", "store/lt")
        .run("create load:cublasLt")
        .has("100\ncublasLt ~/store/lt/");

    let lt = machine.library("store/lt/libcublasLt-0a1b2c3d.so.12", source, &[]);
    machine.library(
        "store/blas/libcublas.so.12",
        CUBLAS,
        &[&lt, "-Wl,-rpath,$ORIGIN/../lt".as_ref()],
    );
    machine.set("LD_LIBRARY_PATH", "").run("create").has("create 100");
}

#[test]
fn cublas_lt_finds_the_nvrtc_of_its_wheels_by_name() {
    const NVIDIA: &str = "venv/lib/python3.12/site-packages/nvidia";
    let mut machine = Machine::new("lt-nvrtc");
    let source = r#"#include <dlfcn.h>
        int which_lt(void) {
            int major, (*ask)(int *, int *) = dlsym(dlopen("libnvrtc.so.12", RTLD_LAZY), "nvrtcVersion");
            return ask ? 100 + ask(&major, 0) : 200;
        }"#;
    let lt = machine.library(&format!("{NVIDIA}/cublas/lib/libcublasLt.so.12"), source, &[]);
    machine.library(&format!("{NVIDIA}/cublas/lib/libcublas.so.12"), CUBLAS, &[&lt]);
    machine.point("VIRTUAL_ENV", "venv").run("create").has("create 200");
    nvrtc(&machine, &format!("{NVIDIA}/cuda_nvrtc/lib"), 12);
    machine.run("create").has("create 100");
    machine.run("load:cublasLt symbol:cublasLt:which_lt").has("Some(100)");
    machine.build().unwrap();
    for name in ["libnvrtc.so.12", "libnvrtc-builtins.so.12.4"] {
        assert!(machine.path("out/lib").join(name).is_file(), "`cargo run` would lack {name}");
    }
}
