//! Checks that searching for a library initializes no driver.

use std::process::Command;

use crate::machine::{Machine, PROBES};

#[test]
fn no_opencl_driver_is_started_to_choose_among_icd_loaders() {
    let (mut machine, started) = (Machine::new("no-start"), "drivers were started");
    machine.icd_loader("conda/lib/libOpenCL.so.1", 0);
    machine.icd_loader("usr/lib/libOpenCL.so.1", 2);
    machine.point("CONDA_PREFIX", "conda");
    let build = machine.build_script(crate::machine::HOST).output().unwrap();
    assert!(build.status.success() && build.stderr.is_empty(), "{build:?}");
    let run = |step: &str| machine.start(Command::new(&PROBES[1].0).arg(step));
    run("load:OpenCL").has("OpenCL ~/usr/lib/").lacks(started);
    run("platforms").has(started);
}

#[test]
fn the_runtime_of_cuda_11_is_not_asked_for_its_version() {
    let machine = Machine::new("no-cuinit");
    machine.gpu(11080, [8, 0]);
    // The mock driver aborts in `cuInit`.
    let source = "int cuInit(int); int cudaRuntimeGetVersion() { return cuInit(0); }
                  void cudaLaunchKernelExC() {}";
    machine.library("usr/lib/libcudart.so.11.0", source, &[&machine.path("usr/lib/libcuda.so.1")]);
    machine.run("version:cudart").has("cudart 11.8.0\n");
}

/// As on WSL, where the distribution's toolkit comes with a second driver that sees no GPU.
#[test]
fn a_library_that_opens_the_driver_as_it_starts_gets_the_chosen_one() {
    let mut machine = Machine::new("wsl-driver");
    for (dir, version) in [("usr/lib/wsl/lib", 12090), ("usr/lib", 12040)] {
        let source = format!("int cuDriverGetVersion(int *it) {{ *it = {version}; return 0; }}");
        machine.library(&format!("{dir}/libcuda.so.1"), &source, &[]);
    }
    let source = r#"#include <dlfcn.h>
        static int version;
        __attribute__((constructor)) static void start() {
            ((int (*)(int *))dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDriverGetVersion"))(&version);
        }
        int cublasCreate_v2() { return version; }"#;
    machine.library("usr/lib/libcublas.so.12", source, &["-Wl,-rpath,$ORIGIN".as_ref()]);
    machine.library("usr/lib/libcudart.so.12", "", &[]);
    machine.loader_cache("new", &["/usr/lib/wsl/lib"]);
    machine.run("create").has("create 12090");
    machine.point("CUDA_DRIVER_LIB_DIR", "usr/lib").run("create").has("create 12040");
}
