//! This crate inside a shared library that another program loads.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use testkit::process::{Run, cargo, root, target_dir};
use testkit::project::{compiler, dependency};

use crate::building::project;
use crate::machine::{Machine, Text};

static PLUGIN: LazyLock<PathBuf> = LazyLock::new(|| {
    cargo("build --package plugin").env("GPU_COMPUTE_SYS_LINK", "runtime").read().unwrap();
    target_dir().join("debug/libplugin.so")
});

pub const PYTHON: &str = "/usr/bin/python3";

/// Copies the plugin to `dir`, loads it in `python`, and returns which cuBLAS it uses.
pub fn ask(machine: &Machine, python: impl AsRef<Path>, dir: &str) -> Text {
    ask_for("cublas", machine, python, dir)
}

pub fn ask_for(stem: &str, machine: &Machine, python: impl AsRef<Path>, dir: &str) -> Text {
    let script = "import ctypes, sys
function = ctypes.CDLL(sys.argv[1])['plugin_' + sys.argv[2]]
function.restype = ctypes.c_char_p
print(function().decode())";
    let plugin = machine.file(format!("{dir}/plugin.so"), fs::read(&*PLUGIN).unwrap());
    machine.start(
        Command::new(python.as_ref())
            .current_dir(&machine.root)
            .args(["-c", script])
            .arg(plugin)
            .arg(stem),
    )
}

#[test]
fn a_plugins_runpath_comes_after_ld_library_path_and_before_default_directories() {
    let mut machine = Machine::new("runpath");
    machine.toolkit("usr/local/cuda", 13000);
    machine.cuda_libraries("listed", 13);
    machine.cuda_libraries("app/plugin.libs", 12);
    ask(&machine, PYTHON, "app").has("~/app/plugin.libs/libcublas.so.12\n");
    ask(machine.point("LD_LIBRARY_PATH", "listed"), PYTHON, "app")
        .has("~/listed/libcublas.so.13\n");
}

#[test]
fn a_plugin_keeps_to_the_runtime_that_it_is_linked_to_whatever_its_host_has() {
    let mut machine = Machine::new("linked-plugin");
    for major in [12, 13] {
        let source = format!(
            "int cudaRuntimeGetVersion(int *version) {{ *version = {major}000; return 0; }}
             int cudaGetLastError() {{ return 0; }} int cudaPeekAtLastError() {{ return 0; }}
             int cudaMemAdvise_v2() {{ return {major}; }}"
        );
        // As in NVIDIA's runtime, the symbol version is the soname.
        let script = machine.file("versions", format!("libcudart.so.{major} {{ global: *; }};"));
        let flag = PathBuf::from(format!("-Wl,--version-script={}", script.display()));
        machine.library(&format!("{major}/libcudart.so.{major}"), &source, &[&flag]);
    }
    let plugin = r#"use gpu_compute_sys::cudart::{self, *};
    unsafe extern "C" { #[link_name = "cudaRuntimeGetVersion"] fn from_own_c(version: &mut i32); }
    #[unsafe(no_mangle)] unsafe extern "C" fn call() {
        let (mut own, mut plain) = (0, 0);
        let routed = unsafe {
            let _ = (from_own_c(&mut own), cudaRuntimeGetVersion(&mut plain));
            cudaMemAdvise(std::ptr::null(), 0, cudaMemoryAdvise(1), Default::default()).0
        };
        println!("{own} {plain} {routed} {:?}", cudart::load().unwrap().path());
    }"#;
    let manifest = dependency(root(), "cudart std") + "[lib]\ncrate-type = [\"cdylib\"]";
    let (project, _guard) = project("linked", &manifest, &[("src/lib.rs", plugin)]);
    machine.point("CUDART_LIB_DIR", "12").point("LD_LIBRARY_PATH", "12");
    for mode in ["shared", "auto"] {
        crate::building::output(&project, machine.set("GPU_COMPUTE_SYS_LINK", mode), "build", true);
        let script = "import ctypes, sys
ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
ctypes.CDLL(sys.argv[2]).call()";
        let mut host = Command::new(PYTHON);
        host.args(["-c", script]).arg(machine.path("13/libcudart.so.13"));
        host.arg(target_dir().join("debug/liblinked.so"));
        assert_eq!(
            machine.start(&mut host).0,
            "12000 12000 12 \"~/12/libcudart.so.12\"\n",
            "{mode}"
        );
    }
}

/// The bindings stay in the process in a Rust `dylib`, while each plugin has the inlined functions.
#[test]
fn a_debug_plugin_that_replaces_another_calls_its_own_function() {
    let member = |name: &str, kind: &str, dependency: &str| {
        format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"{kind}\"]\n[dependencies]\n{dependency}"
        )
    };
    let plugin = |function: &str| {
        format!(
            "#[unsafe(no_mangle)] extern \"C\" fn call() -> u32 {{
                unsafe {{ bindings::curand::{function}(std::ptr::null_mut(), std::ptr::null_mut(), 0).0 }}
            }}"
        )
    };
    let on_bindings = "bindings = { path = \"../bindings\" }";
    let files = [
        ("src/lib.rs", String::new()),
        (
            "bindings/Cargo.toml",
            member("bindings", "dylib", &dependency(root(), "curand dynamic-loading")),
        ),
        ("bindings/src/lib.rs", "pub use gpu_compute_sys::*;".into()),
        ("one/Cargo.toml", member("one", "cdylib", on_bindings)),
        ("one/src/lib.rs", plugin("curandGenerateUniform")),
        ("two/Cargo.toml", member("two", "cdylib", on_bindings)),
        ("two/src/lib.rs", plugin("curandGenerateLongLong")),
    ];
    let files: Vec<(&str, &str)> =
        files.iter().map(|(file, text)| (*file, text.as_str())).collect();
    let (project, _guard) =
        project("reload", "one = { path = \"one\" }\ntwo = { path = \"two\" }", &files);
    for plugin in ["one", "two"] {
        project.cargo(&format!("rustc --package {plugin} -- -C prefer-dynamic")).read().unwrap();
    }

    let mut machine = Machine::new("reload");
    let curand =
        "int curandGenerateUniform() { return 1; } int curandGenerateLongLong() { return 2; }";
    machine.library("usr/lib/libcurand.so.10", curand, &[]);
    let mut cc = compiler("cc", None).unwrap();
    cc.arg(machine.file("host.c", include_str!("reload.c")))
        .args(["-ldl", "-o"])
        .arg(machine.path("host"))
        .run()
        .unwrap();
    let standard_library = Command::new("rustc").args(["--print", "target-libdir"]).read().unwrap();
    let dirs = [
        target_dir().join("debug/deps"),
        target_dir().join("debug"),
        standard_library.trim().into(),
    ];
    machine.set("LD_LIBRARY_PATH", std::env::join_paths(dirs).unwrap());
    let mut host = Command::new(machine.path("host"));
    assert_eq!(machine.start(host.args(["libone.so", "libtwo.so", "libone.so"])).0, "1\n2\n1\n");
}
