//! The whole text of the most likely errors and of the trace. If a change breaks one of these
//! tests, read the new text as a user would before you accept it.

use std::fs;

use crate::machine::{Machine, PROBES, Text};

const SITE_PACKAGES: &str = "venv/lib/python3.12/site-packages";

#[track_caller]
fn assert_text(text: Text, expected: &str) {
    assert!(text.0.trim() == expected.trim(), "the text is now:\n{}", text.0);
}

#[test]
fn nothing_is_installed() {
    assert_text(
        Machine::new("says-nothing").run("load:cublas"),
        r#"
cannot load cuBLAS: it is not installed
  help: run `pip install 'cuda-toolkit[cublas,curand,cudart]'`, or set CUDA_PATH to a CUDA toolkit
  help: if it is in a Python or conda environment, activate that environment
  note: looked for libcublas.so.13, libcublas.so.12 and libcublas.so.11
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn one_library_is_missing_from_the_toolkit_that_a_variable_names() {
    let mut machine = Machine::new("says-partial");
    machine.toolkit("cuda", 12090);
    fs::remove_file(machine.path("cuda/lib64/libcurand.so.10")).unwrap();
    machine.point("CUDA_PATH", "cuda").point("CUDA_HOME", "typo");
    assert_text(
        machine.run("load:curand"),
        r#"
cannot load cuRAND: it is not installed
  help: run `pip install 'cuda-toolkit[curand]==12.*'`, or set CUDA_PATH to a CUDA 12 toolkit
  help: if it is in a Python or conda environment, activate that environment
  note: looked for libcurand.so.11 and libcurand.so.10
  note: CUDA_PATH has no effect: "~/cuda" has no usable copy of cuRAND
  note: CUDA_HOME has no effect: there is no directory "~/typo"
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn the_driver_is_too_old() {
    let machine = Machine::new("says-old-driver");
    machine.toolkit("usr/local/cuda", 13000);
    machine.gpu(12040, [8, 6]);
    assert_text(
        machine.run("load:cublas"),
        r#"
cannot load cuBLAS: CUDA 13 cannot run on this driver, which supports CUDA 12.4
  help: run `pip install 'cuda-toolkit[cublas,curand,cudart]==12.*'`, or set CUDA_PATH to a CUDA 12 toolkit
  help: or update NVIDIA's driver
  help: to use this copy anyway, set CUBLAS_LIB_DIR to its directory
  note: the file is "~/usr/local/cuda/lib64/libcublas.so.13"
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn a_lib_dir_variable_names_the_toolkits_root() {
    let mut machine = Machine::new("says-root");
    machine.toolkit("cuda", 13000);
    assert_text(
        machine.point("CUBLAS_LIB_DIR", "cuda").run("load:cublas"),
        r#"
cannot load cuBLAS: CUBLAS_LIB_DIR is "~/cuda", which does not contain libcublas.so.13, libcublas.so.12 or libcublas.so.11
  help: set CUBLAS_LIB_DIR to "~/cuda/lib64", or unset it
"#,
    );
}

#[test]
fn a_file_of_a_wheel_is_truncated() {
    let mut machine = Machine::new("says-truncated");
    machine.cuda_libraries(format!("{SITE_PACKAGES}/nvidia/cu13/lib"), 13);
    machine.file(format!("{SITE_PACKAGES}/nvidia/cu13/lib/libcurand.so.10"), b"\x7FELF");
    for (wheel, file) in [("cublas-13.1.0.3", "cublas.so.13"), ("curand-10.4.0.35", "curand.so.10")]
    {
        let record = format!("nvidia/cu13/lib/lib{file},sha256=0,1\n");
        machine.file(format!("{SITE_PACKAGES}/nvidia_{wheel}.dist-info/RECORD"), record);
    }
    assert_text(
        machine.point("VIRTUAL_ENV", "venv").run("load:curand"),
        r#"
cannot load cuRAND: "~/venv/lib/python3.12/site-packages/nvidia/cu13/lib/libcurand.so.10" cannot be used: it is truncated
  help: run `pip install --force-reinstall --no-deps nvidia-curand==10.4.0.35`
  help: to use another copy, set CURAND_LIB_DIR to its directory
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn a_sub_library_is_missing_or_for_another_processor() {
    let machine = Machine::new("says-sub-library");
    machine.toolkit("usr/local/cuda", 13000);
    let lt = machine.library("usr/local/cuda/lib64/libcublasLt.so.13", "", &[]);
    machine.library("usr/local/cuda/lib64/libcublas.so.13", "", &[&lt]);
    const POWERPC: u8 = 21;
    machine.foreign_library("usr/local/cuda/lib64/libcublasLt.so.13", POWERPC);
    assert_text(
        machine.run("load:cublas"),
        r#"
cannot load cuBLAS: "~/usr/local/cuda/lib64/libcublasLt.so.13" cannot be used: it is built for another processor
  help: reinstall the package that has this file
  help: to use another copy, set CUBLAS_LIB_DIR to its directory
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
    fs::remove_file(lt).unwrap();
    assert_text(
        machine.run("load:cublas"),
        r#"
cannot load cuBLAS: "~/usr/local/cuda/lib64/libcublas.so.13" cannot be used: its install lacks libcublasLt.so.13
  help: reinstall the package that has this file
  help: to use another copy, set CUBLAS_LIB_DIR to its directory
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn a_system_library_that_it_is_linked_to_is_missing() {
    let machine = Machine::new("says-dependency");
    let needed = machine.library("elsewhere/libneeded.so.6", "", &[]);
    machine.library("usr/lib/libcurand.so.10", "", &[&needed]);
    assert_text(
        machine.run("load:curand"),
        r#"
cannot load cuRAND: "~/usr/lib/libcurand.so.10" cannot be used: libneeded.so.6: cannot open shared object file: No such file or directory
  help: install that library, or add its directory to LD_LIBRARY_PATH
  help: to use another copy, set CURAND_LIB_DIR to its directory
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn only_an_unsupported_major_version_is_installed() {
    let machine = Machine::new("says-unknown-major");
    machine.toolkit("usr/local/cuda", 14000);
    assert_text(
        machine.run("load:cublas"),
        r#"
cannot load cuBLAS: no usable copy of it is installed
  help: run `pip install 'cuda-toolkit[cublas,cudart]'`, or set CUDA_PATH to a CUDA toolkit
  help: if it is in a Python or conda environment, activate that environment
  note: looked for libcublas.so.13, libcublas.so.12 and libcublas.so.11
  note: "~/usr/local/cuda/lib64/libcublas.so.14" is not of a supported release (CUDA 11.8 to 13.x); to use it anyway, set CUBLAS_LIB_DIR to its directory
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn opencl_is_not_installed() {
    assert_text(
        Machine::new("says-opencl").run("load:OpenCL"),
        r#"
cannot load OpenCL: it is not installed
  help: install an ICD loader and an OpenCL driver (on Debian, ocl-icd-libopencl1, and pocl-opencl-icd for a CPU)
  note: looked for libOpenCL.so.1 and libOpenCL.so
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn a_build_finds_nothing_to_link() {
    let mut machine = Machine::new("says-build");
    assert_text(
        machine.set("GPU_COMPUTE_SYS_LINK", "shared").build().unwrap_err(),
        r#"
gpu-compute-sys: cannot link cuBLAS in `shared` mode: it is not installed
  help: run `pip install 'cuda-toolkit[cublas,curand,cudart]'`, or set CUDA_PATH to a CUDA toolkit
  help: if it is in a Python or conda environment, activate that environment
  note: looked for libcublas.so.13, libcublas.so.12 and libcublas.so.11
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
    machine.toolkit("usr/local/cuda", 12090);
    assert_text(
        machine.set("GPU_COMPUTE_SYS_LINK", "static").build().unwrap_err(),
        r#"
gpu-compute-sys: cannot link cuBLAS in `static` mode: its static archive is not installed
  help: install libcublas-static libcurand-static cuda-cudart-static from conda-forge, or set CUDA_PATH to a CUDA toolkit that has static archives (NVIDIA's wheels do not)
  help: if it is in a Python or conda environment, activate that environment
  note: looked for libcublas_static.a
  note: set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched
"#,
    );
}

#[test]
fn the_trace_gives_the_choice_the_dependencies_and_each_reason() {
    let mut machine = Machine::new("says-trace");
    machine.toolkit("opt/cuda-13.0", 13000);
    machine.toolkit("usr/local/cuda", 12090);
    machine.toolkit("venv", 13000);
    machine.point("CUDA_PATH", "opt/cuda-13.0").point("CUDA_HOME", "typo");
    machine.point("CONDA_PREFIX", "venv").set("GPU_COMPUTE_SYS_TRACE", "1");
    let mut probe = PROBES[1].command("load:cublas");
    let trace = machine.start(&mut probe).0;
    let (choice, directories) = trace.split_once("  searched").unwrap();
    assert_text(
        Text(choice.into()),
        r#"
gpu-compute-sys: cuBLAS: using "~/opt/cuda-13.0/lib64/libcublas.so.13", found through CUDA_PATH
  opened dependency "~/opt/cuda-13.0/lib64/libcublasLt.so.13"
  skipped "~/venv/lib64/libcublas.so.13", found through CONDA_PREFIX: the chosen copy comes first in the search order
  skipped "~/usr/local/cuda/lib64/libcublas.so.12", found in the default toolkit: built for CUDA 12, and CUDA 13 is in use
  CUDA_HOME has no effect: there is no directory "~/typo"
  CONDA_PREFIX has no effect: its copy was skipped
"#,
    );
    Text(directories.into()).has(r#"searched "~/usr/local/cuda" (the default toolkit)"#);
}
