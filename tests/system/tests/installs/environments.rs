//! Real pip and micromamba environments, both as installed and as users modify them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::{CUDNN, Family};
use locate::files::name;
use testkit::process::{Run, files_under};
use testkit::releases::{Pin, Release};
use testkit::setup::wheels::{self, SITE_PACKAGES, entries};
use testkit::setup::{cache, conda};

pub struct Environment {
    pub title: String,
    /// The only environment variables that this crate receives.
    pub variables: Vec<(&'static str, PathBuf)>,
    /// The directories that the C program needs on `LD_LIBRARY_PATH`.
    pub lib_dirs: Vec<PathBuf>,
    /// The checks that the C program must pass, to show that the environment is as intended.
    pub expected: &'static str,
}

/// Returns a virtual environment after `pip install` of each requirement in turn.
pub fn venv(requirements: &[&str]) -> Result<PathBuf> {
    cache::entry(&format!("venv-{}", requirements.join("-then-")), |dir| {
        match requirements.split_last() {
            // pip replaces files and never edits them, so the copy can use hard links.
            Some((_, earlier @ [_, ..])) => copy("-al", &venv(earlier)?, dir)?,
            _ => Command::new("python3").args(["-m", "venv"]).arg(dir).run()?,
        }
        let mut pip = Command::new(dir.join("bin/python"));
        pip.args(["-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-compile"]);
        pip.args(requirements.last()).env("TMPDIR", dir).read().map(drop)
    })
}

pub fn with_pip(requirements: &[&str], expected: &'static str) -> Result<Environment> {
    of_wheels(requirements.join(", then "), venv(requirements)?, expected)
}

fn of_wheels(title: String, prefix: PathBuf, expected: &'static str) -> Result<Environment> {
    let wheels = entries(&entries(&prefix.join("lib"))?[0].join("site-packages/nvidia"))?;
    let lib_dirs = wheels.iter().map(|it| it.join("lib")).filter(|it| it.is_dir()).collect();
    Ok(Environment { title, variables: vec![("VIRTUAL_ENV", prefix)], lib_dirs, expected })
}

/// Returns what a downgrade of PyTorch leaves: an older cuDNN over the files of a newer one.
pub fn downgraded_cudnn() -> Result<Environment> {
    let prefix = cache::entry("downgraded-cudnn-beside-cusolver", |dir| {
        let toolkit = Pin::Cuda(Release::last_of_each_major()[1]);
        for pin in Pin::tested(Family::of(&CUDNN)).into_iter().rev().chain([toolkit]) {
            copy("-alf", &wheels::whole(pin)?.prefix, dir)?;
        }
        Ok(())
    })?;
    of_wheels(
        "an older cuDNN over a newer one".into(),
        prefix,
        "cublas cudnn-engines cusolver nvrtc",
    )
}

pub fn conda_prefix(cuda: &str) -> Result<PathBuf> {
    let libraries = [
        "cuda-cudart",
        "cuda-nvrtc",
        "libcublas",
        "libcufft",
        "libcurand",
        "libcusolver",
        "libnvjitlink",
        "libcudnn",
        "nccl",
    ];
    let packages = libraries.map(String::from).into_iter().chain([format!("cuda-version={cuda}")]);
    conda::environment(&format!("conda-{cuda}-of-{}", libraries.len()), &Vec::from_iter(packages))
}

pub fn with_conda(cuda: &str) -> Result<Environment> {
    let prefix = conda_prefix(cuda)?;
    Ok(Environment {
        title: format!("conda-forge's libraries for CUDA {cuda}"),
        lib_dirs: vec![prefix.join("lib")],
        variables: vec![("CONDA_PREFIX", prefix)],
        expected: "cublas cudart cudnn-engines cufft curand cusolver cusparse nccl nvjitlink nvrtc",
    })
}

/// Recreates NVIDIA's cuDNN archive from conda-forge's package, which has the same files and links.
/// `how` is "links" to keep the links, "copies" to resolve them as plain `cp` does, or "store" to
/// link each name into a directory of its own.
pub fn unpacked_archive(how: &str) -> Result<Environment> {
    let files = entries(&conda_prefix("13.0")?.join("lib"))?;
    let root = cache::entry(&format!("cudnn-archive-with-{how}"), |root| {
        fs::create_dir_all(root.join("lib"))?;
        for file in files.iter().filter(|it| name(it).starts_with("libcudnn")) {
            let place = root.join("lib").join(name(file));
            match how {
                "links" => copy("-al", file, &place)?,
                "copies" => copy("-L", file, &place)?,
                _ if name(file).ends_with(".so.9") => {
                    let stored = Path::new("store").join(format!("{}.d/content", name(file)));
                    fs::create_dir_all(root.join(&stored).with_file_name(""))?;
                    copy("-lL", file, &root.join(&stored))?;
                    symlink(Path::new("..").join(stored), place)?;
                }
                _ => {}
            }
        }
        Ok(())
    })?;
    let toolkit = wheels::toolkit(Release::newest())?;
    Ok(Environment {
        title: format!("cuDNN's archive with {how}"),
        lib_dirs: vec![root.join("lib"), toolkit.lib_dir()?],
        variables: vec![("CUDNN_PATH", root), ("CUDA_PATH", toolkit.home()?)],
        expected: "cublas cudnn-descriptor cudnn-engines",
    })
}

/// Returns one directory with cuDNN and cuBLAS for CUDA 13, as an application ships them.
pub fn application_dir() -> Result<PathBuf> {
    cache::entry("application-with-cudnn", |dir| {
        fs::create_dir_all(dir)?;
        for pin in [Pin::newest(Family::of(&CUDNN)), Pin::newest(Family::Cuda)] {
            let files = files_under(&wheels::whole(pin)?.prefix.join(SITE_PACKAGES))?;
            let is_shipped = |it: &&PathBuf| {
                ["libcudnn", "libcublas"].iter().any(|start| name(it).starts_with(start))
            };
            files
                .iter()
                .filter(is_shipped)
                .try_for_each(|it| fs::hard_link(it, dir.join(name(it))))?;
        }
        Ok(())
    })
}

/// Returns CUDA 13.0 in the layout of NVIDIA's installer, which conda-forge has under `targets/`.
pub fn system_toolkit() -> Result<PathBuf> {
    let files = conda_prefix("13.0")?.join("targets/x86_64-linux");
    cache::entry("system-toolkit-13.0", |dir| copy("-al", &files, dir))
}

fn copy(flags: &str, from: &Path, to: &Path) -> Result<()> {
    Command::new("cp").args([flags, "-T"]).arg(from).arg(to).run()
}
