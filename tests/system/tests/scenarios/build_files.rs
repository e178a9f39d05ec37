//! How a program uses the library paths that its build recorded.

use std::fs;
use std::os::unix::fs::lchown;
use std::path::PathBuf;
use std::process::Command;

use testkit::process::{Run, build_program, root};
use testkit::project::dependency;

use crate::building::{PRINT_VERSION, cargo, output, project};
use crate::machine::{Machine, NOBODY};
use crate::starting::{WHEELS, install, needs_curand};

const MAIN: &str = r#"fn main() {
    match gpu_compute_sys::curand::load() {
        Ok(library) => println!("{}", library.path().display()),
        Err(error) => println!("{error}"),
    }
}"#;

/// Builds a program in `auto` mode with the virtual environment active, and then deactivates it.
fn build_on_wheels(machine: &mut Machine) -> PathBuf {
    let (project, _guard) =
        project("wheels", &dependency(root(), "curand std"), &[("src/main.rs", MAIN)]);
    machine.point("VIRTUAL_ENV", "venv");
    output(&project, machine, "run", true).has(WHEELS);
    let (built, kept) =
        (build_program(&mut cargo(&project, machine, "build")), machine.path("built"));
    Command::new("cp").arg(built.unwrap()).arg(&kept).run().unwrap();
    machine.set("VIRTUAL_ENV", "");
    kept
}

#[test]
fn the_builds_file_comes_after_named_locations_and_before_default_directories() {
    let mut machine = Machine::new("starts");
    install(&machine, WHEELS, 1);
    let program = build_on_wheels(&mut machine);
    assert!(!needs_curand(&program));
    let start = |machine: &Machine| machine.start(&mut Command::new(&program));
    install(&machine, "usr/local/cuda/lib64", 1);
    start(&machine).has(WHEELS);
    for (variable, root, subdir) in [
        ("LD_LIBRARY_PATH", "listed", "/lib"),
        ("VIRTUAL_ENV", "active", ""),
        ("CUDA_PATH", "named", ""),
        ("CURAND_LIB_DIR", "own", "/lib"),
    ] {
        install(&machine, &format!("{root}/lib"), 1);
        start(machine.point(variable, format!("{root}{subdir}"))).has(&format!("~/{root}/lib/"));
    }
    start(machine.point("CURAND_LIB_DIR", "wrong")).has("help: set CURAND_LIB_DIR to");
}

#[test]
fn the_error_names_the_builds_file_if_it_is_gone() {
    let mut machine = Machine::new("deleted");
    install(&machine, WHEELS, 1);
    let program = build_on_wheels(&mut machine);
    fs::remove_dir_all(machine.path("venv")).unwrap();
    machine.start(&mut Command::new(&program)).has(&format!(
        "the build found it at \"~/{WHEELS}/libcurand.so.10\", but that file no longer exists"
    ));
}

#[test]
fn the_trace_of_a_linked_library_names_a_variable_that_has_no_effect() {
    let mut machine = Machine::new("linked-trace");
    install(&machine, "usr/lib", 1);
    install(&machine, "other/lib", 1);
    machine.library("usr/lib/libcurand.so.10", "void curandGetProperty() {}", &[]);
    let (project, _guard) =
        project("wheels", &dependency(root(), "curand std"), &[("src/main.rs", MAIN)]);
    let program = build_program(&mut cargo(&project, &machine, "build")).unwrap();
    assert!(needs_curand(&program));
    // The real dynamic loader knows nothing of the test sysroot.
    machine.point("LD_LIBRARY_PATH", "usr/lib").point("CURAND_LIB_DIR", "other/lib");
    machine
        .set("GPU_COMPUTE_SYS_TRACE", "1")
        .start(&mut Command::new(program))
        .has(r#"using "~/usr/lib/libcurand.so.10", which the dynamic loader found"#)
        .has("CURAND_LIB_DIR has no effect: the library was already in the process");
}

#[test]
fn the_builds_file_is_used_only_where_another_user_could_not_have_put_it() {
    let mut machine = Machine::new("owners");
    install(&machine, WHEELS, 1);
    let program = build_on_wheels(&mut machine);
    let start = |machine: &Machine, program: &PathBuf| machine.start(&mut Command::new(program));

    let run = start(&machine, &machine.set_group_id(&program));
    // The search now sees this machine's real directories, which may have a cuRAND.
    if !run.0.starts_with('/') {
        run.has("a privileged program does not use a path that its build recorded");
    }
    let give = |machine: &Machine, path: &str, user: u32| {
        let path = machine.path(path);
        let with_sudo =
            |_| Command::new("sudo").args(["chown", &user.to_string()]).arg(&path).run();
        lchown(&path, Some(user), None).or_else(with_sudo).unwrap();
    };
    let own = Command::new("id").arg("-u").read().unwrap().trim().parse().unwrap();
    for path in [WHEELS, &format!("{WHEELS}/libcurand.so.10")] {
        give(&machine, path, NOBODY);
        let run = start(&machine, &program);
        give(&machine, path, own);
        run.has("has changed since the build");
    }
    // As on a cluster, where a colleague or an administrator owns the install.
    give(&machine, WHEELS, NOBODY);
    let rebuilt = build_on_wheels(machine.point("CUDA_ROOT", "out"));
    let run = start(&machine, &rebuilt);
    give(&machine, WHEELS, own);
    assert_eq!(run.0, format!("~/{WHEELS}/libcurand.so.10\n"));
}

#[test]
fn a_runtime_program_is_the_same_wherever_it_is_built() {
    let manifest = dependency(root(), "curand cublas nvrtc driver opencl dynamic-loading");
    let (project, _guard) = project("same", &manifest, &[("src/main.rs", PRINT_VERSION)]);
    let mut machine = Machine::new("same-binary");
    machine.toolkit("12", 12090);
    machine.toolkit("13", 13000);
    let [none, twelve, thirteen] = ["", "12", "13"].map(|root| {
        let mut build = cargo(&project, machine.point("CUDA_PATH", root), "build --release");
        fs::read(build_program(&mut build).unwrap()).unwrap()
    });
    assert!(none == twelve && none == thirteen);
}
