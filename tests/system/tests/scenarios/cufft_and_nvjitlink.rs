//! cuFFT opens NVRTC and nvJitLink by name, and nvJitLink reads what NVRTC writes.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use testkit::probe::BuildScript;

use crate::building::program;
use crate::driver_and_nvrtc::nvrtc;
use crate::machine::{Machine, Text, archive};

const WHEELS: &str = "venv/lib/python3.12/site-packages/nvidia";

const MAIN: &str = r#"use gpu_compute_sys::{cufft, nvjitlink};
fn main() {
    if std::env::args().any(|it| it == "cufft") {
        return println!("{}", unsafe { cufft::cufftCreate(&mut 0) });
    }
    println!("create {}", unsafe { nvjitlink::nvJitLinkCreate(&mut std::ptr::null_mut(), 0, &mut std::ptr::null()) }.0);
    match nvjitlink::load() {
        Ok(library) => println!("{} {}", library.version().unwrap(), library.path().display()),
        Err(error) => println!("{:?} {error}", error.kind()),
    }
}"#;

static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| program("transforms", "cufft nvjitlink nvrtc", MAIN));

fn run(machine: &Machine, library: &str) -> Text {
    machine.start(Command::new(&*PROGRAM).arg(library))
}

/// Installs a mock nvJitLink. Like releases before 12.3, it exports only names that contain a
/// release number. Each function returns that number.
pub fn nvjitlink(machine: &Machine, dir: &str, major: u32, minor: u32) {
    let export = |it| format!("int __nvJitLinkCreate_{major}_{it}() {{ return {major}{it}; }}");
    let source = String::from_iter((0..=minor).map(export));
    machine.library(&format!("{dir}/libnvJitLink.so.{major}"), &source, &[]);
}

#[test]
fn a_name_reaches_the_export_of_the_loaded_release() {
    for minor in 0..3 {
        let machine = Machine::new("nvjitlink-releases");
        nvjitlink(&machine, "usr/local/cuda/lib64", 12, minor);
        run(&machine, "nvjitlink").has(&format!("create 12{minor}\n12.{minor}.0 "));
    }
}

#[test]
fn nvjitlink_is_new_enough_for_the_nvrtc_in_use() {
    let mut machine = Machine::new("nvjitlink-follows");
    nvjitlink(&machine, "old/lib64", 12, 0);
    nvjitlink(&machine, &format!("{WHEELS}/nvjitlink/lib"), 12, 2);
    machine.point("CUDA_PATH", "old").point("VIRTUAL_ENV", "venv");
    run(&machine, "nvjitlink").has("12.0.0 ~/old/");

    nvrtc(&machine, &format!("{WHEELS}/cuda_nvrtc/lib"), 12);
    run(&machine, "nvjitlink").has("12.2.0 ~/venv/");
    machine.point("NVJITLINK_LIB_DIR", "old/lib64");
    run(&machine, "nvjitlink").has("12.0.0 ~/old/");

    // Another install's nvJitLink is accepted if known to be as new as NVRTC, here CUDA 12.4.
    nvjitlink(&machine, "new/lib64", 12, 4);
    run(machine.set("NVJITLINK_LIB_DIR", "").point("CUDA_PATH", "new"), "nvjitlink").has("~/new/");
    machine.point("CUDA_PATH", "old");

    // An nvJitLink that is too old is better than none.
    fs::remove_dir_all(machine.path(WHEELS).join("nvjitlink")).unwrap();
    run(machine.set("NVJITLINK_LIB_DIR", ""), "nvjitlink").has("12.0.0 ~/old/");
}

#[test]
fn on_cuda_11_the_error_says_that_nvjitlink_does_not_exist() {
    let machine = Machine::new("nvjitlink-on-11");
    machine.toolkit("usr/local/cuda", 11080);
    let printed = run(&machine, "nvjitlink");
    printed
        .has("create 6\nNotInstalled cannot load nvJitLink")
        .has("CUDA 11 does not have this library");
}

#[test]
fn cufft_finds_what_it_opens_without_a_variable() {
    for (major, [own, compiler, linker]) in
        [(12, ["cufft", "cuda_nvrtc", "nvjitlink"]), (13, ["cu13"; 3])]
    {
        let source = format!(
            r#"#include <dlfcn.h>
            int cufftCreate() {{
                int major, (*ask)(int *, int *) = dlsym(dlopen("libnvrtc.so.{major}", RTLD_LAZY), "nvrtcVersion");
                return !ask || ask(&major, 0) ? 18 : dlopen("libnvJitLink.so.{major}", RTLD_LAZY) ? 0 : 19;
            }}"#
        );
        let mut machine = Machine::new("cufft-dependencies");
        run(&machine, "cufft").has("CUFFT_SETUP_FAILED");
        let file = format!("{WHEELS}/{own}/lib/libcufft.so.{}", major - 1);
        machine.library(&file, &source, &["-Wl,--enable-new-dtags,-rpath,$ORIGIN".as_ref()]);
        run(machine.point("VIRTUAL_ENV", "venv"), "cufft").has("CUFFT_NVRTC_FAILURE");
        nvrtc(&machine, &format!("{WHEELS}/{compiler}/lib"), major);
        run(&machine, "cufft").has("CUFFT_NVJITLINK_FAILURE");
        nvjitlink(&machine, &format!("{WHEELS}/{linker}/lib"), major, 0);
        run(&machine, "cufft").has("CUFFT_SUCCESS");
    }
}

#[test]
fn static_mode_takes_the_archive_of_cufft_that_needs_no_device_link() {
    let mut machine = Machine::new("cufft-archives");
    machine.script = Some(BuildScript::build("cudart cufft std").unwrap());
    for stem in ["cudart_static", "cufft_static", "culibos"] {
        machine.file(format!("opt/cuda/lib64/lib{stem}.a"), archive(&[]));
    }
    let error = machine.set("GPU_COMPUTE_SYS_LINK", "static").build().unwrap_err();
    error.has("libcufft_static.a, needs a device link").has("`shared` or `runtime` mode");
    machine.file("opt/cuda/lib64/libcufft_static_nocallback.a", archive(&[]));
    machine.build().unwrap().has("verbatim=libcufft_static_nocallback.a\n");
}
