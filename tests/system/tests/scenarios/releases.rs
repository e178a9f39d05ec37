//! Mixed major versions, releases that are old or too new for the driver, and misleading names.

use std::fs;
use std::process::Command;

use crate::choosing::side_by_side;
use crate::finding::{assert_cuda, assert_toolkit};
use crate::machine::{Machine, PROBES, Text, archive};

fn trace(machine: &Machine, steps: &str) -> Text {
    let mut command = Command::new("/usr/bin/env");
    machine.start(command.arg("GPU_COMPUTE_SYS_TRACE=1").arg(&PROBES[1].0).args(steps.split(' ')))
}

#[test]
fn a_lone_runtime_of_another_major_version_is_used_beside_the_installed_libraries() {
    for (variable, value) in [
        ("LD_LIBRARY_PATH", "own/lib"),
        ("LD_PRELOAD", "own/lib/libcudart.so.12"),
        ("CUDART_LIB_DIR", "own/lib"),
        ("CUDA_PATH", "own"),
    ] {
        let mut machine = Machine::new("mixed");
        machine.toolkit("usr/local/cuda", 13000);
        machine.empty_library("own/lib/libcudart.so.12");
        machine.point(variable, value);
        for steps in ["load:cudart load:cublas load:curand", "load:curand load:cublas load:cudart"]
        {
            let run = machine.run(steps);
            run.has("cudart ~/own/lib/")
                .has("cublas ~/usr/local/cuda/")
                .has("curand ~/usr/local/cuda/");
        }
        trace(&machine, "load:cublas")
            .has("warning: it is built for CUDA 13, and CUDA 12 is in use");
        machine.build().unwrap().has("=libcublas.so.13\n");

        machine.toolkit("opt/cuda", 12000);
        trace(&machine, "load:cublas").has("cublas ~/opt/cuda/").lacks("mixed");
    }
}

#[test]
fn a_process_keeps_its_first_major_version_when_a_variable_changes() {
    let machine = side_by_side("settled");
    let run = machine.run("load:cudart set:CUDA_PATH:~/usr/local/cuda-12.9 load:cublas");
    run.has("libcudart.so.13\n").has("libcublas.so.13\n");
}

#[test]
fn archives_must_have_one_major_version() {
    let mut machine = Machine::new("mixed-archives");
    machine.file("named/lib/libcudart_static.a", archive(&["cudaGetDeviceProperties_v2"]));
    machine.file("opt/cuda/lib/libcudart_static.a", archive(&["cudaLogsCurrent"]));
    for name in ["cublas_static", "cublasLt_static", "curand_static", "culibos"] {
        machine.file(format!("opt/cuda/lib/lib{name}.a"), archive(&[]));
    }
    machine.set("GPU_COMPUTE_SYS_LINK", "static").build().unwrap();
    let error = machine.point("CUDA_PATH", "named").build().unwrap_err();
    error.has("is built for CUDA 13, and CUDA 12 is in use");
}

#[test]
fn cuda_11_7_wins_if_it_is_named_and_otherwise_comes_last() {
    let mut machine = Machine::new("eleven-seven");
    machine.toolkit("usr/local/cuda", 11070);
    assert_toolkit(&machine, "usr/local/cuda", 11);
    trace(&machine, "load:cublas").has("warning: it is older than the supported CUDA 11.8");
    machine.toolkit("opt/cuda", 13000);
    assert_toolkit(&machine, "opt/cuda", 13);
    assert_toolkit(machine.point("CUDA_PATH", "usr/local/cuda"), "usr/local/cuda", 11);
}

#[test]
fn the_toolkit_of_ubuntu_22_04_is_linked_and_loaded() {
    let (machine, dir) =
        (Machine::new("ubuntu"), format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    for (soname, rest) in [
        ("libcudart.so.11.0", "libcudart.so.11.5.117"),
        ("libcurand.so.10", "libcurand.so.10.2.7.107"),
        ("libcublas.so.11", "libcublas.so.11.7.4.6"),
        ("libcublasLt.so.11", "libcublasLt.so.11.7.4.6"),
    ] {
        let file = machine.library(&format!("{dir}/{soname}"), "", &[]);
        fs::rename(&file, file.with_file_name(rest)).unwrap();
        machine.link(&format!("{dir}/{soname}"), &format!("{dir}/{rest}"));
    }
    machine.cuda_headers("usr/include", 11050);
    assert_cuda(&machine, &dir, "usr/include", 11);
    machine.build().unwrap().exports("CUBLAS_CALLS", "linked");
    machine.run("version:cudart").has("cudart 11.5.0\n");
}

#[test]
fn calls_reach_a_library_that_the_driver_cannot_run() {
    let machine = Machine::new("old-driver");
    machine.toolkit("usr/local/cuda", 13000);
    let runtime = "int cudaGetDeviceCount() { return 35; }";
    machine.library("usr/local/cuda/lib64/libcudart.so.13", runtime, &[]);
    machine.gpu(12040, [9, 0]);
    assert_eq!(
        machine.run("kind:curand kind:cublas kind:cudart devices kind:cudart").0,
        "curand None\ncublas Some(DriverTooOld)\ncudart Some(DriverTooOld)\n\
         cudaErrorInsufficientDriver\ncudart Some(DriverTooOld)\n"
    );
    trace(&machine, "load:curand").has("warning: CUDA 13 cannot run on this driver");

    // After `load()` fails in this way, a program can still name a release that runs.
    machine.toolkit("later", 12000);
    let run = machine.run("load:curand kind:cublas set:CUDA_PATH:~/later load:cublas");
    run.has("DriverTooOld").has("cublas ~/later/");
    machine.run("set:CUDA_PATH:~/usr/local/cuda kind:cublas").has("cublas None");
}

#[test]
fn curand_11_is_used() {
    let machine = Machine::new("curand-11");
    machine.toolkit("usr/local/cuda", 13000);
    fs::remove_file(machine.path("usr/local/cuda/lib64/libcurand.so.10")).unwrap();
    machine.library("usr/local/cuda/lib64/libcurand.so.11", "", &[]);
    machine.run("load:curand").has("curand ~/usr/local/cuda/lib64/libcurand.so.11\n");
    machine.build().unwrap().has("verbatim=libcurand.so.11\n");
}

#[test]
fn a_runtime_named_as_another_major_version_is_called_with_its_real_abi() {
    // The mock writes the last byte of CUDA 13's struct. That is beyond the end of CUDA 11's
    // struct, and an adapter would not pass it on.
    let source = "int cudaGetDeviceProperties(char *it) { it[1007] = 1; return 13; } \
        void cudaLogsCurrent() {} void cudaMalloc() {}";
    for (built_as, is_link) in
        [("libcudart.so.13", true), ("libcudart.so.13", false), ("plain.so", false)]
    {
        let mut machine = Machine::new("misnamed");
        let real = machine.library(&format!("real/{built_as}"), source, &[]);
        machine.cuda_headers("own/include", 11080);
        match is_link {
            true => machine.link("own/lib/libcudart.so.11.0", &format!("real/{built_as}")),
            false => drop(machine.file("own/lib/libcudart.so.11.0", fs::read(real).unwrap())),
        }
        machine.toolkit("usr/local/cuda-11.8", 11080);
        machine.toolkit("opt/cuda", 13000);
        machine.link("usr/local/cuda", "usr/local/cuda-11.8");
        let run = machine.point("CUDA_PATH", "own").run("properties load:cudart load:cublas");
        run.has("properties 13\n").has("cudart ~/own/").has("libcublas.so.13\n");
        machine.empty_library("usr/lib/libOpenCL.so.1");
        machine.set("GPU_COMPUTE_SYS_LINK", "shared").build().unwrap();
        machine.built().has("cuda_major: Some(13)").lacks("Some(11)");
    }
}
