//! NVRTC's static archives have constructors in a form that not every linker handles.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::process::{Run, root, target_dir};
use testkit::project::{Project, compiler, dependency};
use testkit::setup::conda;

const LIBRARY: &str = r#"use gpu_compute_sys::nvrtc::*;
static mut RUNS: u32 = 0;
extern "C" fn count() { unsafe { RUNS += 1 } }
// It lies among the archives' constructors.
#[used] #[unsafe(link_section = ".ctors.00002")] static COUNT: extern "C" fn() = count;
#[unsafe(no_mangle)] pub extern "C" fn compile() {
    let (mut program, none) = (std::ptr::null_mut(), std::ptr::null());
    let _ = unsafe { nvrtcCreateProgram(&mut program, c"__global__ void k() {}".as_ptr(), none, 0, none.cast(), none.cast()) };
    println!("{} {}", unsafe { nvrtcCompileProgram(program, 1, &c"-arch=sm_80".as_ptr()) }, unsafe { RUNS });
}"#;

/// Returns the flags that make a C compiler use GNU ld, and the flags for the lld that Rust ships.
fn linkers() -> [Vec<String>; 2] {
    let libraries = Command::new("rustc").args(["--print", "target-libdir"]).read().unwrap();
    let tools = Path::new(libraries.trim()).with_file_name("bin/gcc-ld");
    [vec!["-fuse-ld=bfd".into()], vec!["-fuse-ld=lld".into(), format!("-B{}", tools.display())]]
}

/// Links a C program that calls `compile`.
fn host(project: &Project, linker: &[String], inputs: &[PathBuf]) -> PathBuf {
    let mut cc = compiler("cc", None).unwrap();
    cc.current_dir(&project.dir).args(["host.c", "-o", "host", "-s"]).args(linker).args(inputs);
    cc.args(["-lstdc++", "-lm"]).read().unwrap();
    project.dir.join("host")
}

#[test]
fn it_is_initialised_once_in_each_kind_of_output_under_either_linker() {
    let toolkit = conda::static_toolkit().unwrap();
    let files = [
        ("src/lib.rs", LIBRARY),
        ("src/main.rs", "fn main() { static_nvrtc::compile() }"),
        ("host.c", "void compile(void); int main(void) { compile(); }"),
    ];
    let project =
        Project::new("static-nvrtc", &dependency(root(), "nvrtc static"), &files).unwrap();
    let build = |arguments: &str, linker: &[String], output: &str| {
        let mut build = project.cargo(&format!("rustc {arguments} --"));
        build.args(linker.iter().map(|flag| format!("-Clink-arg={flag}")));
        build.env("CUDA_PATH", &toolkit).read().unwrap();
        target_dir().join(output)
    };
    let check = |program: PathBuf, case: &str| {
        assert_eq!(Command::new(&program).read().unwrap(), "NVRTC_SUCCESS 1\n", "{case}");
        fs::remove_file(program).unwrap();
    };
    let archives = ["nvrtc_static", "nvrtc-builtins_static", "nvptxcompiler_static"]
        .map(|stem| toolkit.join(format!("targets/x86_64-linux/lib/lib{stem}.a")));
    let linkers = linkers();
    for linker in &linkers {
        check(
            build("--bin static-nvrtc", linker, "debug/static-nvrtc"),
            &format!("program, {linker:?}"),
        );
        let shared = build("--lib --crate-type cdylib", linker, "debug/libstatic_nvrtc.so");
        check(host(&project, linker, &[shared]), &format!("cdylib, {linker:?}"));
        let own = build("--lib --crate-type staticlib", &[], "debug/libstatic_nvrtc.a");
        check(
            host(&project, linker, &[&[own], &archives[..]].concat()),
            &format!("staticlib, {linker:?}"),
        );
    }
    // An optimiser could drop a reference, and lld takes archives in any order.
    let own = build("--release --lib --crate-type staticlib", &[], "release/libstatic_nvrtc.a");
    check(host(&project, &linkers[1], &[&archives[..], &[own]].concat()), "archives first");
    check(build("--release --bin static-nvrtc", &[], "release/static-nvrtc"), "release");
}
