//! `cargo xtask installs`: in pip and micromamba environments, every library that C can use through
//! `dlopen` also works with this crate, whatever the order of the first calls.

mod environments;
mod linked_libraries;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Result, ensure};
use environments::*;
use locate::files::name;
use testkit::comparison::{self, Answers, WITH_BINDINGS};
use testkit::probe::on_bare_machine;
use testkit::process::{Run, build_program, cargo, in_parallel, root, target_dir, work_dir};
use testkit::project::{Project, dependency};
use testkit::releases::Release;
use testkit::setup::wheels;

const CHECKS: [&str; 12] = [
    "cublas",
    "cudart",
    "cudnn",
    "cudnn-descriptor",
    "cudnn-engines",
    "cufft",
    "curand",
    "cusolver",
    "cusparse",
    "nccl",
    "nvjitlink",
    "nvrtc",
];

/// The directory of `with_dlopen`, `with_bindings` and the mock driver.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = work_dir("installs").unwrap();
    comparison::build_with_dlopen("", &dir.join("with_dlopen")).unwrap();
    comparison::build_driver(13000, &dir.join("libcuda.so.1")).unwrap();
    let manifest =
        comparison::manifest("cublas cudnn cufft curand cusolver cusparse nccl nvjitlink nvrtc");
    let project = Project::new("installs", &manifest, &[("src/main.rs", WITH_BINDINGS)]).unwrap();
    let built = build_program(project.cargo("build").env("GPU_COMPUTE_SYS_LINK", "runtime"));
    fs::copy(built.unwrap(), dir.join("with_bindings")).unwrap();
    dir
});

/// Returns the checks that passed, and NVIDIA's files that the program had mapped at the end.
fn run(command: &mut Command) -> Result<(Answers, BTreeSet<String>)> {
    let printed = command.read()?;
    let (answers, files) = comparison::read(&printed);
    let is_nvidias = |file: &&str| {
        ["/libcu", "/libnv", "/libnccl", "/content"].iter().any(|it| file.contains(it))
    };
    Ok((answers, files.into_iter().filter(is_nvidias).map(String::from).collect()))
}

/// Compares this crate with C in `environment`, and returns the files that this crate mapped.
/// `first` holds arguments to pass before the checks.
fn compare(environment: &Environment, first: &[String]) -> Result<BTreeSet<String>> {
    let Environment { title, variables, lib_dirs, expected } = environment;
    let mut mapped = BTreeSet::new();
    for driver in [None, Some(&*PROGRAMS)] {
        let mut in_c = Answers::new();
        for check in CHECKS {
            let mut c = Command::new(PROGRAMS.join("with_dlopen"));
            c.env_clear().env("LD_LIBRARY_PATH", env::join_paths(lib_dirs.iter().chain(driver))?);
            in_c.extend(run(c.arg(check))?.0);
        }
        println!("{title}, mock driver: {}: C passes {:?}", driver.is_some(), in_c.keys());
        ensure!(expected.split(' ').all(|it| in_c.contains_key(it)), "C should pass {expected}");

        let orders =
            Vec::from_iter((0..CHECKS.len()).map(|it| [&CHECKS[it..], &CHECKS[..it]].concat()));
        let outcomes = in_parallel(&orders, |order| {
            let mut ours = Command::new(PROGRAMS.join("with_bindings"));
            on_bare_machine(&mut ours)
                .envs(variables.clone())
                .envs(driver.map(|it| ("LD_LIBRARY_PATH", it)));
            run(ours.args(first).args(order))
        })?;
        for (order, (answers, files)) in orders.iter().zip(&outcomes) {
            let missed = Vec::from_iter(in_c.keys().filter(|it| !answers.contains_key(*it)));
            ensure!(missed.is_empty(), "with {} first, only C passes {missed:?}", order[0]);
            assert_eq!(
                *files, outcomes[0].1,
                "with {} first, and with {} first",
                order[0], CHECKS[0]
            );
            let stems =
                BTreeSet::from_iter(files.iter().map(|file| {
                    file.rsplit('/').find_map(|it| it.split_once(".so")).map(|it| it.0)
                }));
            ensure!(stems.len() == files.len(), "a library is mapped twice: {files:#?}");
        }
        mapped.clone_from(&outcomes[0].1);
    }
    Ok(mapped)
}

#[test]
fn cudnns_jit_package() -> Result<()> {
    compare(&with_pip(&["nvidia-cudnn-jit-cu13"], "cublas cudnn")?, &[]).map(drop)
}

#[test]
fn cudnn_after_a_downgrade() -> Result<()> {
    compare(&downgraded_cudnn()?, &[]).map(drop)
}

#[test]
fn conda_with_cuda_13() -> Result<()> {
    let mut environment = with_conda("13.0")?;
    compare(&environment, &[])?;
    // conda's own recipes name the toolkit in this way.
    let toolkit = conda_prefix("13.0")?.join("targets/x86_64-linux");
    environment.variables.push(("CUDA_HOME", toolkit));
    compare(&environment, &[]).map(drop)
}

#[test]
fn condas_nccl_starts_under_cargo_in_shared_mode() -> Result<()> {
    let main =
        "fn main() { println!(\"{}\", gpu_compute_sys::nccl::load().unwrap().version().unwrap()) }";
    let project =
        Project::new("linked-nccl", &dependency(root(), "nccl std"), &[("src/main.rs", main)])?;
    let mut run = project.cargo("run");
    run.env("CONDA_PREFIX", conda_prefix("13.0")?).env("GPU_COMPUTE_SYS_LINK", "shared");
    assert!(run.env_remove("CUDA_PATH").env_remove("NCCL_HOME").read()?.starts_with("2."));
    Ok(())
}

#[test]
fn an_unpacked_archive_of_cudnn() -> Result<()> {
    for how in ["links", "copies", "store"] {
        let mut environment = unpacked_archive(how)?;
        compare(&environment, &[])?;
        // Without cuBLAS, cuDNN would end the process at a later call. To prevent that, this crate
        // must have read cuDNN's CUDA major version.
        environment.variables.pop();
        let mut without_cublas = Command::new(PROGRAMS.join("with_bindings"));
        on_bare_machine(&mut without_cublas).envs(environment.variables);
        let (answers, _) = run(without_cublas.args(["cudnn-descriptor", "cudnn-engines"]))?;
        assert!(answers.keys().eq(["cudnn-descriptor"]), "{answers:?}");
    }
    Ok(())
}

#[test]
fn an_applications_own_directory_beside_a_system_install() -> Result<()> {
    let (own, system) = (application_dir()?, system_toolkit()?);
    let named =
        |stem: &str, version: u32| format!("{stem}={}/lib{stem}.so.{version}", own.display());
    for (variable, first) in [
        (None, vec![named("cudnn", 9), named("cublas", 13)]),
        (None, vec![named("cudnn", 9)]),
        (Some("CUDNN_LIB_DIR"), vec![]),
        (Some("CUDNN_PATH"), vec![]),
    ] {
        let environment = Environment {
            title: format!(
                "an application's directory, named by {}",
                variable.unwrap_or("`load_from`")
            ),
            variables: [("CUDA_PATH", system.clone())]
                .into_iter()
                .chain(variable.map(|it| (it, own.clone())))
                .collect(),
            lib_dirs: vec![own.clone(), system.join("lib")],
            expected: "cublas cudnn-engines curand",
        };
        let files = compare(&environment, &first)?;
        let shipped =
            files.iter().filter(|it| it.contains("/libcudnn") || it.contains("/libcublas"));
        assert!(shipped.map(Path::new).all(|it| it.starts_with(&own)), "{files:#?}");
    }
    Ok(())
}

#[test]
fn load_from_finds_the_nvrtc_that_load_does() -> Result<()> {
    let toolkit = wheels::toolkit(Release::last_of_each_major()[1])?;
    let mut ours = Command::new(PROGRAMS.join("with_bindings"));
    on_bare_machine(&mut ours).arg(format!("cublasLt={}", toolkit.library("cublasLt")?.display()));
    let (_, files) = run(&mut ours)?;
    assert!(files.iter().any(|it| name(it.as_ref()) == "libnvrtc.so.12"), "{files:#?}");
    Ok(())
}

#[test]
#[ignore = "downloads 3 GB, so only the full task runs it"]
fn conda_with_cuda_12() -> Result<()> {
    compare(&with_conda("12.9")?, &[]).map(drop)
}

#[test]
#[ignore = "downloads 5 GB, so only the full task runs it"]
fn the_wheels_of_jax_and_of_cupy() -> Result<()> {
    compare(&with_pip(&["jax[cuda13]"], "cublas cudnn-descriptor cufft cusolver nccl")?, &[])?;
    compare(&with_pip(&["cupy-cuda12x[ctk]"], "cublas cufft curand cusolver nvrtc")?, &[]).map(drop)
}

#[test]
#[ignore = "downloads 12 GB, so only the full task runs it"]
fn the_newest_pytorch_and_a_downgrade_of_it() -> Result<()> {
    cargo("build --package plugin").env("GPU_COMPUTE_SYS_LINK", "runtime").run()?;
    for requirements in [&["torch"][..], &["torch", "torch==2.8.0"]] {
        compare(&with_pip(requirements, "cublas cudnn-descriptor cusolver nccl nvrtc")?, &[])?;
        // An extension shares PyTorch's copies in either order, whatever `CUDA_HOME` names.
        let mut python = Command::new(venv(requirements)?.join("bin/python"));
        python.arg(root().join("tests/plugin/with_torch.py"));
        python.arg(target_dir().join("debug/libplugin.so")).arg("no-gpu");
        for release in &Release::last_of_each_major()[1..] {
            python.arg(wheels::toolkit(*release)?.root());
        }
        // PyTorch fails to import beside the libraries of this older release.
        let older = wheels::with_extras(
            Release("12.4.1"),
            &["cublas", "cudart", "curand", "nvjitlink", "nvrtc"],
        )?;
        python.arg(older.root());
        python.run()?;
    }
    Ok(())
}
