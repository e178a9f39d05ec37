//! The choice among several installs, by both the build script and a running program.

use std::fs;
use std::process::Command;

use crate::finding::{assert_cuda, assert_opencl, assert_toolkit};
use crate::machine::{Machine, PROBES, archive, cuda_file_names};

pub fn side_by_side(name: &str) -> Machine {
    let machine = Machine::new(name);
    machine.toolkit("usr/local/cuda-12.9", 12090);
    machine.toolkit("usr/local/cuda-13.0", 13000);
    machine
}

#[test]
fn the_newest_toolkit_that_the_driver_and_the_gpu_can_run_is_chosen() {
    let mut machine = side_by_side("driver");
    for (driver, capability, root, major) in [
        (13000, [7, 5], "usr/local/cuda-13.0", 13),
        (12040, [9, 0], "usr/local/cuda-12.9", 12),
        (13000, [6, 1], "usr/local/cuda-12.9", 12),
    ] {
        machine.gpu(driver, capability);
        assert_toolkit(&machine, root, major);
    }
    assert_toolkit(machine.point("CUDA_PATH", "usr/local/cuda-13.0"), "usr/local/cuda-13.0", 13);
}

#[test]
fn the_gpu_is_queried_only_when_the_choice_depends_on_it() {
    let machine = side_by_side("nvml");
    machine.gpu(13000, [9, 0]);
    let run = |steps: &str| machine.start(Command::new(&PROBES[1].0).args(steps.split(' ')));
    assert_eq!(run("create load:curand load:cublas").0.matches("NVML was asked").count(), 1);
    fs::remove_dir_all(machine.path("usr/local/cuda-12.9")).unwrap();
    run("create devices load:curand mapped:cublas").has("mapped true").lacks("NVML was asked");
}

#[test]
fn load_fails_if_no_gpu_can_run_the_only_release() {
    let mut machine = Machine::new("old-gpu");
    machine.toolkit("usr/local/cuda", 13000);
    machine.gpu(13000, [6, 1]);
    for steps in ["kind:cublas load:cublas", "create kind:cublas load:cublas"] {
        let run = machine.run(steps);
        run.has("Some(DriverTooOld)")
            .has("compute capability 6.1")
            .has("set CUDA_PATH to a CUDA 12 toolkit");
    }
    machine.set("NEWER_GPU", "1").run("kind:cublas").has("cublas None");
}

#[test]
fn when_nothing_can_run_the_error_names_both_versions_and_the_fix() {
    let machine = side_by_side("too-old");
    machine.gpu(11080, [8, 0]);
    let reason = "CUDA 13 cannot run on this driver, which supports CUDA 11.8";
    let run = machine.run("load:cublas kind:cublas");
    run.has(reason)
        .has("CUDA 11 toolkit\n  help: or update NVIDIA's driver")
        .has("Some(DriverTooOld)");
    machine
        .build()
        .unwrap()
        .has(&format!("warning=the program will not work on this machine: {reason}"))
        .exports("CUBLAS_LINK", "shared");
}

#[test]
fn the_cuda_symlink_is_preferred_to_a_newer_toolkit_unless_it_cannot_run() {
    let machine = side_by_side("default-link");
    machine.link("usr/local/cuda", "usr/local/cuda-12.9");
    assert_toolkit(&machine, "usr/local/cuda", 12);
    machine.toolkit("usr/local/cuda-11.8", 11080);
    machine.gpu(11080, [8, 0]);
    assert_toolkit(&machine, "usr/local/cuda-11.8", 11);
}

#[test]
fn wheels_of_the_user_and_of_the_system_are_found() {
    for (variable, value, packages) in [
        ("HOME", "home", "home/.local/lib/python3.11/site-packages"),
        ("PYTHONUSERBASE", "base", "base/lib/python3.13t/site-packages"),
        ("PATH", "opt/python/bin", "opt/python/lib/python3.12/site-packages"),
        ("UNUSED", "", "usr/local/lib/python3.10/dist-packages"),
        ("UNUSED", "", "usr/lib64/python3.9/site-packages"),
    ] {
        let (mut machine, root) = (Machine::new("user-wheels"), format!("{packages}/nvidia/cu13"));
        machine.file("opt/python/bin/python3", "");
        machine.cuda_libraries(format!("{root}/lib"), 13);
        machine.cuda_headers(format!("{root}/include"), 13000);
        assert_cuda(
            machine.point(variable, value),
            &format!("{root}/lib"),
            &format!("{root}/include"),
            13,
        );
    }
}

#[test]
fn each_library_may_have_a_prefix_of_its_own() {
    for variable in ["LD_LIBRARY_PATH", "LIBRARY_PATH"] {
        let (mut machine, mut dirs) = (Machine::new("prefixes"), Vec::new());
        for (prefix, name) in
            ["cudart", "curand", "cublas", "cublas"].iter().zip(cuda_file_names(12))
        {
            machine.empty_library(format!("store/{prefix}/lib/{name}"));
            dirs.push(machine.path(format!("store/{prefix}/lib")));
        }
        machine.set(variable, std::env::join_paths(dirs).unwrap());
        let (build, run) =
            (machine.build().unwrap(), machine.run("load:curand load:cublas load:cudart"));
        for stem in ["cudart", "curand", "cublas"] {
            build.exports(
                &format!("{}_LIB_DIR", stem.to_uppercase()),
                &format!("~/store/{stem}/lib"),
            );
            run.has(&format!("{stem} ~/store/{stem}/lib/"));
        }
    }
}

#[test]
fn a_directory_known_only_to_the_dynamic_loaders_cache_is_found_and_linked() {
    for format in ["new", "compat"] {
        let machine = Machine::new("cache");
        for name in cuda_file_names(12) {
            machine.library(&format!("app/gl/lib/{name}"), "", &[]);
        }
        machine.cuda_headers("app/gl/include", 12000);
        machine.run("kind:cublas").has("Some(NotInstalled)");
        machine.loader_cache(format, &["/app/gl/lib"]);
        assert_cuda(&machine, "app/gl/lib", "app/gl/include", 12);
        machine.build().unwrap().lacks("opened_at_run_time=\"cublas\"");
    }
}

#[test]
fn a_lone_cublas_on_ld_library_path_wins_and_decides_the_major_version() {
    let mut machine = side_by_side("lone-cublas");
    for name in &cuda_file_names(12)[2..] {
        machine.empty_library(format!("own/{name}"));
    }
    let build = machine.point("LD_LIBRARY_PATH", "own").build().unwrap();
    build
        .exports("CUBLAS_LIB_DIR", "~/own")
        .exports("CUDART_LIB_DIR", "~/usr/local/cuda-12.9/lib64");
    for steps in ["load:cudart load:cublas", "load:cublas load:cudart"] {
        machine.run(steps).has("cublas ~/own/").has("cudart ~/usr/local/cuda-12.9/");
    }
}

#[test]
fn the_variables_of_an_environment_module_are_enough() {
    for (variable, value, root) in [
        ("PATH", "sw/cuda-12.4/bin", "sw/cuda-12.4"),
        ("CUDATOOLKIT_HOME", "sw/cuda-12.4", "sw/cuda-12.4"),
        ("NVHPC_ROOT", "sw/24.5", "sw/24.5/cuda/12.4"),
        ("PATH", "sw/24.5/compilers/bin", "sw/24.5/cuda/12.4"),
    ] {
        let mut machine = side_by_side("module");
        machine.toolkit(root, 12040);
        // Both files are empty, so the search must not need to run nvcc.
        machine.file("sw/cuda-12.4/bin/nvcc", "");
        machine.file("sw/24.5/compilers/bin/nvcc", "");
        assert_toolkit(machine.point(variable, value), root, 12);
    }
}

#[test]
fn wheels_of_two_major_versions_in_one_environment_are_not_mixed() {
    const NVIDIA: &str = "venv/lib/python3.12/site-packages/nvidia";
    let mut machine = Machine::new("two-majors");
    for (wheel, name) in
        ["cuda_runtime", "curand", "cublas", "cublas"].iter().zip(cuda_file_names(11))
    {
        machine.empty_library(format!("{NVIDIA}/{wheel}/lib/{name}"));
    }
    machine.empty_library(format!("{NVIDIA}/cuda_runtime/lib/libcudart.so.12"));
    for (variable, value) in [("VIRTUAL_ENV", "venv"), ("CUDA_PATH", NVIDIA)] {
        machine.point(variable, value).build().unwrap().has("=libcudart.so.11.0\n").lacks(".so.12");
        for steps in ["load:cudart load:cublas", "load:curand load:cudart load:cublas"] {
            machine.run(steps).has("libcudart.so.11.0\n").has("libcublas.so.11\n");
        }
    }
}

#[test]
fn an_icd_loader_without_platforms_loses_to_a_later_one_unless_the_user_named_it() {
    let mut machine = Machine::new("no-platform");
    machine.icd_loader("conda/lib/libOpenCL.so.1", 0);
    assert_opencl(machine.point("CONDA_PREFIX", "conda"), "conda/lib");
    machine.icd_loader("usr/lib/libOpenCL.so.1", 2);
    assert_opencl(&machine, "usr/lib");
    machine.run("platforms").has("2 platforms");
    assert_opencl(machine.point("LD_LIBRARY_PATH", "conda/lib"), "conda/lib");
    machine.icd_loader("conda/lib/libOpenCL.so.1", 1);
    assert_opencl(machine.set("LD_LIBRARY_PATH", ""), "conda/lib");
}

#[test]
fn a_name_without_a_version_is_judged_by_its_soname() {
    for (major, is_used) in [(12, true), (14, false)] {
        let machine = Machine::new("unversioned");
        let library = machine.library(&format!("usr/lib/libcublas.so.{major}"), "", &[]);
        fs::rename(library, machine.path("usr/lib/libcublas.so")).unwrap();
        if is_used {
            machine.run("load:cublas").has("cublas ~/usr/lib/libcublas.so\n");
            machine.build().unwrap().has("verbatim=libcublas.so\n");
            assert!(machine.path("out/lib/libcublas.so.12").is_file());
        } else {
            machine.run("load:cublas").has("is not of a supported release");
        }
    }
}

#[test]
fn the_archives_of_cuda_14_are_refused_unless_forced() {
    let mut machine = Machine::new("archives-14");
    machine.cuda_headers("opt/cuda/include", 14000);
    for name in ["cublas_static", "cublasLt_static", "curand_static", "cudart_static", "culibos"] {
        machine.file(format!("opt/cuda/lib64/lib{name}.a"), archive(&[]));
    }
    let error = machine.set("GPU_COMPUTE_SYS_LINK", "static").build().unwrap_err();
    error.has("libcudart_static.a\" is not of a supported release (CUDA 11.8 to 13.x)");
    machine.point("CUDART_LIB_DIR", "opt/cuda/lib64").build().unwrap().has("=libcudart_static.a\n");
}

#[test]
fn the_trace_prints_each_choice_and_its_reason() {
    let mut machine = side_by_side("trace");
    machine.gpu(12040, [9, 0]);
    let run =
        |machine: &Machine| machine.start(Command::new(&PROBES[1].0).args(["status", "platforms"]));
    run(&machine).lacks("gpu-compute-sys:");
    run(machine.set("GPU_COMPUTE_SYS_TRACE", "1"))
        .has(r#"cuRAND: using "~/usr/local/cuda-12.9/lib64/libcurand.so.10", found in a default"#)
        .has("CUDA 12 is in use; also, CUDA 13 cannot run on this driver, which supports CUDA 12.4")
        .has("gpu-compute-sys: OpenCL: not loaded: it is not installed");
}
