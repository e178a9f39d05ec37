//! `nvrtc::include_dirs()`, in a program whose only library is NVRTC.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::probe::on_bare_machine;
use testkit::process::{Run, build_program, root, work_dir};
use testkit::project::{Project, dependency};
use testkit::releases::Release;
use testkit::setup::{conda, wheels};

const HEADERS: [&str; 6] = [
    "cuda_fp16.h",
    "cuda_bf16.h",
    "cuda_fp8.h",
    "curand_kernel.h",
    "mma.h",
    "cooperative_groups.h",
];

fn project() -> Project {
    let files = [("src/main.rs", include_str!("guests/including.rs"))];
    Project::new("including", &dependency(root(), "nvrtc std"), &files).unwrap()
}

fn loading_program() -> Command {
    let program = build_program(project().cargo("build").env("GPU_COMPUTE_SYS_LINK", "runtime"));
    let mut run = Command::new(program.unwrap());
    on_bare_machine(&mut run);
    run
}

/// Returns the directories that the program printed.
fn dirs(printed: &str) -> Vec<&Path> {
    let dirs: Vec<&Path> = printed.lines().skip(1).map(Path::new).collect();
    assert!(dirs.iter().all(|dir| dir.is_dir()), "{printed}");
    dirs
}

#[test]
fn one_binary_compiles_each_header_with_the_wheels_of_each_release() {
    for (release, toolkit) in crate::each_nvrtc() {
        let mut run = loading_program();
        let printed = run.env("VIRTUAL_ENV", &toolkit.prefix).args(HEADERS).read().unwrap();
        assert!(printed.starts_with(&format!("NVRTC {}.0\n", release.name())), "{printed}");
        let prefix = toolkit.prefix.canonicalize().unwrap();
        assert!(dirs(&printed).iter().all(|dir| dir.starts_with(&prefix)), "{printed}");
    }
}

#[test]
fn a_linked_nvrtc_has_the_headers_of_its_install() {
    let wheels = wheels::toolkit(Release::newest()).unwrap().root();
    let archives = conda::static_toolkit().unwrap();
    for (mode, toolkit) in [("shared", &wheels), ("auto", &wheels), ("static", &archives)] {
        let mut run = project().cargo("run -- cuda_fp16.h");
        let printed =
            run.env("GPU_COMPUTE_SYS_LINK", mode).env("CUDA_PATH", toolkit).read().unwrap();
        assert!(dirs(&printed)[0].starts_with(toolkit.canonicalize().unwrap()), "{printed}");
    }
}

/// Creates an install with the newest NVRTC in `lib` and `headers` in `include`. Returns its root.
fn install(name: &str, lib: &str, include: &str, headers: &Path) -> PathBuf {
    let toolkit = wheels::toolkit(Release::newest()).unwrap();
    let top = work_dir("kernel-headers").unwrap().canonicalize().unwrap().join(name);
    let _ = fs::remove_dir_all(&top);
    for dir in [lib, include] {
        fs::create_dir_all(top.join(dir)).unwrap();
    }
    for file in ["nvrtc", "nvrtc-builtins"].map(|stem| toolkit.library(stem).unwrap()) {
        fs::copy(&file, top.join(lib).join(file.file_name().unwrap())).unwrap();
    }
    Command::new("cp").arg("-RsT").arg(headers).arg(top.join(include)).run().unwrap();
    top
}

#[test]
fn include_dirs_returns_the_headers_of_each_layout() {
    let headers = wheels::toolkit(Release::newest()).unwrap().home().unwrap().join("include");
    let (lib, include) = ("targets/x86_64-linux/lib", "targets/x86_64-linux/include");
    let installer = install("installer", lib, include, &headers);
    symlink(lib, installer.join("lib64")).unwrap();
    symlink(include, installer.join("include")).unwrap();
    let conda = install("conda", lib, include, &headers);
    fs::create_dir(conda.join("include")).unwrap();
    Command::new("cp").arg("-Rs").arg(conda.join(lib)).arg(&conda).run().unwrap();
    let debian = install("debian", "usr/lib/x86_64-linux-gnu", "usr/include", &headers);
    symlink("usr/lib", debian.join("lib")).unwrap();

    for (top, lib, include) in [
        (installer, "lib64", include),
        (conda, "lib", include),
        (debian, "lib/x86_64-linux-gnu", "usr/include"),
    ] {
        let mut run = loading_program();
        let printed = run.env("NVRTC_LIB_DIR", top.join(lib)).arg("mma.h").read().unwrap();
        assert_eq!(dirs(&printed), [top.join(include), top.join(include).join("cccl")]);
        fs::remove_dir_all(top).unwrap();
    }
}

#[test]
fn without_headers_of_the_right_major_version_the_error_names_the_packages() {
    let oldest = wheels::toolkit(Release::all()[0]).unwrap().root().join("cuda_runtime/include");
    for headers in [work_dir("no-headers").unwrap(), oldest] {
        let top = install("lacking", "lib", "include", &headers);
        let printed = loading_program().env("NVRTC_LIB_DIR", top.join("lib")).read().unwrap();
        for part in ["NotInstalled: ", top.to_str().unwrap(), "cuda-toolkit[", "cuda-cudart-dev"] {
            assert!(printed.contains(part), "{printed}");
        }
        fs::remove_dir_all(top).unwrap();
    }
}
