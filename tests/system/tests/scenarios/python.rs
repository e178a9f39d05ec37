//! This crate inside Python, whose PyTorch will load that Python's own wheels.

use std::process::Command;

use testkit::process::Run;

use crate::machine::{Machine, cuda_file_names};
use crate::plugins::{PYTHON, ask};

/// Returns the name of the system Python's library directory, such as `python3.11`.
fn python_dir_name() -> String {
    locate::files::name(&locate::files::real(PYTHON.as_ref())).into()
}

/// Installs cuBLAS alone, as CUDA 12's wheel does. Returns the path that the plugin prints for it.
fn cublas_wheel(machine: &Machine, packages: &str) -> String {
    for name in &cuda_file_names(12)[2..] {
        machine.empty_library(format!("{packages}/nvidia/cublas/lib/{name}"));
    }
    format!("~/{packages}/nvidia/cublas/lib/libcublas.so.12\n")
}

/// Creates a virtual environment, and returns the path of its `site-packages`.
fn venv(machine: &Machine, options: &[&str]) -> String {
    let mut python = Command::new(PYTHON);
    python
        .args(["-m", "venv", "--without-pip"])
        .args(options)
        .arg(machine.path("venv"))
        .run()
        .unwrap();
    format!("venv/lib/{}/site-packages", python_dir_name())
}

#[test]
fn an_extension_gets_the_wheels_of_an_environment_that_was_never_activated() {
    let mut machine = Machine::new("extension");
    machine.toolkit("usr/local/cuda", 13000);
    let packages = venv(&machine, &[]);
    let wheel = cublas_wheel(&machine, &packages);
    ask(&machine, PYTHON, "elsewhere").has("~/usr/local/cuda/");
    ask(&machine, PYTHON, &format!("{packages}/package/native")).has(&wheel);
    ask(&machine, machine.path("venv/bin/python"), "elsewhere").has(&wheel);
    ask(&machine, "venv/bin/python", "elsewhere").has(&wheel);
    ask(machine.point("PATH", "venv/bin"), "python3", "elsewhere").has(&wheel);
}

#[test]
fn the_pythons_own_packages_precede_all_but_the_librarys_variable() {
    let mut machine = Machine::new("python-first");
    let wheel = cublas_wheel(&machine, &venv(&machine, &[]));
    let ask = |machine: &Machine| ask(machine, "venv/bin/python", "elsewhere");
    machine.cuda_libraries("project/lib/python3.12/site-packages/nvidia/cu13/lib", 13);
    ask(machine.point("VIRTUAL_ENV", "project")).has(&wheel);
    for version in [13000, 12040] {
        let root = format!("cuda-{version}");
        machine.toolkit(&root, version);
        ask(machine.point("CUDA_HOME", &root).point("LD_LIBRARY_PATH", root + "/lib64"))
            .has(&wheel);
    }
    ask(machine.point("CUDART_LIB_DIR", "cuda-12040/lib64")).has(&wheel);
    ask(machine.point("CUBLAS_LIB_DIR", "cuda-12040/lib64")).has("~/cuda-12040/");
}

#[test]
fn the_pythons_own_packages_are_skipped_only_if_they_cannot_run() {
    let machine = Machine::new("python-too-new");
    let wheel = cublas_wheel(&machine, &venv(&machine, &[]));
    machine.toolkit("usr/local/cuda", 11080);
    for (driver, expected) in [(12040, &*wheel), (11080, "~/usr/local/cuda/")] {
        machine.gpu(driver, [8, 0]);
        ask(&machine, "venv/bin/python", "elsewhere").has(expected);
    }
}

#[test]
fn wheels_are_searched_for_where_the_python_would_import_them_from() {
    let (mut machine, own) = (Machine::new("python-path"), python_dir_name());
    machine.toolkit("named", 12040);
    machine.point("CUDA_HOME", "named").point("HOME", "home");
    cublas_wheel(&machine, "home/.local/lib/python3.6/site-packages");
    ask(&machine, PYTHON, "elsewhere").has("~/named/");

    let system = cublas_wheel(&machine, &format!("usr/local/lib/{own}/dist-packages"));
    ask(&machine, PYTHON, "elsewhere").has(&system);
    for (options, expected) in [(&[][..], "~/named/"), (&["--system-site-packages"], &system)] {
        venv(&machine, options);
        ask(&machine, "venv/bin/python", "elsewhere").has(expected);
    }
    let users = cublas_wheel(&machine, &format!("home/.local/lib/{own}/site-packages"));
    ask(&machine, PYTHON, "elsewhere").has(&users);
    ask(machine.set("PYTHONNOUSERSITE", "1"), PYTHON, "elsewhere").has(&system);
    let listed = cublas_wheel(&machine, "modules/pytorch");
    ask(machine.point("PYTHONPATH", "modules/pytorch"), PYTHON, "elsewhere").has(&listed);
}

#[test]
fn condas_python_has_its_environments_libraries() {
    let mut machine = Machine::new("python-conda");
    machine.toolkit("named", 13000);
    machine.cuda_libraries("conda/lib", 12);
    machine.file("conda/conda-meta/history", "");
    machine.link("conda/bin/python", PYTHON);
    ask(machine.point("CUDA_HOME", "named"), "conda/bin/python", "elsewhere").has("~/conda/lib/");
}

#[test]
fn of_the_wheels_of_two_major_versions_those_of_pytorch_are_used() {
    let machine = Machine::new("downgraded-pytorch");
    machine.cuda_libraries("site-packages/nvidia/cu13/lib", 13);
    machine.cuda_libraries("site-packages/nvidia/cublas/lib", 12);
    for (cuda, soname) in [("None", 13), ("'13.0'", 13), ("'12.8'", 12)] {
        machine.file("site-packages/torch/version.py", format!("cuda: Optional[str] = {cuda}\n"));
        ask(&machine, PYTHON, "site-packages/extension").has(&format!("libcublas.so.{soname}\n"));
    }
}
