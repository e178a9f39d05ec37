//! `runtime` mode, in a program built with `panic = "abort"`.

use crate::machine::Machine;

const RETURNS_9999: &str = "int curandGetVersion(int *version) { return 9999; }";

#[test]
fn without_libraries_each_call_returns_its_librarys_failure() {
    let machine = Machine::new("no-library");
    machine.run("load:cublas").has("cannot load cuBLAS: it is not installed");
    assert_eq!(
        machine.run("failures").0,
        "CURAND_STATUS_INITIALIZATION_FAILED\nCUBLAS_STATUS_NOT_INITIALIZED\n\
         cudaErrorSharedObjectInitFailed\n-1001 0\n-59\n0x0 -59\n0x0\n\
         \"the library could not be loaded\"\n"
    );
}

#[test]
fn without_functions_each_call_returns_its_librarys_failure() {
    let machine = Machine::new("no-function");
    machine.cuda_libraries("usr/lib", 12);
    machine.empty_library("usr/lib/libOpenCL.so.1");
    assert_eq!(
        machine.run("failures").0,
        "CURAND_STATUS_VERSION_MISMATCH\nCUBLAS_STATUS_NOT_SUPPORTED\n\
         cudaErrorSharedObjectSymbolNotFound\n-59 0\n-59\n0x0 -59\n0x0\n\
         \"the loaded library lacks this function\"\n"
    );
}

#[test]
fn an_unknown_status_compares_matches_and_prints() {
    let machine = Machine::new("status-9999");
    machine.library("usr/lib/libcurand.so.10", RETURNS_9999, &[]);
    assert_eq!(machine.run("status").0, "9999, wildcard, is 9999: true\n");
}

#[test]
fn a_missing_dependency_is_reported_with_the_dynamic_loaders_reason() {
    let machine = Machine::new("dependency");
    let helper = machine.library("elsewhere/libhelper.so.3", "", &[]);
    machine.library("usr/local/cuda-12.5/lib64/libcurand.so.10", RETURNS_9999, &[&helper]);
    machine
        .run("load:curand")
        .has("cannot be used: libhelper.so.3: cannot open shared object file");
    machine.empty_library("usr/local/cuda-11.8/lib64/libcurand.so.10");
    machine.run("load:curand").has("curand ~/usr/local/cuda-11.8/");
}

#[test]
fn a_failed_load_can_be_tried_again() {
    let machine = Machine::new("again");
    machine.library("later/lib/libcurand.so.10", RETURNS_9999, &[]);
    let output = machine.run("status set:CUDA_PATH:~/later load:curand status");
    output.has("INITIALIZATION_FAILED").has("curand ~/later/lib/libcurand.so.10\n9999,");
}

#[test]
fn load_from_picks_the_file_and_refuses_others() {
    let machine = Machine::new("load-from");
    machine.empty_library("usr/lib/libcurand.so.10");
    machine.library("own/random.so", RETURNS_9999, &[]);
    machine.empty_library("own/other.so");
    machine.file("own/text.so", "no library");
    let output = machine.run(
        "load_from:own/absent.so load_from:own/text.so load_from:own/other.so \
         load_from:own/random.so status load_from:usr/lib/libcurand.so.10",
    );
    output
        .has("No such file")
        .has("it is not a shared library")
        .has("it does not export curandGetVersion");
    output.has("curand ~/own/random.so\n9999,").has("which is in use");
}

#[test]
fn a_file_that_load_from_refuses_has_run_no_code() {
    let machine = Machine::new("load-from-other");
    let source = "#include <stdlib.h>\n__attribute__((constructor)) static void run() { abort(); }";
    machine.library("own/libother.so.1", source, &[]);
    machine.link("own/libcurand.so.10", "own/libother.so.1");
    for file in ["libother.so.1", "libcurand.so.10"] {
        machine.run(&format!("load_from:own/{file}")).has("is some other library");
    }
}

#[test]
fn an_unknown_major_version_is_not_called_just_because_it_is_already_loaded() {
    let mut machine = Machine::new("loaded-14");
    machine.toolkit("future", 14000);
    machine.library("future/lib64/libcudart.so.14", "int cudaGetDeviceCount() { return 1; }", &[]);
    let run =
        machine.point("LD_PRELOAD", "future/lib64/libcudart.so.14").run("devices load:cudart");
    run.has("InitFailed").has(r#"libcudart.so.14" is not of a supported release"#);
    machine.run("kind:curand").has("Some(NotInstalled)");

    machine.toolkit("usr/local/cuda", 13000);
    let run = machine.run("devices load:cudart load:curand");
    run.has("SymbolNotFound").has("cudart ~/usr/local/").has("curand ~/usr/local/");
    machine.point("CUDART_LIB_DIR", "future/lib64").run("devices").has("cudaErrorInvalidValue");
}

#[test]
fn a_copy_loaded_by_a_relative_path_is_still_known_after_a_change_of_directory() {
    let mut machine = Machine::new("relative");
    machine.toolkit("own", 12000);
    machine.set("LD_PRELOAD", "own/lib64/libcudart.so.12");
    assert_eq!(
        machine.run("cd:/ load:cudart load:curand").0,
        "cudart ~/own/lib64/libcudart.so.12\ncurand ~/own/lib64/libcurand.so.10\n"
    );
}

#[test]
fn a_copy_in_the_process_wins_and_leads_to_its_own_install() {
    let mut machine = Machine::new("in-process");
    machine.toolkit("named", 13000);
    machine.toolkit("preloaded", 12000);
    machine.point("CUDA_PATH", "named").point("LD_PRELOAD", "preloaded/lib64/libcudart.so.12");
    assert_eq!(
        machine.run("load:cublas load:cudart").0,
        "cublas ~/preloaded/lib64/libcublas.so.12\ncudart ~/preloaded/lib64/libcudart.so.12\n"
    );
}

#[test]
fn a_loaded_cublas_lt_still_leads_to_its_install_after_cublas_is_opened() {
    let mut machine = Machine::new("loaded-lt");
    machine.toolkit("own", 12000);
    // The dynamic loader knows a loaded library by its soname, which an empty mock lacks.
    machine.library("own/lib64/libcublasLt.so.12", "", &[]);
    let run =
        machine.point("LD_PRELOAD", "own/lib64/libcublasLt.so.12").run("load:cublas load:cudart");
    run.has("cublas ~/own/").has("cudart ~/own/");
}

#[test]
fn no_library_is_opened_before_its_first_use() {
    let machine = Machine::new("lazy");
    machine.cuda_libraries("usr/lib", 12);
    machine.empty_library("usr/lib/libOpenCL.so.1");
    let output =
        machine.run("mapped:curand status mapped:curand mapped:cublas mapped:cudart mapped:OpenCL");
    let mapped: Vec<bool> =
        output.0.lines().filter_map(|line| line.split_once(" mapped ")?.1.parse().ok()).collect();
    assert_eq!(mapped, [false, true, false, false, false]);
}

#[test]
fn only_first_calls_allocate_whether_or_not_they_succeed() {
    let machine = Machine::new("allocations");
    // The probe also calls a function that this mock lacks, and OpenCL, which is not installed.
    machine.library("usr/lib/libcurand.so.10", RETURNS_9999, &[]);
    assert_eq!(machine.run("allocations").0, "first calls allocate: true, later allocations: 0\n");
}

#[test]
fn each_table_holds_its_own_platforms_pointers_or_none() {
    let machine = Machine::new("platforms");
    machine.library("usr/lib/libOpenCL.so.1", include_str!("two_platforms.c"), &[]);
    assert_eq!(machine.run("tables").0, "Some(1) None Some(1)\nSome(2) Some(2) None\n");
}
