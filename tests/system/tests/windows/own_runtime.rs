//! Programs whose own C links NVIDIA's runtime, as one with a kernel from nvcc does.

use std::fs;
use std::process::Command;

use anyhow::Result;
use testkit::oldest::WINDOWS_MSVC;
use testkit::process::{Run, build_program, root, work_dir};
use testkit::project::{Project, dependency};
use testkit::releases::Release;

use crate::installs::{Install, Layout};
use crate::linkers::{self, guest};

/// Links the runtime as the `cc` crate would, but with no search path for it.
const SCRIPT: &str = r#"fn main() {
    println!("cargo::rustc-link-arg={}", std::env::var("OWN_OBJECT").unwrap());
    println!("cargo::rustc-link-lib={}", std::env::var("OWN_RUNTIME").unwrap());
    println!("cargo::rerun-if-env-changed=OWN_RUNTIME");
}"#;

fn run(install: &Install, mode: &str, features: &str, runtime: &str) -> Result<String> {
    let object = work_dir(WINDOWS_MSVC)?.join("own_runtime.obj");
    let mut clang = Command::new("clang");
    clang
        .args(["-target", WINDOWS_MSVC, "-c", "-o"])
        .arg(&object)
        .arg(guest("own_runtime.c"))
        .run()?;
    let manifest = dependency(root(), "cudart") + "[features]\nstd = [\"gpu-compute-sys/std\"]";
    let main = fs::read_to_string(guest("own_runtime.rs"))?;
    let project = Project::new("own", &manifest, &[("src/main.rs", &main), ("build.rs", SCRIPT)])?;
    let mut build = project.cargo(&format!("build {features}"));
    linkers::configure(&mut build, WINDOWS_MSVC)?;
    install.configure_build(&mut build)?;
    build.env("GPU_COMPUTE_SYS_LINK", mode).env("OWN_OBJECT", object).env("OWN_RUNTIME", runtime);
    let needs_dll = runtime == "cudart" || mode == "shared";
    install.run(&build_program(&mut build)?, needs_dll).read()
}

/// Returns the output expected when C and Rust use the same runtime. There is no driver, so CUDA 13
/// does not even report its version.
fn agreement(version: u32) -> String {
    let status = "cudaErrorInsufficientDriver";
    format!("C: {version} {status}\nRust: {version} {status} {status}\n")
}

#[test]
fn a_static_runtime_of_cuda_13_is_used_in_each_mode() -> Result<()> {
    let install = Install::new(Release::newest(), Layout::Wheels)?;
    for mode in ["auto", "static", "runtime"] {
        let printed = run(&install, mode, "--features=std", "cudart_static")?;
        assert_eq!(printed, agreement(0) + "\"own.exe\" false\n", "{mode}");
    }
    assert_eq!(run(&install, "auto", "", "cudart_static")?, agreement(0));
    Ok(())
}

#[test]
fn a_linked_runtime_of_cuda_12_is_used_or_load_says_why_not() -> Result<()> {
    let install = Install::runtime_alone(Release::last_of_each_major()[1])?;
    for mode in ["static", "runtime"] {
        let printed = run(&install, mode, "--features=std", "cudart_static")?;
        assert_eq!(printed, agreement(12090) + "\"own.exe\" true\n", "{mode}");
    }
    assert_eq!(run(&install, "auto", "", "cudart_static")?, agreement(12090));
    for mode in ["auto", "shared"] {
        let printed = run(&install, mode, "--features=std", "cudart_static")?;
        assert!(printed.contains("cudaErrorSharedObjectInitFailed\n"), "{printed}");
        assert!(printed.contains("turn on the feature `dynamic-loading`"), "{printed}");
    }
    for mode in ["auto", "runtime"] {
        let printed = run(&install, mode, "--features=std", "cudart")?;
        assert_eq!(printed, agreement(12090) + "\"cudart64_12.dll\" true\n", "{mode}");
    }
    Ok(())
}
