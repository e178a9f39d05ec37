//! Whether a built program starts outside Cargo, and when Cargo rebuilds it.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use testkit::process::{Run, build_program, root, work_dir};
use testkit::project::dependency;

use crate::building::{CURAND, PRINT_VERSION, cargo, output, project};
use crate::machine::{HOST, Machine};

pub const WHEELS: &str = "venv/lib/python3.12/site-packages/nvidia/cu13/lib";

/// Installs a mock toolkit whose cuRAND reports `version`. Its files have old timestamps, as a
/// package manager leaves them.
pub fn install(machine: &Machine, dir: &str, version: u32) {
    machine.cuda_libraries(dir, 13);
    machine.library(
        &format!("{dir}/libcurand.so.10"),
        &CURAND.replace("42", &version.to_string()),
        &[],
    );
    for file in fs::read_dir(machine.path(dir)).unwrap() {
        File::open(file.unwrap().path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
}

pub fn needs_curand(program: &Path) -> bool {
    Command::new("readelf").arg("-d").arg(program).read().unwrap().contains("libcurand.so.10")
}

#[test]
fn an_auto_build_starts_where_only_another_major_version_is_installed() {
    let main = "use gpu_compute_sys::{cublas, curand};
    fn main() { println!(\"{:?}\", [curand::load(), cublas::load()].map(|it| it.unwrap().path())); }";
    let (project, _guard) =
        project("moved", &dependency(root(), "curand cublas std"), &[("src/main.rs", main)]);
    let mut machine = Machine::new("moved");
    machine.toolkit("built", 12000);
    let program =
        build_program(&mut cargo(&project, machine.point("CUDA_PATH", "built"), "build")).unwrap();
    fs::remove_dir_all(machine.path("built")).unwrap();
    machine.cuda_libraries("listed", 13);
    let run = machine.point("LD_LIBRARY_PATH", "listed").start(&mut Command::new(program));
    run.has(r#"["~/listed/libcurand.so.10", "~/listed/libcublas.so.13"]"#);
}

#[test]
fn a_system_toolkit_is_linked_and_one_that_the_dynamic_loader_would_miss_is_not() {
    let machine = Machine::new("system-toolkit");
    machine.toolkit("usr/local/cuda", 12000);
    let build = machine.build().unwrap();
    build.has("opened_at_run_time=\"curand\"").has("verbatim=libcurand.so.10\n");
    build.exports("CURAND_LINK", "shared").exports("CURAND_CALLS", "loaded");
    machine.file("etc/ld.so.conf.d/cuda.conf", "/usr/local/cuda/lib64\n");
    let build = machine.build().unwrap();
    build.lacks("opened_at_run_time=\"curand\"").has("verbatim=libcurand.so.10\n");
    build.exports("CURAND_LINK", "shared").exports("CURAND_CALLS", "linked");
    // A cache that does not list the toolkit, as before `ldconfig` is run again.
    machine.loader_cache("new", &[]);
    machine.build().unwrap().has("opened_at_run_time=\"curand\"");
}

#[test]
fn a_dependents_own_c_still_links_in_an_auto_build_from_wheels() {
    let main = r#"unsafe extern "C" { safe fn curandGetVersion(version: &mut i32) -> i32; }
    fn main() {
        let (mut own, mut ours) = (0, 0);
        let _ = (curandGetVersion(&mut own), unsafe { gpu_compute_sys::curand::curandGetVersion(&mut ours) });
        println!("{own} and {ours}");
    }"#;
    let (project, _guard) =
        project("own-c", &dependency(root(), "curand std"), &[("src/main.rs", main)]);
    let mut machine = Machine::new("own-c");
    install(&machine, WHEELS, 1);
    output(&project, machine.point("VIRTUAL_ENV", "venv"), "run", true).has("1 and 1");
    assert!(needs_curand(&build_program(&mut cargo(&project, &machine, "build")).unwrap()));
}

#[test]
fn a_shared_build_says_what_to_do_if_cargo_will_not_find_its_links() {
    let (project, _guard) =
        project("build-dir", &dependency(root(), "curand std"), &[("src/main.rs", PRINT_VERSION)]);
    let (mut machine, advice) = (Machine::new("build-dir"), "with `build.build-dir` set");
    install(&machine, WHEELS, 1);
    machine.point("VIRTUAL_ENV", "venv").set("GPU_COMPUTE_SYS_LINK", "shared");
    output(&project, &machine, "run", true).lacks(advice);
    machine.set("CARGO_BUILD_BUILD_DIR", work_dir("build-dir").unwrap());
    let failed = output(&project, &machine, "run", false);
    let directory =
        failed.has(advice).0.split_once("or add \"").unwrap().1.split('"').next().unwrap();
    output(&project, machine.set("LD_LIBRARY_PATH", directory), "run", true).has("SUCCESS 1");
    machine.set("LD_LIBRARY_PATH", "").set("GPU_COMPUTE_SYS_LINK", "auto");
    output(&project, &machine, "run", true).has("SUCCESS 1").lacks(advice);
}

#[test]
fn a_nested_build_does_not_take_an_earlier_builds_links_for_an_install() {
    let mut machine = Machine::new("nested");
    install(&machine, "usr/local/cuda/lib64", 1);
    machine.build().unwrap();
    machine
        .point("LD_LIBRARY_PATH", "out/lib")
        .build()
        .unwrap()
        .exports("CURAND_LIB_DIR", "~/usr/local/cuda/lib64");
    assert!(machine.path("out/lib/libcurand.so.10").is_file());
}

#[test]
fn an_upgrade_or_a_repointed_link_is_noticed_and_nothing_else_is() {
    let (project, _guard) =
        project("stale", &dependency(root(), "curand std"), &[("src/main.rs", PRINT_VERSION)]);
    let machine = Machine::new("stale");
    let script_runs =
        || output(&project, &machine, "check -v", true).0.contains("Dirty gpu-compute-sys");
    install(&machine, "usr/local/cuda-13.0/lib64", 1);
    install(&machine, "usr/local/cuda-13.1/lib64", 2);
    machine.link("etc/alternatives/cuda", "usr/local/cuda-13.0");
    machine.link("usr/local/cuda", "etc/alternatives/cuda");
    script_runs();
    assert!(!script_runs());
    fs::remove_file(machine.path("etc/alternatives/cuda")).unwrap();
    machine.link("etc/alternatives/cuda", "usr/local/cuda-13.1");
    assert!(script_runs());

    // Upgrade as conda does: the files have old timestamps, and a link gets a new target.
    let dir = machine.path("usr/local/cuda-13.1/lib64");
    let upgrade = |from: &str, to: &str| {
        for (stem, major) in [("curand", 10), ("cudart", 13)] {
            let file = |end: &str| dir.join(format!("lib{stem}.so.{major}{end}"));
            fs::rename(file(from), file(to)).unwrap();
            let _ = fs::remove_file(file(""));
            std::os::unix::fs::symlink(file(to), file("")).unwrap();
        }
    };
    for (from, to) in [("", ".4.0.1"), (".4.0.1", ".4.1.2")] {
        upgrade(from, to);
        assert!(script_runs());
    }
    assert!(!script_runs());
}

#[test]
fn a_repointed_link_among_the_wheels_is_noticed() {
    let (project, _guard) =
        project("relinked", &dependency(root(), "curand std"), &[("src/main.rs", PRINT_VERSION)]);
    let nvidia = "venv/lib/python3.12/site-packages/nvidia";
    for (link, [old, new]) in [
        (nvidia.to_owned(), ["old", "new"]),
        (format!("{nvidia}/cu13"), ["old/cu13", "new/cu13"]),
        (WHEELS.to_owned(), ["old/cu13/lib", "new/cu13/lib"]),
        (format!("{WHEELS}/libcurand.so.10"), ["libcurand.so.10.4.0.1", "libcurand.so.10.4.1.2"]),
    ] {
        let mut machine = Machine::new("relinked");
        let [old, new] = [(old, 1), (new, 2)].map(|(target, version)| {
            let dir = format!("{}/cu13/lib", if version == 1 { "old" } else { "new" });
            install(&machine, &dir, version);
            if !target.starts_with("lib") {
                return target.to_owned();
            }
            fs::create_dir_all(machine.path(WHEELS)).unwrap();
            let versioned = format!("{WHEELS}/{target}");
            fs::rename(machine.path(dir).join("libcurand.so.10"), machine.path(&versioned))
                .unwrap();
            versioned
        });
        machine.point("VIRTUAL_ENV", "venv").link(&link, &old);
        let script_runs =
            || output(&project, &machine, "check -v", true).0.contains("Dirty gpu-compute-sys");
        script_runs();
        assert!(!script_runs(), "{link}");
        fs::remove_file(machine.path(&link)).unwrap();
        machine.link(&link, &new);
        assert!(script_runs(), "{link}");
    }
}

#[test]
fn a_general_purpose_variable_is_watched_once_it_has_decided_the_install() {
    let watches = |machine: &Machine, name: &str| {
        machine.build().unwrap().0.contains(&format!("rerun-if-env-changed={name}\n"))
    };
    let mut machine = Machine::new("ambient");
    machine.file("venv/pyvenv.cfg", "");
    machine.point("VIRTUAL_ENV", "venv").point("PATH", "sw/bin").point("HOME", "out");
    assert!(
        watches(&machine, "VIRTUAL_ENV")
            && !watches(&machine, "PATH")
            && !watches(&machine, "HOME")
    );

    machine.set("GPU_COMPUTE_SYS_LINK", "runtime");
    assert!(
        watches(&machine, "CUDA_PATH")
            && !watches(&machine, "VIRTUAL_ENV")
            && !watches(&machine, "LD_LIBRARY_PATH")
    );
    machine.toolkit("sw", 12000);
    machine.file("sw/bin/nvcc", "");
    assert!(watches(&machine, "PATH") && !watches(&machine, "VIRTUAL_ENV"));
    install(&machine, WHEELS, 1);
    assert!(watches(&machine, "VIRTUAL_ENV") && !watches(&machine, "PATH"));
}

#[test]
fn a_static_c_library_causes_an_error_that_says_why() {
    let main = "fn main() {
        let status = unsafe { gpu_compute_sys::curand::curandGetVersion(&mut 0) };
        println!(\"{status:?} {}\", gpu_compute_sys::curand::load().unwrap_err());
    }";
    let (project, _guard) =
        project("crt-static", &dependency(root(), "curand std"), &[("src/main.rs", main)]);
    let mut machine = Machine::new("crt-static");
    install(&machine, "usr/lib", 1);
    let run = format!("run --target {HOST}");
    output(&project, machine.set("RUSTFLAGS", "-C target-feature=+crt-static"), &run, true)
        .has(": a program with a statically linked C library")
        .has("INITIALIZATION_FAILED cannot load cuRAND: the program has a statically linked C library");
    output(&project, machine.set("GPU_COMPUTE_SYS_LINK", "shared"), &run, false).has("-crt-static");
}
