//! cuDNN, whose shim and sub-libraries open each other by name. The mock follows the observed
//! behaviour of real releases, and takes nothing from the catalog. `cargo xtask installs` tests the
//! real releases.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use testkit::probe::BuildScript;

use crate::building::program;
use crate::machine::{Machine, Text, archive};

const WHEELS: &str = "venv/lib/python3.12/site-packages/nvidia";

const MAIN: &str = r#"use gpu_compute_sys::{cublas, cudnn::{self, *}};
use std::ptr::null_mut;
fn main() { unsafe {
    let mapped = || {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let files = maps.lines().filter_map(|it| it.rsplit(' ').next()).filter(|it| it.contains("/libcudnn") || it.contains("/libcublas"));
        println!("mapped {:?}", std::collections::BTreeSet::from_iter(files));
    };
    for step in std::env::args().skip(1) {
        match step.split_once('=').unwrap_or((&step, "")) {
            ("cudnn", file) => println!("{:?}", cudnn::load_from(file).err()),
            ("cublas", "") => println!("cublas {:?}", cublas::load().map(|it| it.path())),
            ("cublas", file) => println!("{:?}", cublas::load_from(file).err()),
            ("version", _) => println!("version {}", cudnnGetVersion()),
            ("cnn", _) => println!("cnn {}", cudnnCreateConvolutionDescriptor(&mut null_mut()).0),
            ("compute", _) => println!("compute {}", cudnnBackendFinalize(null_mut()).0),
            ("rnn", _) => println!("rnn {}", cudnnCreateRNNDescriptor(&mut null_mut()).0),
            ("has", name) => println!("has {}", cudnn::load().unwrap().has(name)),
            _ => mapped(),
        }
    }
    match cudnn::load() {
        Ok(library) => println!("uses {}", library.path().display()),
        Err(error) => println!("{:?}: {error}", error.kind()),
    }
} }"#;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| program("cudnn", "cudnn cublas", MAIN));

/// The sub-libraries of cuDNN 9.20.
const SUB_LIBRARIES: [&str; 7] =
    ["graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled", "engines_runtime_compiled"];

/// The mock `libcudnn_graph`. A computation returns the marks of the precompiled and the JIT
/// engines as two digits, with 0 for an engine library that did not open.
const GRAPH: &str = r#"
    static int mark_of(const char *longest, const char *soname) {
        void *engines = dlopen(longest, RTLD_NOW);
        engines = engines ? engines : dlopen(soname, RTLD_NOW);
        return engines ? ((int (*)(void))dlsym(engines, "run"))() : 0;
    }
    #define ENGINES(name) mark_of("libcudnn_engines_" name ".so.9.20.0", "libcudnn_engines_" name ".so.9")
    long cudnnGetVersion(void) { return MARK; }
    long cudnnGetCudartVersion(void) { return CUDA * 1000; }
    void INTERNAL(void) {}
    int cudnnBackendFinalize(void) {
        return (getenv("CUDNN_LIB_CONFIG") ? 0 : 10 * ENGINES("precompiled")) + ENGINES("runtime_compiled");
    }"#;

/// Installs a mock cuDNN 9.20 under `root`, with the file names of wheels. Its functions return
/// `mark`, which identifies the install.
fn cudnn(machine: &Machine, root: &str, cuda: u32, mark: u32) {
    cudnn_with_internals(machine, root, cuda, mark, "cudnn_internal");
}

/// Like `cudnn`, but names the internal symbol that the engines import from `libcudnn_graph`. Real
/// releases differ in these symbols.
fn cudnn_with_internals(machine: &Machine, root: &str, cuda: u32, mark: u32, internal: &str) {
    let header = "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 20\n#define CUDNN_PATCHLEVEL 0\n";
    machine.file(format!("{root}/include/cudnn_version.h"), header);
    let build = |stem: &str, source: &str, needed: &[&Path]| {
        let source = format!(
            "#include <dlfcn.h>\n#include <stdlib.h>\n#define MARK {mark}\n#define CUDA {cuda}\n\
             #define INTERNAL {internal}\nvoid INTERNAL(void);\n\
             #define NEEDS_LT if (!dlopen(\"libcublasLt.so.{cuda}\", RTLD_LAZY)) abort();\n{source}"
        );
        let flags = [needed, &["-Wl,--enable-new-dtags,-rpath,$ORIGIN".as_ref()]].concat();
        machine.library(&format!("{root}/lib/libcudnn{stem}.so.9"), &source, &flags)
    };
    let functions = "GetVersion GetCudartVersion BackendFinalize CreateConvolutionDescriptor CreateRNNDescriptor";
    build(
        "",
        &String::from_iter(
            functions.split(' ').map(|it| format!("void cudnn{it}() {{ abort(); }}")),
        ),
        &[],
    );
    let graph = build("_graph", GRAPH, &[]);
    let ops = build("_ops", "int of_ops(void) { return MARK; }", &[&graph]);
    build(
        "_cnn",
        "int of_ops(void); int cudnnCreateConvolutionDescriptor() { return of_ops(); }",
        &[&ops],
    );
    build("_adv", "int cudnnCreateRNNDescriptor() { NEEDS_LT return MARK; }", &[&ops]);
    build("_heuristic", "", &[&graph]);
    build("_engines_precompiled", "int run(void) { INTERNAL(); NEEDS_LT return MARK; }", &[&graph]);
    build("_engines_runtime_compiled", "int run(void) { INTERNAL(); return MARK; }", &[&graph]);
}

fn file_of(machine: &Machine, root: &str, sub_library: &str) -> PathBuf {
    machine.path(format!("{root}/lib/libcudnn_{sub_library}.so.9"))
}

/// Removes the sub-libraries that NVIDIA's JIT package lacks.
fn keep_only_jit(machine: &Machine, root: &str) {
    for name in &SUB_LIBRARIES[1..6] {
        fs::remove_file(file_of(machine, root, name)).unwrap();
    }
}

fn with_toolkit(name: &str) -> Machine {
    let machine = Machine::new(name);
    machine.cuda_libraries("usr/local/cuda/lib64", 13);
    machine
}

fn start(machine: &Machine, steps: &str) -> Text {
    let steps = steps.replace('~', machine.root.to_str().unwrap());
    machine.start(Command::new(&*PROGRAM).arg("version").args(steps.split_whitespace()))
}

#[track_caller]
fn assert_works_as(machine: &Machine, mark: u32) {
    let answers = format!("version {mark}\ncnn {mark}\ncompute {mark}{mark}\nrnn {mark}\n");
    start(machine, "cnn compute rnn").has(&answers);
}

const NOT_LOADED: &str = "version 0\n";
/// `CUDNN_STATUS_NOT_SUPPORTED`.
const MISSING: u32 = 3000;

#[test]
fn it_is_found_in_each_kind_of_install() {
    for (root, variable, value) in [
        (&*format!("{WHEELS}/cudnn"), "VIRTUAL_ENV", "venv"),
        (&*format!("{WHEELS}/cudnn_jit"), "VIRTUAL_ENV", "venv"),
        ("conda", "CONDA_PREFIX", "conda"),
        ("usr", "UNUSED", ""),
        ("archive", "CUDNN_PATH", "archive"),
        ("archive", "CUDNN_PATH", "archive/lib"),
        ("archive", "CUDNN_ROOT", "archive"),
    ] {
        let mut machine = with_toolkit("cudnn-installs");
        cudnn(&machine, root, 13, 1);
        assert_works_as(machine.point(variable, value), 1);
    }
}

#[test]
fn each_file_is_opened_when_a_call_first_needs_it() {
    let machine = with_toolkit("cudnn-lazy");
    cudnn(&machine, "usr", 13, 1);
    let printed = start(&machine, "mapped cnn mapped compute mapped").0;
    let counts =
        printed.lines().filter(|it| it.starts_with("mapped")).map(|it| it.matches(".so").count());
    // First the shim and `graph`, then `ops` and `cnn`, then two engine libraries and cuBLASLt.
    assert_eq!(Vec::from_iter(counts), [2, 4, 7], "{printed}");
}

#[test]
fn a_missing_or_truncated_sub_library_disables_only_the_functions_that_need_it() {
    for is_cut in [false, true] {
        for (name, answers) in [
            ("ops", [MISSING, 11, MISSING]),
            ("cnn", [MISSING, 11, 1]),
            ("adv", [1, 11, MISSING]),
            // cuDNN itself would map the damaged file, and crash.
            ("engines_precompiled", if is_cut { [1, MISSING, MISSING] } else { [1, 1, 1] }),
            ("engines_runtime_compiled", if is_cut { [1, MISSING, MISSING] } else { [1, 10, 1] }),
            ("heuristic", if is_cut { [1, MISSING, MISSING] } else { [1, 11, 1] }),
        ] {
            let mut machine = with_toolkit("cudnn-incomplete");
            cudnn(&machine, "own", 13, 1);
            let file = file_of(&machine, "own", name);
            match is_cut {
                true => fs::write(&file, &fs::read(&file).unwrap()[..1000]).unwrap(),
                false => fs::remove_file(file).unwrap(),
            }
            let [cnn, compute, rnn] = answers;
            let has = format!("has {}", cnn != MISSING);
            start(
                machine.point("CUDNN_PATH", "own"),
                "cnn compute rnn has=cudnnCreateConvolutionDescriptor",
            )
            .has(&format!("version 1\ncnn {cnn}\ncompute {compute}\nrnn {rnn}\n{has}"));
        }
    }
}

#[test]
fn an_incomplete_install_ranks_below_a_complete_one_unless_it_is_loaded_or_named() {
    let mut machine = with_toolkit("cudnn-ranks");
    cudnn(&machine, "jit", 13, 1);
    keep_only_jit(&machine, "jit");
    start(machine.point("CUDNN_PATH", "jit"), "cnn compute")
        .has("version 1\ncnn 3000\ncompute 1\n");
    cudnn(&machine, "usr", 13, 2);
    assert_works_as(&machine, 2);
    start(machine.point("LD_PRELOAD", "jit/lib/libcudnn.so.9"), "mapped")
        .has("version 1")
        .lacks("~/usr/lib");
    start(machine.set("LD_PRELOAD", "").point("CUDNN_LIB_DIR", "jit/lib"), "").has("version 1");
}

#[test]
fn without_the_graph_it_is_not_loaded() {
    let mut machine = with_toolkit("cudnn-no-graph");
    cudnn(&machine, "own", 13, 1);
    let graph = file_of(&machine, "own", "graph");
    fs::write(&graph, &fs::read(&graph).unwrap()[..1000]).unwrap();
    start(machine.point("CUDNN_PATH", "own"), "").has(NOT_LOADED).has("it is truncated");
    fs::remove_file(graph).unwrap();
    start(&machine, "").has(NOT_LOADED).has("WouldNotLoad").has("lacks libcudnn_graph.so.9");
}

#[test]
fn sub_libraries_of_a_later_release_are_ignored() {
    let mut machine = with_toolkit("cudnn-downgraded");
    cudnn(&machine, "own", 13, 1);
    for name in ["engines_tensor_ir", "ext"] {
        let source = "extern int gone; int *needs = &gone;";
        machine.library(&format!("own/lib/libcudnn_{name}.so.9"), source, &[]);
    }
    cudnn(&machine, "usr", 13, 2);
    assert_works_as(machine.point("CUDNN_PATH", "own"), 1);
}

#[test]
fn a_later_release_is_incomplete_without_its_later_sub_libraries() {
    let mut machine = with_toolkit("cudnn-later");
    cudnn(&machine, "own", 13, 1);
    cudnn(&machine, "usr", 13, 2);
    let header = "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 21\n#define CUDNN_PATCHLEVEL 0\n";
    machine.file("own/include/cudnn_version.h", header);
    assert_works_as(machine.point("CUDNN_PATH", "own"), 2);
    machine.library("own/lib/libcudnn_engines_tensor_ir.so.9", "", &[]);
    assert_works_as(&machine, 1);
}

#[test]
fn it_never_runs_on_the_files_of_two_installs() {
    let mut machine = with_toolkit("cudnn-mixed");
    cudnn(&machine, "own", 13, 1);
    cudnn(&machine, "other", 13, 2);
    machine.point("CUDNN_PATH", "own").point("LD_LIBRARY_PATH", "other/lib");
    assert_works_as(&machine, 1);
    assert_works_as(machine.point("LD_PRELOAD", "other/lib/libcudnn_graph.so.9"), 2);
    machine.set("LD_PRELOAD", "").point("CUDNN_LIB_DIR", "own/lib");

    // If the install's own engines fail to open, or are missing, the other install's are not used.
    let source = "extern int gone; int *needs = &gone;";
    machine.library("own/lib/libcudnn_engines_runtime_compiled.so.9", source, &[]);
    start(&machine, "compute mapped").has("compute 3000").lacks("~/other");
    cudnn(&machine, "own", 13, 1);
    keep_only_jit(&machine, "own");
    start(&machine, "compute mapped").has("compute 3000").lacks("~/other");
    // Engines of another release cannot be loaded, and with `CUDNN_LIB_CONFIG` none is tried.
    cudnn_with_internals(&machine, "other", 13, 2, "cudnn_older_internal");
    start(&machine, "compute mapped").has("compute 1\n").lacks("~/other");
    cudnn(&machine, "other", 13, 2);
    start(machine.set("CUDNN_LIB_CONFIG", "GRAPH_JIT_ONLY"), "compute mapped")
        .has("compute 1\n")
        .lacks("~/other");
}

#[test]
fn an_install_of_its_own_version_whose_longer_names_it_would_take_is_used_instead() {
    let mut machine = with_toolkit("cudnn-longer-names");
    cudnn(&machine, "own", 13, 1);
    cudnn(&machine, "other", 13, 2);
    for name in SUB_LIBRARIES {
        let file = format!("other/lib/libcudnn_{name}.so.9");
        machine.link(&format!("{file}.20.0"), &file);
    }
    assert_works_as(machine.point("CUDNN_PATH", "own").point("LD_LIBRARY_PATH", "other/lib"), 2);
    start(machine.point("CUDNN_LIB_DIR", "own/lib"), "").has(NOT_LOADED).has("of another install");
}

#[test]
fn once_a_sub_library_is_in_the_process_no_other_install_is_tried() {
    let mut machine = with_toolkit("cudnn-second-try");
    cudnn(&machine, "own", 13, 1);
    cudnn(&machine, "usr", 13, 2);
    let will_not_open = "extern int gone; int *needs = &gone;";
    machine.library("own/lib/libcudnn.so.9", will_not_open, &[]);
    start(machine.point("CUDNN_PATH", "own"), "mapped")
        .has(NOT_LOADED)
        .has("undefined symbol: gone")
        .lacks("\"~/usr/lib/libcudnn_graph.so.9\"");
    machine.library("own/lib/libcudnn_graph.so.9", will_not_open, &[]);
    assert_works_as(&machine, 2);
}

#[test]
fn it_gets_the_cublas_lt_of_its_own_major_version_and_the_program_keeps_its_own() {
    let mut machine = with_toolkit("cudnn-cublas-lt");
    cudnn(&machine, &format!("{WHEELS}/cudnn"), 12, 1);
    machine.point("CUDNN_PATH", format!("{WHEELS}/cudnn")).set("GPU_COMPUTE_SYS_TRACE", "1");
    start(&machine, "cnn compute rnn")
        .has("cnn 1\ncompute 3000\nrnn 3000\n")
        .has("cudnnBackendFinalize cannot be called")
        .has("needs the cuBLASLt of CUDA 12");
    // The search reads cuDNN's CUDA major version only from this file.
    fs::remove_file(file_of(&machine, &format!("{WHEELS}/cudnn"), "adv")).unwrap();
    start(&machine, "compute").has("compute 3000\n");
    machine.cuda_libraries(format!("{WHEELS}/cublas/lib"), 12);
    start(&machine, "compute cublas")
        .has("compute 11\ncublas Ok(\"~/usr/local/cuda/lib64/libcublas.so.13\")");
}

#[test]
fn an_applications_own_directory_serves_its_dependencies_in_any_order() {
    for (variable, first) in
        [("CUDNN_LIB_DIR", ""), ("CUDNN_PATH", ""), ("UNUSED", "cudnn=~/app/lib/libcudnn.so.9")]
    {
        let mut machine = with_toolkit("cudnn-application");
        cudnn(&machine, "app", 13, 1);
        machine.cuda_libraries("app/lib", 13);
        machine.point("CUDA_PATH", "usr/local/cuda").point(variable, "app/lib");
        for steps in
            ["compute cublas", "cublas compute", "compute cublas=~/app/lib/libcublas.so.13"]
        {
            let mut run = Command::new(&*PROGRAM);
            let steps =
                format!("{first} {steps} mapped").replace('~', machine.root.to_str().unwrap());
            let printed = machine.start(run.args(steps.split_whitespace()));
            printed.has("compute 11").has("~/app/lib/libcublas.so.13").lacks("~/usr/local");
        }
    }
}

#[test]
fn version_8_is_not_called() {
    let machine = with_toolkit("cudnn-eight");
    machine.library("usr/lib/libcudnn.so.8", "long cudnnGetVersion(void) { return 8; }", &[]);
    start(&machine, "")
        .has(NOT_LOADED)
        .has("libcudnn.so.8\" is not of a supported release (cuDNN 9.0 to 9.x)");
}

#[test]
fn cudnn_is_opened_at_run_time_in_each_link_mode() {
    let mut machine = with_toolkit("cudnn-modes");
    machine.script = Some(BuildScript::build("cudart cudnn std").unwrap());
    machine.file("usr/local/cuda/lib64/libcudart_static.a", archive(&[]));
    cudnn(&machine, "usr", 13, 1);
    // NVIDIA's Debian package puts the header here.
    let multiarch = format!("usr/include/{}-linux-gnu", std::env::consts::ARCH);
    fs::create_dir(machine.path(&multiarch)).unwrap();
    fs::rename(
        machine.path("usr/include/cudnn_version.h"),
        machine.path(&multiarch).join("cudnn_version.h"),
    )
    .unwrap();
    for mode in ["auto", "shared", "static"] {
        let build = machine.set("GPU_COMPUTE_SYS_LINK", mode).build().unwrap();
        build
            .exports("CUDNN_LINK", "shared")
            .exports("CUDNN_CALLS", "loaded")
            .exports("CUDNN_VERSION", "9.20.0");
    }
}

#[test]
fn the_windows_installer_has_a_build_for_each_cuda_and_the_one_in_use_is_taken() {
    let mut machine = Machine::new("cudnn-windows");
    machine.script = Some(BuildScript::build("cudart cudnn std").unwrap());
    let root = "Program Files/NVIDIA/CUDNN/v9.20";
    for (cuda, dir) in [(12, "12.9"), (13, "13.1/x64")] {
        for stem in
            SUB_LIBRARIES.map(|it| format!("cudnn_{it}")).into_iter().chain(["cudnn".into()])
        {
            machine
                .file(format!("{root}/bin/{dir}/{stem}64_9.dll"), format!("cublasLt64_{cuda}.dll"));
        }
        machine.file(format!("cuda-{cuda}/bin/cudart64_{cuda}.dll"), "");
    }
    machine.file(format!("{root}/include/12.9/cudnn_version.h"), "");
    machine.point("ProgramFiles", "Program Files");
    for (cuda, dir) in [(12, "12.9"), (13, "13.1/x64")] {
        let build = machine
            .point("CUDA_PATH", format!("cuda-{cuda}"))
            .build_for("x86_64-pc-windows-msvc")
            .unwrap();
        build.exports("CUDNN_LIB_DIR", &format!("~/{root}/bin/{dir}"));
        build.exports("CUDNN_INCLUDE_DIR", &format!("~/{root}/include/12.9"));
    }
}
