//! `cargo xtask windows`: programs for Windows, on NVIDIA's real DLLs, under Wine.

mod installs;
mod linkers;
mod own_runtime;
mod searching;
mod wine;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use installs::Install;
use installs::Layout::{self, Installer, Wheels};
use locate::catalog::{CUDNN, Family};
use locate::files::{Os, binary};
use testkit::oldest::{WINDOWS_GNU, WINDOWS_MSVC};
use testkit::probe::{BuildScript, PHILOX};
use testkit::process::{self, Run, build_program, root, work_dir};
use testkit::project::{Project, all_libraries, dependency};
use testkit::releases::{OpenClHeaders, Pin, Release};
use testkit::setup::headers::fetch;
use testkit::setup::wheels;

/// A target, a layout, a link mode, and whether bindgen runs.
type Case = (&'static str, Layout, &'static str, bool);

const QUICK: [Case; 4] = [
    (WINDOWS_GNU, Wheels, "shared", true),
    (WINDOWS_GNU, Wheels, "runtime", false),
    (WINDOWS_GNU, Installer, "auto", false),
    (WINDOWS_MSVC, Installer, "shared", false),
];

fn is_quick() -> bool {
    env::var_os("WINDOWS_QUICK").is_some()
}

fn releases() -> Vec<Release> {
    Release::last_of_each_major().into_iter().rev().take(if is_quick() { 1 } else { 2 }).collect()
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for target in [WINDOWS_GNU, WINDOWS_MSVC] {
        for layout in [Wheels, Installer] {
            for mode in ["shared", "auto", "runtime"] {
                cases.extend([false, true].map(|bindgen| (target, layout, mode, bindgen)));
            }
        }
    }
    cases.retain(|case| !matches!(case, (WINDOWS_MSVC, Wheels, "shared", _)));
    if is_quick() { QUICK.into() } else { cases }
}

fn cargo(guest: &str, features: &str, target: &str, install: &Install) -> Result<Command> {
    let source = fs::read_to_string(linkers::guest(guest))?;
    let manifest = dependency(root(), features);
    let mut cargo = Project::new("windows", &manifest, &[("src/main.rs", &source)])?.cargo("build");
    linkers::configure(&mut cargo, target)?;
    install.configure_build(&mut cargo)?;
    Ok(cargo)
}

fn imports(program: &Path) -> Result<String> {
    Command::new("llvm-readobj").arg("--coff-imports").arg(program).read()
}

#[test]
fn each_library_answers() -> Result<()> {
    for release in releases() {
        for (target, layout, mode, bindgen) in cases() {
            println!("CUDA {}, {target}, {layout:?}, {mode}, bindgen {bindgen}", release.name());
            let install = Install::new(release, layout)?;
            let features = all_libraries() + if bindgen { " std bindgen" } else { " std" };
            let mut build = cargo("calls.rs", &features, target, &install)?;
            if bindgen {
                let headers = wheels::opencl_headers(OpenClHeaders::newest())?;
                build
                    .env("GPU_COMPUTE_SYS_BINDINGS", "generate")
                    .env("OPENCL_INCLUDE_DIR", headers);
                build.env(
                    "CUDNN_INCLUDE_DIR",
                    fetch(Pin::newest(Family::of(&CUDNN)))?.join("include"),
                );
            }
            let program = build_program(build.env("GPU_COMPUTE_SYS_LINK", mode))?;

            let (major, minor) = release.number();
            let is_linked = mode == "shared" || mode == "auto" && layout == Installer;
            let imports = imports(&program)?;
            for dll in [
                "curand64_",
                "cublas64_",
                "cublasLt64_",
                "cufft64_",
                "cusolver64_",
                "cusparse64_",
                "nvrtc64_",
                "nvJitLink_",
                "OpenCL.dll",
            ] {
                assert_eq!(imports.contains(dll), is_linked, "{dll}");
            }
            let imports_runtime = match major {
                ..13 => is_linked,
                _ => mode == "shared" && target == WINDOWS_GNU,
            };
            assert_eq!(imports.contains("cudart64_"), imports_runtime);

            // From CUDA 13 on, the runtime's implementation is in the driver, which is absent here.
            let runtime = match major {
                ..13 => format!("cudaSuccess {}", 1000 * major + 10 * minor),
                _ => "cudaErrorInsufficientDriver 0".into(),
            };
            let printed = install.run(&program, is_linked).read()?;
            let (answers, files) = printed.split_once("files:\n").unwrap();
            assert_eq!(
                answers,
                format!(
                    "{PHILOX}cuBLAS {major}, cuBLASLt {major}\n\
                     cuFFT {0}\n\
                     cuSOLVER {0}, cuSPARSE 12\n\
                     runtime: {runtime}\n\
                     properties: cudaErrorInsufficientDriver cudaErrorInsufficientDriver\n\
                     linked by nvJitLink {major}\n\
                     compiled by NVRTC {major}.{minor}.0\n\
                     squares: [0, 1, 4, 9], table: true\n\
                     driver: CUDA_ERROR_SHARED_OBJECT_INIT_FAILED\n\
                     NCCL: ncclSystemError NotInstalled\n",
                    major - 1
                )
            );
            let root = wine::on_windows(&install.root);
            assert!(
                files.lines().all(|file| file.starts_with(&root) && !file.contains('/')),
                "{files}"
            );
        }
    }
    Ok(())
}

#[test]
#[ignore = "takes a third whole install of cuDNN, so only the full task runs it"]
fn cudnn_returns_its_version_and_a_shape() -> Result<()> {
    let (install, pin) =
        (Install::new(Release::newest(), Wheels)?, Pin::newest(Family::of(&CUDNN)));
    let mut build = testkit::process::cargo("build --test libraries --no-default-features");
    linkers::configure(&mut build, WINDOWS_GNU)?;
    let tests =
        build_program(build.args(["--features", "curand cublas opencl cudnn dynamic-loading"]))?;
    let mut run = install.run(&tests, false);
    run.env("CUDNN_PATH", wine::on_windows(&wheels::for_windows(pin)?.root()));
    let printed = run.args(["--nocapture", "cudnn::"]).read()?;
    assert!(
        printed.contains(&format!("using {}", pin.title())) && printed.contains("3 passed"),
        "{printed}"
    );
    Ok(())
}

#[test]
fn curands_own_tests_pass_and_its_dll_is_read() -> Result<()> {
    let install = Install::new(Release::newest(), Wheels)?;
    let dll = install.root.join("Lib/site-packages/nvidia/cu13/bin/x86_64/curand64_10.dll");
    let read = binary::shared_library(&dll, Os::Windows)?.unwrap();
    assert_eq!((read.processor, read.soname.as_deref()), (0x8664, Some("curand64_10.dll")));
    let solver = dll.with_file_name("cusolver64_12.dll");
    assert!(binary::dependencies(&solver)?.needed.contains(&"cusparse64_12.dll".into()));
    assert!(binary::imports(&solver)?.contains(&"cublasCreate_v2".into()));

    let mut build = process::cargo("build --test libraries --no-default-features");
    build.arg("--features=curand,cublas,opencl,dynamic-loading");
    linkers::configure(&mut build, WINDOWS_GNU)?;
    let printed = install.run(&build_program(&mut build)?, false).arg("curand::").read()?;
    for test in ["philox_gives_the_known_words", "host_generators_give_the_known_values"] {
        assert!(printed.contains(&format!("{test} ... ok")), "{printed}");
    }
    Ok(())
}

#[test]
fn the_runtime_links_without_std_and_as_an_archive() -> Result<()> {
    for release in releases() {
        let install = Install::new(release, Wheels)?;
        for (target, features) in
            [(WINDOWS_GNU, "cudart"), (WINDOWS_MSVC, "cudart"), (WINDOWS_MSVC, "cudart static")]
        {
            let program = build_program(&mut cargo("runtime.rs", features, target, &install)?)?;
            let printed = install.run(&program, features == "cudart").read()?;
            assert_eq!(printed, "cudaErrorInsufficientDriver cudaErrorInsufficientDriver\n");
        }
    }
    Ok(())
}

#[test]
fn msvc_has_no_shared_mode_on_the_wheels_and_mingw_no_static_mode() -> Result<()> {
    let install = Install::new(Release::newest(), Wheels)?;
    let mut build = cargo("runtime.rs", "cublas", WINDOWS_MSVC, &install)?;
    let error = build.env("GPU_COMPUTE_SYS_LINK", "shared").read().unwrap_err().to_string();
    assert!(error.contains("cublas.lib") && error.contains("NVIDIA's installer"), "{error}");
    assert!(!error.contains("pip install"), "{error}");

    let mut build = cargo("runtime.rs", "cudart static", WINDOWS_GNU, &install)?;
    let error = build.read().unwrap_err().to_string();
    assert!(error.contains("undefined reference to `__security_cookie'"), "{error}");
    Ok(())
}

/// The other tests cross-compile, so their build script sees Linux paths and makes Linux links.
#[test]
fn the_build_script_runs_on_windows_and_finds_the_installers_toolkit() -> Result<()> {
    let install = Install::new(Release::newest(), Installer)?;
    let for_windows = |cargo: &mut Command| linkers::configure(cargo, WINDOWS_GNU);
    let script = BuildScript::build_with("cudart curand cublas opencl std", &for_windows)?;
    let out_dir = work_dir("wine/drive_c/out dir")?;
    let told = script.command(WINDOWS_MSVC, WINDOWS_MSVC, wine::on_windows(&out_dir).as_ref());
    let mut run = install.run(told.get_program().as_ref(), true);
    run.envs(told.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let printed = run.env_remove("CUDA_PATH").current_dir(root()).read()?;

    let include = wine::on_windows(&install.root.join("include"));
    assert!(printed.contains(&format!("CUBLAS_INCLUDE_DIR={include}\n")), "{printed}");
    assert!(!printed.contains("_CALLS=loaded"), "{printed}");
    for library in ["cudart.lib", "curand.lib", "cublas.lib", "cublasLt.lib", "OpenCL.lib"] {
        assert!(printed.contains(&format!("verbatim={library}\n")), "{printed}");
        assert!(out_dir.join("lib").join(library).is_file());
    }
    Ok(())
}
