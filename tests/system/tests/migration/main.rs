//! `cargo xtask migration`: ports a program from each comparable crate using only the steps in
//! `docs/migrating.md`, and checks that its output is unchanged.

mod page;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use locate::catalog::Family;
use page::Steps;
use testkit::process::{Run, build_program, root, work_dir};
use testkit::project::{Project, compiler, quoted};
use testkit::releases::{Pin, Release};
use testkit::setup::{headers, wheels};

/// Runs `source` on the crate `peer`, then ports it and runs it again. Returns the common output.
fn migrate_from(
    peer: &str,
    dependency: &str,
    source: &str,
    variables: &[(&str, &Path)],
) -> Result<String> {
    let steps = Steps::for_peer(peer);
    let moved = steps.apply(source);
    assert!(!moved.contains(&format!("{}::", peer.replace('-', "_"))), "{moved}");
    let ours =
        steps.dependency.replace("version =", &format!("path = {}, version =", quoted(root())));

    let run = |name: String, dependency: &str, source: &str| {
        let project = Project::new(&name, dependency, &[("src/main.rs", source)])?;
        let program = build_program(project.cargo("build").envs(variables.to_vec()))?;
        Command::new(program).envs(variables.to_vec()).read()
    };
    let before = run(format!("on-{peer}"), dependency, source)?;
    let after = run(format!("moved-from-{peer}"), &ours, &moved)?;
    println!("{after}");
    assert_eq!(before, after);
    Ok(after)
}

#[test]
fn from_cudarc() -> Result<()> {
    let features = [
        "std", "driver", "runtime", "nvrtc", "curand", "cublas", "cublaslt", "cufft", "nccl",
        "cudnn", "cusolver", "cusparse",
    ];
    let features = [&features[..], &["dynamic-loading", "cuda-13000"]].concat();
    let dependency = format!(
        "cudarc = {{ version = \"0.19\", default-features = false, features = {features:?} }}"
    );
    // cudarc does not search for the file names that the add-ons' wheels use.
    let links = work_dir("plain-names")?;
    let mut dirs = vec![wheels::toolkit(Release::newest())?.lib_dir()?];
    for family in Family::all().filter(|it| matches!(it, Family::AddOn(_))) {
        let stem = family.base().stem;
        let (file, link) = (
            wheels::whole(Pin::newest(family))?.library(stem)?,
            links.join(format!("lib{stem}.so")),
        );
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(&file, link)?;
        dirs.push(file.with_file_name(""));
    }
    let path = std::env::join_paths(dirs.iter().chain([&links]))?;
    let source = include_str!("programs/cudarc.rs");
    let printed =
        migrate_from("cudarc", &dependency, source, &[("LD_LIBRARY_PATH", path.as_ref())])?;
    assert!(
        printed.contains("gives ncclInvalidUsage; 0 ncclAvg") && printed.contains("has 48 bytes")
    );
    assert!(printed.contains("counts from CUSPARSE_INDEX_BASE_ONE"), "{printed}");
    assert!(printed.contains("CUFFT_R2C gives 1 + 2i"), "{printed}");
    assert!(printed.contains(".entry scale(") && printed.contains("NVRTC_ERROR_COMPILATION"));
    Ok(())
}

#[test]
fn from_cust_raw() -> Result<()> {
    let (toolkit, lib_dir) = (work_dir("printing-driver")?, work_dir("printing-driver/lib64")?);
    let mut gcc = compiler("gcc", None)?;
    gcc.arg("-I").arg(headers::fetch(Pin::all(Family::Cuda)[0])?.join("include"));
    gcc.arg(root().join("tests/system/tests/migration/programs/driver.c"));
    gcc.args(["-shared", "-Wl,-soname,libcuda.so.1", "-o"])
        .arg(lib_dir.join("libcuda.so"))
        .run()?;
    fs::copy(lib_dir.join("libcuda.so"), lib_dir.join("libcuda.so.1"))?;

    let variables = [("CUDA_LIBRARY_PATH", &*toolkit), ("LD_LIBRARY_PATH", &lib_dir)];
    let source = include_str!("programs/cust_raw.rs");
    let printed = migrate_from("cust_raw", "cust_raw = \"0.11\"", source, &variables)?;
    assert!(printed.contains("cuMemPrefetchAsync 7000 4096 2 0x50\nCUDA_ERROR_INVALID_DEVICE"));
    Ok(())
}

#[test]
fn from_opencl_sys() -> Result<()> {
    let features = ["static", "CL_VERSION_1_1", "CL_VERSION_1_2"];
    let dependency = format!("opencl-sys = {{ version = \"0.6\", features = {features:?} }}");
    let source = include_str!("programs/opencl_sys.rs");
    let printed = migrate_from("opencl-sys", &dependency, source, &[])?;
    assert!(printed.contains("content size: 0") && printed.contains("freed"), "{printed}");
    Ok(())
}

#[test]
fn from_cl_sys() -> Result<()> {
    let printed =
        migrate_from("cl-sys", "cl-sys = \"0.4\"", include_str!("programs/cl_sys.rs"), &[])?;
    assert!(printed.contains("squares: [0, 1, 4, 9]"), "{printed}");
    Ok(())
}
