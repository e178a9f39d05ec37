//! Whole wheels, installed with pip.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use locate::catalog::Family;

use super::{Variables, cache, conda};
use crate::process::Run;
use crate::releases::{OpenClHeaders, Pin, Release};

pub const SITE_PACKAGES: &str = "lib/python3/site-packages";

/// Wheels, laid out as in a virtual environment.
pub struct Toolkit {
    /// A value for `VIRTUAL_ENV`.
    pub prefix: PathBuf,
}

impl Toolkit {
    /// Returns a value for `CUDA_PATH`.
    pub fn root(&self) -> PathBuf {
        self.prefix.join(SITE_PACKAGES).join("nvidia")
    }

    /// Returns the directory that has `include` and `lib`, in CUDA 13 and later.
    pub fn home(&self) -> Result<PathBuf> {
        Ok(self.lib_dir()?.parent().context("the libraries' directory has no parent")?.into())
    }

    /// Returns the directory that has all the libraries, in CUDA 13 and later.
    pub fn lib_dir(&self) -> Result<PathBuf> {
        Ok(self.library("cudart")?.with_file_name(""))
    }

    /// Finds the shared library `lib<stem>.so.*`.
    pub fn library(&self, stem: &str) -> Result<PathBuf> {
        let start = format!("lib{stem}.so.");
        let is_it = |file: &PathBuf| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&start))
        };
        let mut files =
            self.dirs("lib")?.into_iter().flat_map(|dir| entries(&dir).unwrap_or_default());
        files.find(is_it).with_context(|| format!("{:?} has no {start}*; delete it", self.prefix))
    }

    /// Returns each wheel's subdirectory `name`, such as `lib` or `include`.
    pub fn dirs(&self, name: &str) -> Result<Vec<PathBuf>> {
        let wheels = entries(&self.root())?.into_iter();
        Ok(wheels.map(|wheel| wheel.join(name)).filter(|dir| dir.is_dir()).collect())
    }
}

pub fn toolkit(release: Release) -> Result<Toolkit> {
    whole(Pin::Cuda(release))
}

/// Installs the complete wheels of a release of CUDA or of an add-on.
pub fn whole(pin: Pin) -> Result<Toolkit> {
    ensure!(
        cfg!(target_os = "linux"),
        "install a CUDA toolkit from NVIDIA and set CUDA_PATH to it"
    );
    Ok(Toolkit {
        prefix: cache::entry(&key("toolkit", pin), |prefix| install(pin, prefix)?.run())?,
    })
}

/// Installs the newest release of each add-on, and returns the variables that point to them.
pub fn add_ons() -> Result<Variables> {
    let named = |family: Family| {
        let variable = family.base().add_on()?.roots[0];
        Some(whole(Pin::newest(family)).map(|it| (variable, it.root().into())))
    };
    Family::all().filter_map(named).collect()
}

/// Returns the variables that point a build at the headers of the family's newest release.
pub fn variables_for(family: Family) -> Result<Variables> {
    let root = |family: Family| whole(Pin::newest(family)).map(|it| it.root().into());
    Ok(match (family, family.base().add_on()) {
        (Family::OpenCl, _) => {
            vec![("OPENCL_INCLUDE_DIR", opencl_headers(OpenClHeaders::newest())?.into())]
        }
        (_, Some(add_on)) => {
            vec![("CUDA_PATH", root(Family::Cuda)?), (add_on.roots[0], root(family)?)]
        }
        _ => vec![("CUDA_PATH", root(family)?)],
    })
}

/// Installs the NVRTC of a CUDA 13 release, and the wheels with the headers that kernels include.
pub fn nvrtc(release: Release) -> Result<Toolkit> {
    with_extras(release, &["nvrtc", "cudart", "curand", "crt", "cccl"])
}

/// Installs only these extras of the `cuda-toolkit` wheel.
pub fn with_extras(release: Release, extras: &[&str]) -> Result<Toolkit> {
    let wheels: String = format!("cuda-toolkit[{}]=={}", extras.join(","), release.0);
    let install = |prefix: &Path| pip_install(prefix, &wheels)?.run();
    Ok(Toolkit {
        prefix: cache::entry(&format!("wheels-{}-{}", release.0, extras.join("-")), install)?,
    })
}

/// Installs the runtime, cuBLAS and cuRAND of CUDA 11.7, which is older than any supported release.
pub fn cuda_11_7() -> Result<Toolkit> {
    let others = ["nvidia-cublas-cu11==11.10.3.66", "nvidia-curand-cu11==10.2.10.91", "--no-deps"];
    let install = |prefix: &Path| {
        pip_install(prefix, "nvidia-cuda-runtime-cu11==11.7.99")?.args(others).run()
    };
    Ok(Toolkit { prefix: cache::entry("toolkit-11.7", install)? })
}

/// Installs the newest cuRAND for another platform, which is identified by its wheel tags.
pub fn foreign_curand(tags: &[&str]) -> Result<Toolkit> {
    let release = Release::newest();
    // pip evaluates dependency markers for this machine, but that selects the same versions.
    let prefix = cache::entry(&format!("curand-{}-{}", release.0, tags[0]), |prefix| {
        let mut pip = pip_install(prefix, &format!("cuda-toolkit[curand]=={}", release.0))?;
        pip.args(tags.iter().flat_map(|tag| ["--platform", tag])).arg("--only-binary=:all:").run()
    })?;
    Ok(Toolkit { prefix })
}

/// Returns a virtual environment in Windows' layout, with the release's Windows wheels.
pub fn windows_toolkit(release: Release) -> Result<PathBuf> {
    windows_environment(release, &[extras(release), vec!["cccl"]].concat())
}

/// Like [`windows_toolkit`], with only these extras of `cuda-toolkit`.
pub fn windows_environment(release: Release, extras: &[&str]) -> Result<PathBuf> {
    cache::entry(&format!("windows-{}-{}", release.0, extras.join("-")), |prefix| {
        let wheels: String = format!("cuda-toolkit[{}]=={}", extras.join(","), release.0);
        pip_install(prefix, &wheels)?
            .args(["--platform=win_amd64", "--only-binary=:all:"])
            .run()?;
        Ok(fs::rename(prefix.join("lib/python3"), prefix.join("Lib"))?)
    })
}

/// Installs an add-on's wheel for Windows.
pub fn for_windows(pin: Pin) -> Result<Toolkit> {
    let Pin::AddOn(release) = pin else { bail!("{} is no add-on", pin.title()) };
    let install = |prefix: &Path| {
        pip_install(prefix, &release.requirement())?
            .args(["--platform=win_amd64", "--no-deps"])
            .run()
    };
    Ok(Toolkit { prefix: cache::entry(&key("windows", pin), install)? })
}

/// Returns a wheel's data directory: the files that go at the top of an environment, which
/// `pip install --target` would leave out.
pub fn data_of(name: &str, version: &str, platform: Option<&str>) -> Result<PathBuf> {
    let key: String = format!("{name}-{version}-{}", platform.unwrap_or("native"));
    let unpacked: PathBuf = cache::entry(&key, |dir| {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "download", "--quiet", "--no-cache-dir", "--no-deps", "--dest"]);
        pip.arg(dir).args(platform.map(|platform| format!("--platform={platform}")));
        pip.arg(format!("{name}=={version}")).run()?;
        for wheel in entries(dir)? {
            Command::new("python3").args(["-m", "zipfile", "-e"]).arg(&wheel).arg(dir).run()?;
            fs::remove_file(wheel)?;
        }
        Ok(())
    })?;
    Ok(unpacked.join(format!("{}-{version}.data/data", name.replace('-', "_"))))
}

/// Installs a release of the OpenCL headers, and returns the directory that contains `CL/`.
pub fn opencl_headers(release: OpenClHeaders) -> Result<PathBuf> {
    let Some(wheel) = release.wheel else { return conda::opencl_headers_of(release.date) };
    let kept: PathBuf = cache::entry(&format!("opencl-headers-{}", release.date), |dir| {
        let download: PathBuf = dir.join("download");
        pip_install(&download, wheel)?.arg("--no-deps").run()?;
        fs::create_dir(dir.join("include"))?;
        fs::rename(download.join(SITE_PACKAGES).join("include/CL"), dir.join("include/CL"))?;
        Ok(fs::remove_dir_all(download)?)
    })?;
    Ok(kept.join("include"))
}

/// Returns the extras of `cuda-toolkit` that have the catalog's libraries and every header that
/// their headers include.
pub(super) fn extras(release: Release) -> Vec<&'static str> {
    // The `crt/` headers moved to a wheel of their own in CUDA 13.
    let crt: &str = if release.number().0 < 13 { "nvcc" } else { "crt" };
    let own = Pin::Cuda(release).libraries().filter_map(|it| it.wheel);
    Vec::from_iter(BTreeSet::from_iter(own.chain([crt])))
}

/// Returns the name of a cache entry. For CUDA, the name changes when a library is added.
pub(super) fn key(kind: &str, pin: Pin) -> String {
    match pin {
        Pin::Cuda(release) => format!("{kind}-{}-{}", release.0, extras(release).join("-")),
        _ => format!("{kind}-{}", pin.title().replace(' ', "-")),
    }
}

pub(super) fn install(pin: Pin, prefix: &Path) -> Result<Command> {
    let mut pip = match pin {
        Pin::Cuda(release) => {
            let extras = extras(release).join(",");
            return pip_install(prefix, &format!("cuda-toolkit[{extras},cccl]=={}", release.0));
        }
        Pin::AddOn(release) => pip_install(prefix, &release.requirement())?,
        Pin::OpenCl(_) => bail!("OpenCL's loader and drivers come from the system"),
    };
    // The add-on's CUDA dependencies are installed with the toolkit.
    pip.arg("--no-deps");
    Ok(pip)
}

pub fn pip_install(prefix: &Path, requirement: &str) -> Result<Command> {
    fs::create_dir_all(prefix)?;
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--quiet", "--no-cache-dir", "--no-compile", "--target"]);
    pip.arg(prefix.join(SITE_PACKAGES)).arg(requirement);
    // Unpacking on the same disk avoids copying a gigabyte, and `/tmp` may be small.
    pip.env("TMPDIR", prefix).env("PIP_ROOT_USER_ACTION", "ignore");
    Ok(pip)
}

pub fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot read {dir:?}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
