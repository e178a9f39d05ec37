//! cuSPARSE and cuSOLVER, which import functions that older releases of their dependencies lack.
//! `cargo xtask installs` tests the real files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use testkit::probe::BuildScript;

use crate::building::program;
use crate::cufft_and_nvjitlink::nvjitlink;
use crate::machine::{Machine, Text, archive};

const MAIN: &str = r#"use gpu_compute_sys::*;
fn main() {
    for step in std::env::args().skip(1) {
        let outcome = match &*step {
            "cublas" => cublas::load(),
            "cublasLt" => cublas_lt::load(),
            "cusparse" => cusparse::load(),
            "cusolver" => cusolver::load(),
            _ => return println!("{:?}", unsafe { cusparse::cusparseGetMatType(std::ptr::null_mut()) }),
        };
        match outcome {
            Ok(library) => println!("uses {}", library.path().display()),
            Err(error) => println!("{:?}: {error}", error.kind()),
        }
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    for file in std::collections::BTreeSet::from_iter(maps.lines().filter_map(|it| it.rsplit(' ').next())) {
        println!("mapped {file}");
    }
}"#;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| program("solver", "cusolver", MAIN));

fn run(machine: &Machine, steps: &str) -> Text {
    machine.start(Command::new(&*PROGRAM).args(steps.split(' ')))
}

/// Installs a mock cuSPARSE that imports from the nvJitLink of CUDA 12.9, as the real one does.
fn cusparse(machine: &Machine, dir: &str) -> PathBuf {
    nvjitlink(machine, "at-build", 12, 9);
    let source =
        "int __nvJitLinkCreate_12_9(); int cusparseCreate() { return __nvJitLinkCreate_12_9(); }";
    let linked = machine.path("at-build/libnvJitLink.so.12");
    machine.library(&format!("{dir}/libcusparse.so.12"), source, &[&linked])
}

/// Installs a mock cuBLAS with a function that the mocks of `Machine::cuda_libraries` lack.
fn recent_cublas(machine: &Machine, dir: &str, major: u32) -> PathBuf {
    let lt = machine.library(&format!("{dir}/libcublasLt.so.{major}"), "", &[]);
    machine.library(&format!("{dir}/libcublas.so.{major}"), "void cublasRecent() {}", &[&lt])
}

fn cusolver(machine: &Machine, dir: &str, linked: &[&Path]) {
    let source = "void cublasRecent(); void cusolverDnCreate() { cublasRecent(); }";
    machine.library(&format!("{dir}/libcusolver.so.11"), source, linked);
}

#[test]
fn cusparse_gets_the_first_nvjitlink_that_is_new_enough_or_says_what_to_install() {
    let mut machine = Machine::new("cusparse-nvjitlink");
    cusparse(&machine, "usr/lib");
    run(&machine, "cusparse").has("WouldNotLoad").has("'cuda-toolkit[nvjitlink]==12.*'");
    nvjitlink(&machine, "old/lib", 12, 4);
    machine.point("CUDA_PATH", "old").point("LD_LIBRARY_PATH", "old/lib");
    run(&machine, "cusparse")
        .has("~/old/lib/libnvJitLink.so.12\" is too old: it lacks __nvJitLinkCreate_12_9")
        .has("'cuda-toolkit[nvjitlink]==12.*'");
    nvjitlink(&machine, "usr/local/cuda/lib64", 12, 9);
    run(&machine, "cusparse").has("uses ~/usr/lib").has("mapped ~/usr/local/cuda").lacks("~/old");
    run(machine.point("LD_PRELOAD", "old/lib/libnvJitLink.so.12"), "cusparse")
        .has("~/old/lib/libnvJitLink.so.12\" is too old")
        .has("that copy of nvJitLink is already in the process");
}

#[test]
fn a_cublas_that_is_too_old_for_cusolver_is_skipped_whichever_is_called_first() {
    let mut machine = Machine::new("cusolver-cublas");
    machine.cuda_libraries("old/lib", 12);
    let linked = [recent_cublas(&machine, "usr/lib", 12), cusparse(&machine, "usr/lib")];
    nvjitlink(&machine, "usr/lib", 12, 9);
    cusolver(&machine, "usr/lib", &[&linked[0], &linked[1]]);
    machine.point("CUDA_PATH", "old").point("LD_LIBRARY_PATH", "old/lib");
    for steps in ["cusolver cublas", "cublas cusolver", "cublasLt cusparse cusolver"] {
        run(&machine, steps).has("uses ~/usr/lib/libcusolver.so.11").lacks("~/old");
    }
}

#[test]
fn cusolver_needs_only_what_its_own_release_is_linked_to() {
    let machine = Machine::new("cusolver-alone");
    cusolver(&machine, "usr/lib", &[&recent_cublas(&machine, "usr/lib", 11)]);
    machine.cuda_libraries("usr/local/cuda/lib64", 12);
    run(&machine, "cusolver")
        .has("uses ~/usr/lib/libcusolver")
        .has("mapped ~/usr/lib/libcublas.so.11");
}

#[test]
fn a_getter_returns_none_of_its_constants_without_the_library() {
    run(&Machine::new("cusparse-getter"), "getter").has(&u32::MAX.to_string());
}

#[test]
fn each_archive_is_linked_before_those_that_it_needs() {
    let linked = |cusparse_major: u32, features: &'static str| {
        let mut machine = Machine::new("cusolver-archives");
        machine.script = Some(BuildScript::build(features).unwrap());
        let stems = "cusolver cusolver_lapack metis cusparse cublas cublasLt cudart nvJitLink nvptxcompiler";
        for name in stems.split(' ').map(|it| format!("{it}_static")).chain(["culibos".into()]) {
            machine.file(format!("usr/local/cuda/lib64/lib{name}.a"), archive(&[]));
        }
        let version = format!(
            "#define CUSPARSE_VER_MAJOR {cusparse_major}\n#define CUSPARSE_VER_MINOR 5\n#define CUSPARSE_VER_PATCH 0\n"
        );
        machine.file("usr/local/cuda/include/cusparse.h", version);
        let Text(directives) = machine.build().unwrap();
        let names = directives.lines().filter_map(|it| it.split_once("+verbatim=")).map(|it| it.1);
        Vec::from_iter(names).join(" ").replace("_static.a", "")
    };
    let features = "cudart cublas cusparse cusolver static";
    let first = "libcusolver libcusolver_lapack again-libcusolver libmetis";
    let rest = "libcublas libculibos.a libcublasLt libcudart";
    assert_eq!(linked(11, features), format!("{first} libcusparse {rest}"));
    assert_eq!(
        linked(12, features),
        format!("{first} libcusparse libnvJitLink libnvptxcompiler {rest}")
    );
    assert_eq!(
        linked(12, "cudart cublas cusparse cusolver nvjitlink static"),
        format!("{first} libcusparse {rest} libnvJitLink libnvptxcompiler")
    );
}
