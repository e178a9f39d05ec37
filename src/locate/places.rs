//! The installs to consider, in the order of the search.

use std::path::{Path, PathBuf};
use std::vec::Vec;
use std::{env, format, fs, vec};

use super::component::OPENCL_FRAMEWORK;
use super::install::{Install, children};
use super::{Component, ROOT_VARIABLES, Search};

/// Moves the system's folders, as for a cross build.
const SYSROOT: &str = "GPU_COMPUTE_SYS_SYSROOT";

impl Search<'_> {
    /// A variable's path. A relative one would search the current directory, so it counts as unset.
    fn absolute(&self, variable: &str) -> Option<PathBuf> {
        self.environment.path(variable).filter(|path| path.is_absolute())
    }

    /// Where the other CUDA libraries are already settled to come from.
    pub(super) fn companion_installs(&self) -> Vec<Install> {
        let mut installs = Vec::new();
        if let Some(dir) = self.companion.and_then(Path::parent).filter(|dir| dir.is_absolute()) {
            installs.push(Install::around(dir, "beside another CUDA library", self.target));
        }
        for library in self.cuda_libraries {
            let variable = library.variable(self.form);
            if let Some(dir) = self.absolute(&variable) {
                installs.push(Install::around(&dir, &variable, self.target));
            }
        }
        installs
    }

    pub(super) fn named_installs(&self) -> Vec<Install> {
        let mut installs = Vec::new();
        for variable in ROOT_VARIABLES {
            if let Some(root) = self.absolute(variable) {
                self.add_root(&mut installs, &root, variable);
            }
        }
        installs
    }

    /// An active virtual environment or conda environment.
    pub(super) fn environment_installs(&self) -> Vec<Install> {
        let mut installs = Vec::new();
        for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
            let Some(prefix) = self.absolute(variable) else { continue };
            let mut pythons = vec![prefix.join("Lib")];
            if !self.target.is_windows() {
                pythons = children(&prefix.join("lib"), "python");
                pythons.extend(children(&prefix.join("lib64"), "python"));
            }
            for python in pythons {
                self.add_root(&mut installs, &python.join("site-packages/nvidia"), variable);
            }
            let root = if self.target.is_windows() { prefix.join("Library") } else { prefix };
            self.add_root(&mut installs, &root, variable);
        }
        installs
    }

    /// The folders that the user or the program put on the loader's path, in their order, and then
    /// the system's own and the usual places, newest first.
    pub(super) fn system_installs(&self) -> Vec<Install> {
        let default_dirs = ["/lib", "/lib64", "/usr/lib", "/usr/lib64"];
        let is_default = |dir: &Path| {
            let dir = if dir.ends_with(self.target.multiarch()) {
                dir.parent().unwrap_or(dir)
            } else {
                dir
            };
            default_dirs.iter().any(|default| dir == Path::new(default))
        };
        let variable = match self.target.os {
            "windows" => "PATH",
            "macos" => "DYLD_LIBRARY_PATH",
            _ => "LD_LIBRARY_PATH",
        };
        let mut dirs = (self.environment.rpath)();
        dirs.retain(|dir| !is_default(dir));
        dirs.extend(env::split_paths(&self.environment.path(variable).unwrap_or_default()));
        let mut installs = Vec::new();
        for dir in dirs {
            if dir.is_absolute() {
                installs.push(Install::around(&dir, "the loader's path", self.target));
            }
        }
        let (start, mut versions) = (installs.len(), Vec::new());
        for install in self.usual_installs() {
            let version = install.version();
            let place = versions.partition_point(|other| *other >= version);
            versions.insert(place, version);
            installs.insert(start + place, install);
        }
        installs
    }

    fn usual_installs(&self) -> Vec<Install> {
        let (mut roots, mut dirs) = (Vec::new(), Vec::new());
        let native_root = self.environment.is_native.then(|| PathBuf::from("/"));
        if self.target.is_windows() {
            if let Some(programs) = self.absolute("ProgramFiles") {
                roots = children(&programs.join("NVIDIA GPU Computing Toolkit/CUDA"), "v");
            }
            dirs.extend(self.absolute("SystemRoot").map(|windows| windows.join("System32")));
        } else if let Some(system) = self.absolute(SYSROOT).or(native_root) {
            roots = children(&system.join("usr/local"), "cuda");
            roots.extend(children(&system.join("opt"), "cuda"));
            let sdk = system.join(format!("opt/nvidia/hpc_sdk/Linux_{}", self.target.arch));
            for release in children(&sdk, "") {
                roots.extend(children(&release.join("cuda"), "1"));
            }
            let cross = format!("usr/{}", self.target.multiarch());
            for root in ["usr/lib/cuda", "usr/local", "usr", &cross] {
                roots.push(system.join(root));
            }
            dirs = configured_loader_dirs(&system);
            dirs.push(system.join("usr/lib/wsl/lib"));
        }
        let mut installs = Vec::new();
        for root in roots {
            self.add_root(&mut installs, &root, "a usual place");
        }
        for dir in dirs {
            if dir.is_dir() && !installs.iter().any(|install| install.lib_dirs.contains(&dir)) {
                installs.push(Install::around(&dir, "the loader's path", self.target));
            }
        }
        installs
    }

    /// Toolkits ship an OpenCL loader of their own. It is the last resort, so that it never
    /// shadows the system's.
    pub(super) fn opencl_installs(&self) -> Vec<Install> {
        let mut candidates = self.environment_installs();
        candidates.extend(self.system_installs());
        let (mut installs, mut toolkits) = (Vec::new(), self.named_installs());
        for install in candidates {
            let loader = self.file_in(&install, Component::OpenCl, &Vec::new());
            match loader.is_some_and(|file| is_in_toolkit(&file)) {
                true => toolkits.push(install),
                false => installs.push(install),
            }
        }
        if self.target.os == "macos" {
            installs.push(Install::around(
                Path::new(OPENCL_FRAMEWORK),
                "the framework",
                self.target,
            ));
        }
        installs.extend(toolkits);
        installs
    }

    fn add_root(&self, installs: &mut Vec<Install>, root: &Path, source: &str) {
        if root.ends_with("nvidia") {
            // From CUDA 13 on, the wheels share one folder such as `nvidia/cu13`.
            for release in children(root, "cu1") {
                installs.push(Install::at(&release, source, self.target));
            }
        }
        if root.is_dir() {
            installs.push(Install::at(root, source, self.target));
        }
    }
}

/// The folders that `ldconfig` caches.
fn configured_loader_dirs(system: &Path) -> Vec<PathBuf> {
    let mut files = children(&system.join("etc/ld.so.conf.d"), "");
    files.retain(|file| file.extension().is_some_and(|extension| extension == "conf"));
    files.push(system.join("etc/ld.so.conf"));
    let mut dirs = Vec::new();
    for file in files {
        let text = if file.is_file() { fs::read_to_string(file).ok() } else { None };
        for line in text.unwrap_or_default().lines() {
            if let Some(dir) = line.trim().strip_prefix('/') {
                dirs.push(system.join(dir));
            }
        }
    }
    dirs
}

/// Whether the file really lies in a toolkit's `targets/*/lib`, `cuda*/lib64` or wheel.
fn is_in_toolkit(file: &Path) -> bool {
    let real = fs::canonicalize(file).unwrap_or_default();
    let name = |depth: usize| real.iter().nth_back(depth).unwrap_or_default().as_encoded_bytes();
    let is_cuda_folder = name(2).starts_with(b"cuda")
        && !real.ancestors().nth(2).is_some_and(|root| root.join("conda-meta").is_dir());
    name(3) == b"targets" || name(3) == b"nvidia" || is_cuda_folder
}
