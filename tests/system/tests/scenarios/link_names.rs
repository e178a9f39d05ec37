//! A crate that knows nothing of this one, and links NVIDIA's libraries by their plain names.

use std::process::Command;

use testkit::process::{Run, build_program, root};
use testkit::project::dependency;

use crate::building::{cargo, project};
use crate::machine::Machine;

const MAIN: &str = "use gpu_compute_sys as _; fn main() { other::call() }";
const OTHER_MANIFEST: &str = "[package]\nname = \"other\"\nedition = \"2024\"";
const OTHER_SCRIPT: &str = r#"fn main() {
    if let Ok(dir) = std::env::var("OWN_DIR") { println!("cargo::rustc-link-search=native={dir}") }
    for name in ["cudart", "cublas", "cuda"] { println!("cargo::rustc-link-lib=dylib={name}") }
    println!("cargo::rerun-if-env-changed=OWN_DIR\ncargo::rerun-if-env-changed=LIBRARY_PATH");
}"#;
const OTHER: &str = r#"unsafe extern "C" { safe fn cudaFree(); safe fn cublasCreate_v2(); safe fn cuInit(); }
    pub fn call() { cudaFree(); cublasCreate_v2(); cuInit() }"#;

fn toolkit(machine: &Machine, dir: &str, major: u32) {
    machine.library(&format!("{dir}/libcudart.so.{major}"), "void cudaFree() {}", &[]);
    let lt = machine.library(&format!("{dir}/libcublasLt.so.{major}"), "void lt() {}", &[]);
    let source = "void lt(); void cublasCreate_v2() { lt(); }";
    machine.library(
        &format!("{dir}/libcublas.so.{major}"),
        source,
        &[&lt, "-Wl,-rpath,$ORIGIN".as_ref()],
    );
    machine.library(&format!("{dir}/stubs/libcuda.so"), "void cuInit() {}", &[]);
}

/// Returns the CUDA libraries that the built program is linked to. The feature `cublas` is off, and
/// Cargo puts the search path of `other` after this crate's.
fn needed(machine: &Machine) -> String {
    let manifest = dependency(root(), "cudart std") + "other = { path = \"other\" }";
    let files = [
        ("src/main.rs", MAIN),
        ("other/Cargo.toml", OTHER_MANIFEST),
        ("other/build.rs", OTHER_SCRIPT),
        ("other/src/lib.rs", OTHER),
    ];
    let (project, _guard) = project("link-names", &manifest, &files);
    let program = build_program(&mut cargo(&project, machine, "build")).unwrap();
    let listing = Command::new("readelf").arg("-d").arg(program).read().unwrap();
    let mut names = Vec::from_iter(listing.split(['[', ']']).filter(|it| it.starts_with("libcu")));
    names.sort();
    names.join(" ")
}

#[test]
fn with_no_search_path_it_gets_the_toolkit_that_this_crate_chose() {
    let mut machine = Machine::new("link-names");
    toolkit(&machine, "an \"odd\" (toolkit)/lib64", 13);
    machine.point("CUDA_HOME", "an \"odd\" (toolkit)");
    for mode in ["auto", "shared", "runtime"] {
        machine.set("GPU_COMPUTE_SYS_LINK", mode);
        assert_eq!(needed(&machine), "libcublas.so.13 libcuda.so libcudart.so.13", "{mode}");
    }
}

#[test]
fn with_a_search_path_of_its_own_or_of_the_compilers_it_keeps_the_files_there() {
    for variable in ["OWN_DIR", "LIBRARY_PATH"] {
        let mut machine = Machine::new("own-link-names");
        toolkit(&machine, "chosen/lib64", 13);
        toolkit(&machine, "own", 12);
        for stem in ["cudart", "cublas"] {
            machine.link(&format!("own/lib{stem}.so"), &format!("own/lib{stem}.so.12"));
        }
        machine.point("CUDA_HOME", "chosen").set("GPU_COMPUTE_SYS_LINK", "runtime");
        machine.point(variable, "own");
        assert_eq!(needed(&machine), "libcublas.so.12 libcuda.so libcudart.so.12", "{variable}");
    }
}
