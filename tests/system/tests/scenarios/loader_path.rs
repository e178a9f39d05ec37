//! Compares how the search reads the dynamic loader's path and cache with what that loader does.

use std::fs;
use std::path::Path;
use std::process::Command;

use testkit::process::{Run, build_program, root, target_dir};
use testkit::project::dependency;

use crate::building::{CURAND, cargo, project};
use crate::machine::{Machine, PROBES};

/// Prints cuRAND's version, loaded through this crate, or through `dlopen` if there is an argument.
const MAIN: &str = r#"use std::ffi::{c_char, c_void};
unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn(&mut i32)>;
}
fn main() {
    let mut version = 0;
    if std::env::args().len() > 1 {
        let library = unsafe { dlopen(c"libcurand.so.10".as_ptr(), 1) };
        unsafe { dlsym(library, c"curandGetVersion".as_ptr()) }.map(|call| call(&mut version));
    } else if gpu_compute_sys::curand::load().is_ok() {
        let _ = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut version) };
    }
    print!("{version}");
}"#;

fn curand(machine: &Machine, dir: &str, version: u32) {
    let source = CURAND.replace("42", &version.to_string()) + "void curandGetProperty() {}";
    machine.library(&format!("{dir}/libcurand.so.10"), &source, &[]);
}

/// Asserts that `dlopen` and this crate load the same version, and returns it.
#[track_caller]
fn agreed(machine: &Machine, program: &Path) -> String {
    let [ours, theirs] = [&[][..], &["dlopen"]].map(|arguments| {
        machine.start(Command::new(program).args(arguments).current_dir(machine.path("work"))).0
    });
    assert_eq!(ours, theirs);
    ours
}

#[test]
fn the_order_and_the_entries_mean_what_they_do_to_the_dynamic_loader() {
    let manifest = dependency(root(), "curand std");
    let (project, _guard) = project("loader-path", &manifest, &[("src/main.rs", MAIN)]);
    for (tag, with_variable) in [("disable", "1"), ("enable", "2")] {
        let mut machine = Machine::new("as-the-loader");
        for (dir, version) in [("app", 1), ("listed", 2), ("work", 3), ("work/lib", 4)] {
            curand(&machine, dir, version);
        }
        let mut build = cargo(&project, machine.set("GPU_COMPUTE_SYS_LINK", "runtime"), "rustc");
        build
            .args(["--quiet", "--"])
            .arg(format!("-Clink-arg=-Wl,--{tag}-new-dtags,-rpath,$ORIGIN/app"));
        let program = machine.path("program");
        build.run().unwrap();
        Command::new("cp").arg(target_dir().join("debug/loader-path")).arg(&program).run().unwrap();
        assert_eq!(agreed(&machine, &program), "1");
        assert_eq!(agreed(machine.point("LD_LIBRARY_PATH", "listed"), &program), with_variable);

        fs::remove_dir_all(machine.path("app")).unwrap();
        for (list, version) in [
            ("lib", "4"),
            ("./lib:.", "4"),
            (":lib", "3"),
            ("/nonexistent:", "3"),
            ("/nonexistent;../listed", "2"),
            ("$ORIGIN/listed", "2"),
        ] {
            assert_eq!(agreed(machine.set("LD_LIBRARY_PATH", list), &program), version, "{list}");
        }
        for (level, version) in [("v2", 12), ("v3", 13), ("v4", 14), ("v9", 19)] {
            curand(&machine, &format!("listed/glibc-hwcaps/x86-64-{level}"), version);
            assert_ne!(agreed(&machine, &program), "19");
        }
    }

    // The dynamic loader names a library in the current directory by its bare file name.
    let mut machine = Machine::new("as-the-loader");
    machine.cuda_libraries("work", 12);
    curand(&machine, "work", 3);
    machine.point("CURAND_LIB_DIR", "work").set("GPU_COMPUTE_SYS_LINK", "shared");
    let program = build_program(&mut cargo(&project, &machine, "build")).unwrap();
    assert_eq!(agreed(machine.set("LD_LIBRARY_PATH", ":"), &program), "3");
}

#[test]
fn of_the_caches_rows_the_one_for_this_processor_is_taken() {
    let mut machine = Machine::new("cached-hwcaps");
    let load = |machine: &Machine| machine.start(Command::new(&PROBES[1].0).arg("load:curand")).0;
    for dir in
        ["", "/glibc-hwcaps/x86-64-v2", "/glibc-hwcaps/x86-64-v3", "/glibc-hwcaps/a-later-one"]
    {
        curand(&machine, &format!("app/lib{dir}"), 1);
    }
    machine.loader_cache("new", &["/app/lib"]);
    let cached = load(&machine);
    assert!(cached.starts_with("curand ~/app/lib/") && !cached.contains("later"), "{cached}");
    // The test above compares the choice on `LD_LIBRARY_PATH` with the dynamic loader's.
    assert_eq!(cached, load(machine.point("LD_LIBRARY_PATH", "app/lib")));
}
