//! Which files the search chooses. Where possible, a test checks both the build script and a
//! running program.

use std::env::consts::ARCH;

use crate::machine::{Machine, archive, cuda_file_names};

#[track_caller]
pub fn assert_cuda(machine: &Machine, lib_dir: &str, include_dir: &str, major: u32) {
    let (build, run) = (
        machine.build().unwrap(),
        machine.run("load:cudart load:curand load:cublas load:cublasLt"),
    );
    for prefix in ["CUDART", "CURAND", "CUBLAS"] {
        build.exports(&format!("{prefix}_LINK"), "shared");
        build.exports(&format!("{prefix}_LIB_DIR"), &format!("~/{lib_dir}"));
        build.exports(&format!("{prefix}_INCLUDE_DIR"), &format!("~/{include_dir}"));
    }
    for name in cuda_file_names(major) {
        build.has(&format!("rustc-link-lib=dylib:+verbatim={name}\n"));
        run.has(&format!(" ~/{lib_dir}/{name}\n"));
    }
}

#[track_caller]
pub fn assert_toolkit(machine: &Machine, root: &str, major: u32) {
    assert_cuda(machine, &format!("{root}/lib64"), &format!("{root}/include"), major);
}

#[track_caller]
pub fn assert_opencl(machine: &Machine, dir: &str) {
    machine.build().unwrap().exports("OPENCL_LIB_DIR", &format!("~/{dir}"));
    machine.run("load:OpenCL").has(&format!("OpenCL ~/{dir}/libOpenCL.so.1\n"));
}

#[test]
fn the_default_layouts_are_found_without_any_variable() {
    let (multiarch, target) =
        (format!("usr/lib/{ARCH}-linux-gnu"), format!("targets/{ARCH}-linux"));
    for (lib_dir, include_dir) in [
        (&*multiarch, "usr/include"),
        ("usr/lib64", "usr/include"),
        ("usr/local/cuda/lib", "usr/local/cuda/include"),
        (
            &format!("usr/local/cuda-12.5/{target}/lib"),
            &format!("usr/local/cuda-12.5/{target}/include"),
        ),
        ("opt/cuda/lib64", "opt/cuda/include"),
    ] {
        let machine = Machine::new("layout");
        machine.cuda_libraries(lib_dir, 12);
        machine.cuda_headers(include_dir, 12050);
        assert_cuda(&machine, lib_dir, include_dir, 12);
    }
}

#[test]
fn the_dynamic_loaders_path_and_configuration_are_searched() {
    let mut machine = Machine::new("loader-path");
    machine.toolkit("configured", 12000);
    machine.toolkit("listed", 11080);
    machine.file("etc/ld.so.conf.d/cuda.conf", "# CUDA\n/configured/lib64\n");
    assert_toolkit(&machine, "configured", 12);
    assert_toolkit(machine.point("LD_LIBRARY_PATH", "listed/lib64"), "listed", 11);
}

#[test]
fn the_newest_of_several_installs_provides_both_libraries_and_headers() {
    let machine = Machine::new("side-by-side");
    machine.cuda_headers("usr/include", 10010);
    machine.toolkit("usr/local/cuda-11.8", 11080);
    machine.toolkit("usr/local/cuda-12.5", 12050);
    assert_toolkit(&machine, "usr/local/cuda-12.5", 12);
    machine.toolkit("usr/local/cuda-12.10", 12100);
    assert_toolkit(&machine, "usr/local/cuda-12.10", 12);
    machine.build().unwrap().exports("CUDART_VERSION", "12.10.0");
}

#[test]
fn headers_of_another_install_are_not_borrowed() {
    let machine = Machine::new("no-headers");
    machine.cuda_headers("usr/include", 11080);
    machine.cuda_libraries("usr/local/cuda-12.5/lib64", 12);
    machine.build().unwrap().exports("CUBLAS_VERSION", "12").lacks("CUBLAS_INCLUDE_DIR=");
}

#[test]
fn search_locations_are_tried_in_order() {
    let mut machine = Machine::new("order");
    machine.toolkit("usr/local/cuda-13.0", 13000);
    for (variable, root) in [
        ("CONDA_PREFIX", "conda"),
        ("CUDA_ROOT", "root"),
        ("CUDA_HOME", "home"),
        ("CUDA_PATH", "path"),
    ] {
        machine.toolkit(root, 12000);
        assert_toolkit(machine.point(variable, root), root, 12);
    }
    machine.toolkit("named", 11080);
    assert_toolkit(machine.point("CUBLAS_LIB_DIR", "named/lib64"), "named", 11);
}

#[test]
fn cuda_home_is_honoured_alone_ignored_when_empty_and_warned_of_when_it_disagrees() {
    let mut machine = Machine::new("cuda-home");
    for root in ["usr/local/cuda", "home", "path"] {
        machine.toolkit(root, 12000);
    }
    assert_toolkit(machine.set("CUDA_HOME", ""), "usr/local/cuda", 12);
    machine.build().unwrap().lacks("cargo::warning");
    assert_toolkit(machine.point("CUDA_HOME", "home"), "home", 12);
    machine.link("alias", "home");
    machine.point("CUDA_PATH", "alias").build().unwrap().lacks("cargo::warning");
    let build = machine.point("CUDA_PATH", "path").build().unwrap();
    build.has(r#"warning=CUDA_PATH ("~/path") and CUDA_HOME ("~/home") name different installs"#);
}

#[test]
fn wheels_are_found_in_both_of_their_layouts() {
    const NVIDIA: &str = "venv/lib/python3.12/site-packages/nvidia";
    let mut machine = Machine::new("wheels");
    machine.point("VIRTUAL_ENV", "venv");
    let wheels = ["cuda_runtime", "curand", "cublas", "cublas"];
    let headers = ["cuda_runtime_api.h", "curand.h", "cublas_api.h", "cublasLt.h"];
    for ((wheel, name), header) in wheels.iter().zip(cuda_file_names(12)).zip(headers) {
        machine.empty_library(format!("{NVIDIA}/{wheel}/lib/{name}"));
        machine.file(format!("{NVIDIA}/{wheel}/include/{header}"), "");
    }
    let build = machine.build().unwrap();
    build.exports("CURAND_LIB_DIR", &format!("~/{NVIDIA}/curand/lib"));
    build.exports("CUDART_INCLUDE_DIR", &format!("~/{NVIDIA}/cuda_runtime/include"));
    machine.run("load:curand load:cublas").has(&format!("{NVIDIA}/cublas/lib/libcublas.so.12"));

    machine.cuda_libraries(format!("{NVIDIA}/cu13/lib"), 13);
    machine.cuda_headers(format!("{NVIDIA}/cu13/include"), 13000);
    assert_cuda(&machine, &format!("{NVIDIA}/cu13/lib"), &format!("{NVIDIA}/cu13/include"), 13);
}

#[test]
fn a_complete_environment_precedes_ld_library_path_and_a_partial_one_follows_it() {
    let mut machine = Machine::new("environment-first");
    machine.toolkit("conda", 12000);
    machine.toolkit("listed", 13000);
    machine.point("CONDA_PREFIX", "conda").point("LD_LIBRARY_PATH", "listed/lib64");
    assert_toolkit(&machine, "conda", 12);
    std::fs::remove_file(machine.path("conda/lib64/libcurand.so.10")).unwrap();
    assert_toolkit(&machine, "listed", 13);
}

#[test]
fn a_stray_wheel_does_not_hide_a_complete_toolkit() {
    let mut machine = Machine::new("stray-wheel");
    machine.empty_library("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libcudart.so.13");
    machine.toolkit("usr/local/cuda", 12000);
    assert_toolkit(machine.point("VIRTUAL_ENV", "venv"), "usr/local/cuda", 12);
}

#[test]
fn the_hpc_sdk_keeps_its_math_libraries_apart() {
    let (machine, sdk) = (Machine::new("hpc-sdk"), format!("opt/nvidia/hpc_sdk/Linux_{ARCH}/25.1"));
    let [runtime, math @ ..] = cuda_file_names(12);
    machine.empty_library(format!("{sdk}/cuda/12.6/lib64/{runtime}"));
    for name in math {
        machine.empty_library(format!("{sdk}/math_libs/12.6/lib64/{name}"));
    }
    machine.file(format!("{sdk}/math_libs/12.6/include/curand.h"), "");
    let build = machine.build().unwrap();
    build.exports("CUDART_LIB_DIR", &format!("~/{sdk}/cuda/12.6/lib64"));
    build.exports("CURAND_INCLUDE_DIR", &format!("~/{sdk}/math_libs/12.6/include"));
    let run = machine.run("load:cublas load:cudart");
    run.has("math_libs/12.6/lib64/libcublas.so.12\n").has("cuda/12.6/lib64/libcudart.so.12\n");
}

#[test]
fn the_library_directory_of_wsl_is_searched() {
    let machine = Machine::new("wsl");
    machine.empty_library("usr/lib/wsl/lib/libOpenCL.so.1");
    assert_opencl(&machine, "usr/lib/wsl/lib");
}

#[test]
fn a_toolkits_opencl_loader_does_not_shadow_the_systems() {
    let mut machine = Machine::new("opencl-shadow");
    machine.empty_library("usr/local/cuda-13.0/lib64/libOpenCL.so.1");
    machine.point("CUDA_PATH", "usr/local/cuda-13.0");
    assert_opencl(
        machine.point("LD_LIBRARY_PATH", "usr/local/cuda-13.0/lib64"),
        "usr/local/cuda-13.0/lib64",
    );
    machine.empty_library("usr/lib/libOpenCL.so.1");
    assert_opencl(&machine, "usr/lib");
    assert_opencl(
        machine.set("OCL_ICD_FILENAMES", "libnvidia-opencl.so.1"),
        "usr/local/cuda-13.0/lib64",
    );
}

#[test]
fn stubs_are_skipped() {
    let mut machine = Machine::new("stubs");
    machine.cuda_libraries("old/lib64/stubs", 13);
    machine.point("LD_LIBRARY_PATH", "old/lib64/stubs").run("load:cublas").has("is a stub");
    machine.link("linked-directory", "old/lib64/stubs");
    machine.link("linked-file/libcublas.so.13", "old/lib64/stubs/libcublas.so.13");
    for dir in ["linked-directory", "linked-file"] {
        machine.point("LD_LIBRARY_PATH", dir).run("load:cublas").has("is a stub");
    }
    machine.toolkit("usr/local/cuda", 12000);
    assert_toolkit(&machine, "usr/local/cuda", 12);
}

#[test]
fn an_unknown_major_version_is_used_only_when_forced() {
    let mut machine = Machine::new("unknown-major");
    machine.toolkit("usr/local/cuda", 14000);
    machine.link("usr/local/cuda/lib64/libcublas.so", "usr/local/cuda/lib64/libcublas.so.14");
    machine.build().unwrap().exports("CUBLAS_LINK", "runtime");
    let advice = "libcublas.so.14\" is not of a supported release (CUDA 11.8 to 13.x); \
                  to use it anyway, set CUBLAS_LIB_DIR";
    machine.run("load:cublas").has(advice);
    machine.set("GPU_COMPUTE_SYS_LINK", "shared").build().unwrap_err().has(advice);

    machine.set("GPU_COMPUTE_SYS_LINK", "").point("CUBLAS_LIB_DIR", "usr/local/cuda/lib64");
    machine.build().unwrap().has("verbatim=libcublas.so.14\n");
    machine.run("load:cublas").has("cublas ~/usr/local/cuda/lib64/libcublas.so.14\n");
}

#[test]
fn a_wrong_directory_variable_is_an_error_although_a_toolkit_is_installed() {
    let mut machine = Machine::new("wrong-variable");
    machine.toolkit("usr/local/cuda", 12000);
    for (value, reason) in [
        (machine.path("missing"), "which cannot be read"),
        (machine.path("out"), "which does not contain"),
        ("usr/local/cuda/lib64".into(), "which is not an absolute path"),
    ] {
        machine.set("CURAND_LIB_DIR", value);
        for text in [machine.build().unwrap_err(), machine.run("load:curand")] {
            text.has(reason).has("help: set CURAND_LIB_DIR to");
        }
    }
    machine.set("CURAND_LIB_DIR", "").point("CURAND_INCLUDE_DIR", "out");
    machine.build().unwrap_err().has("help: set CURAND_INCLUDE_DIR to");
}

#[test]
fn our_own_variables_do_not_lead_to_the_current_directory() {
    let mut machine = Machine::new("current-directory");
    for dir in [".", "lib", "cuda/lib"] {
        machine.cuda_libraries(dir, 12);
    }
    machine.set("LIBRARY_PATH", ":.:lib").set("CUDA_PATH", "cuda").set("CONDA_PREFIX", ".");
    machine.run("load:curand").has("cannot load cuRAND: it is not installed");
}

#[test]
fn with_the_trace_on_an_error_lists_the_directories_that_were_searched() {
    let mut machine = Machine::new("nothing");
    machine.file("usr/local/cuda-12.1/README", "");
    machine.set("GPU_COMPUTE_SYS_LINK", "shared").set("GPU_COMPUTE_SYS_TRACE", "1");
    for text in [machine.build().unwrap_err(), machine.run("load:cublas")] {
        text.has(r#"note: searched "~/usr/local/cuda-12.1" (a default directory)"#)
            .has(r#"note: searched "~/usr" (a default directory)"#)
            .lacks("set GPU_COMPUTE_SYS_TRACE");
    }
}

#[test]
fn a_missing_archive_is_an_early_error_that_names_it() {
    let mut machine = Machine::new("no-archive");
    machine.toolkit("usr/local/cuda", 12000);
    machine.set("GPU_COMPUTE_SYS_LINK", "static");
    for name in ["cublas_static", "cublasLt_static", "curand_static", "cudart_static", "culibos"] {
        machine.build().unwrap_err().has("`static` mode").has(&format!("lib{name}.a"));
        machine.file(format!("usr/local/cuda/lib64/lib{name}.a"), archive(&[]));
    }
    machine.build().unwrap().has("static:-bundle,+verbatim=libcublas_static.a\n");
    machine.file("usr/local/cuda/lib64/libcurand_static.a", "cut short");
    machine.build().unwrap_err().has("libcurand_static.a\" cannot be used: it is truncated");
}

#[test]
fn a_variable_prints_what_the_build_chose() {
    let mut machine = Machine::new("print");
    machine.toolkit("usr/local/cuda", 12000);
    let line = r#"DEP_GPU_COMPUTE_SYS_CUBLAS_LIB_DIR="~/usr/local/cuda/lib64""#;
    machine
        .set("GPU_COMPUTE_SYS_PRINT_CONFIG", "1")
        .build()
        .unwrap()
        .has(&format!("warning={line}"));
    machine.set("GPU_COMPUTE_SYS_PRINT_CONFIG", "stop").build().unwrap_err().has(line);
}

#[test]
fn a_misspelled_choice_lists_the_right_ones() {
    let error =
        Machine::new("misspelled").set("GPU_COMPUTE_SYS_LINK", "dynamic").build().unwrap_err();
    error.has(r#"has the unknown value "dynamic""#).has("one of auto, shared, static, runtime");
}
