//! Programs whose own C code links a CUDA runtime. `cargo xtask kernels` uses the real nvcc.

use std::process::Command;

use testkit::process::{build_program, root, target_dir};
use testkit::project::dependency;

use crate::building::{cargo, output, project};
use crate::machine::Machine;

const LINK_OWN: &str = r#"fn main() {
    println!("cargo::rustc-link-search=native={}", std::env::var("OWN_DIR").unwrap());
    println!("cargo::rustc-link-lib={}", std::env::var("OWN_RUNTIME").unwrap());
    println!("cargo::rerun-if-env-changed=OWN_DIR\ncargo::rerun-if-env-changed=OWN_RUNTIME");
}"#;

/// Returns the source of a mock runtime. Its `cudaMemAdvise` returns the fourth argument, which is
/// a device before CUDA 13 and a location type from then on.
fn runtime(major: u32) -> String {
    let mark = match major {
        11 => "cudaLaunchKernelExC",
        12 => "cudaGetDeviceProperties_v2",
        _ => "cudaLogsCurrent",
    };
    format!(
        "int cudaRuntimeGetVersion(int *version) {{ *version = {major}000; return 0; }}
         int cudaGetLastError() {{ return 0; }} int cudaPeekAtLastError() {{ return 0; }}
         int cudaFree() {{ return {major}; }} void {mark}() {{}}
         int cudaMemAdvise(void *a, long b, int c, int where) {{ return where; }}"
    )
}

const MAIN: &str = r#"use gpu_compute_sys::cudart::*;
unsafe extern "C" { #[link_name = "cudaFree"] safe fn from_own_c(pointer: usize) -> u32; }
fn main() {
    let location = cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeDevice, id: 7 };
    let advice = cudaMemoryAdvise::cudaMemAdviseSetAccessedBy;
    let [plain, routed] = unsafe { [cudaFree(0 as _), cudaMemAdvise(0 as _, 0, advice, location)] };
    println!("C {}, Rust {}, advised {}", from_own_c(0), plain.0, routed.0);
}"#;

#[test]
fn each_call_has_the_abi_of_the_programs_own_runtime_and_not_of_the_installed_one() {
    for features in ["cudart", "cudart std", "cudart dynamic-loading"] {
        let files = [("src/main.rs", MAIN), ("build.rs", LINK_OWN)];
        let (project, _guard) = project("own-runtime", &dependency(root(), features), &files);
        let mut machine = Machine::new("own-runtime");
        machine.library("usr/lib/libcudart.so.13", &runtime(13), &[]);
        // In an unknown later major version, no symbol is known to have the ABI of the bindings.
        for (major, advised) in [(11, 7), (12, 7), (13, 1), (14, 302)] {
            machine.static_library(&format!("{major}/libcudart_static.a"), &runtime(major));
            machine.point("OWN_DIR", major.to_string()).set("OWN_RUNTIME", "cudart_static");
            output(&project, &machine, "run", true)
                .has(&format!("C {major}, Rust {major}, advised {advised}\n"));
        }
    }
}

#[test]
fn a_static_runtime_is_described_and_cannot_be_replaced() {
    let main = r#"use gpu_compute_sys::cudart;
    unsafe extern "C" { safe fn cudaFree(pointer: usize) -> u32; }
    fn main() {
        let refusal = unsafe { cudart::load_from(std::env::var("OTHER").unwrap()) }.unwrap_err();
        let runtime = cudart::load().unwrap();
        assert_eq!(runtime.path(), std::env::current_exe().unwrap());
        let has = ["cudaMemAdvise_v2", "cudaMalloc"].map(|it| runtime.has(it));
        println!("{} {} {has:?} {refusal}", cudaFree(0), runtime.version().unwrap());
    }"#;
    let (manifest, files) = (
        dependency(root(), "cudart dynamic-loading"),
        [("src/main.rs", main), ("build.rs", LINK_OWN)],
    );
    let (project, _guard) = project("described", &manifest, &files);
    let mut machine = Machine::new("described");
    machine.static_library("own/libcudart_static.a", &runtime(11));
    machine.library("other/libcudart.so.13", &runtime(13), &[]);
    machine.point("OWN_DIR", "own").set("OWN_RUNTIME", "cudart_static");
    let program = build_program(&mut cargo(&project, &machine, "build")).unwrap();
    machine.point("OTHER", "other/libcudart.so.13").set("GPU_COMPUTE_SYS_TRACE", "1");
    let printed = machine.start(&mut Command::new(program));
    printed
        .has("the copy that is linked statically into")
        .has("11 11.8.0 [true, false]")
        .has("cannot replace");
}

/// With LTO, the table of weak references shares an object file with the program's own reference.
#[test]
fn lto_does_not_cost_a_program_the_shared_runtime_that_it_declares_itself() {
    let files = [("src/main.rs", MAIN), ("build.rs", LINK_OWN)];
    let (project, _guard) = project("lto", &dependency(root(), "cudart dynamic-loading"), &files);
    let mut machine = Machine::new("lto");
    machine.library("own/libcudart.so.12", &runtime(12), &[]);
    machine.link("own/libcudart.so", "own/libcudart.so.12");
    machine.point("OWN_DIR", "own").point("LD_LIBRARY_PATH", "own").set("OWN_RUNTIME", "cudart");
    output(&project, &machine, "run --config profile.dev.lto=true", true)
        .has("C 12, Rust 12, advised 7");
}

#[test]
fn a_tracer_that_is_built_on_this_crate_is_not_taken_for_the_runtime() {
    let tracer = r#"#[unsafe(no_mangle)]
    unsafe extern "C" fn cudaRuntimeGetVersion(version: *mut i32) -> u32 {
        unsafe { gpu_compute_sys::cudart::cudaRuntimeGetVersion(version) }.0 + 1000
    }"#;
    let manifest =
        dependency(root(), "cudart dynamic-loading") + "[lib]\ncrate-type = [\"cdylib\"]";
    let (project, _guard) = project("runtime_tracer", &manifest, &[("src/lib.rs", tracer)]);
    let machine = Machine::new("runtime-tracer");
    machine.library("usr/lib/libcudart.so.13", &runtime(13), &[]);
    output(&project, &machine, "build", true);
    let script = "import ctypes, sys
version = ctypes.c_int()
print(ctypes.CDLL(sys.argv[1]).cudaRuntimeGetVersion(ctypes.byref(version)), version.value)";
    let mut python = Command::new(crate::plugins::PYTHON);
    python.args(["-c", script]).arg(target_dir().join("debug/libruntime_tracer.so"));
    machine.start(&mut python).has("1000 13000\n");
}
