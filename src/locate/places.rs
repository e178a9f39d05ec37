//! The installs to consider, in the order of the search.

use std::path::{Path, PathBuf};
use std::vec::Vec;
use std::{env, fs};

use super::files::{self, join, list, name, parent};
use super::target::{OPENCL_FRAMEWORK, Os};
use super::{Component, Install, ROOT_VARIABLES, Search};

pub(super) const ENVIRONMENT_VARIABLES: &[&str] = &["VIRTUAL_ENV", "CONDA_PREFIX"];
const LOADER_PATH: &str = "the loader's path";
const USUAL_PLACE: &str = "a usual place";

impl Search<'_> {
    /// A variable's path. A relative one would search the current directory, so it counts as unset.
    #[inline(never)]
    fn absolute(&self, variable: &str) -> Option<PathBuf> {
        self.environment.path(variable).filter(|path| path.is_absolute())
    }

    /// Where the other CUDA libraries are already settled to come from.
    pub(super) fn add_companions(&self, installs: &mut Vec<Install>) {
        if let Some(file) = self.companion {
            self.add_dir(installs, parent(file), "beside another CUDA library");
        }
        for library in self.cuda_libraries {
            let variable = library.variable(self.form);
            if let Some(dir) = self.absolute(variable) {
                self.add_dir(installs, &dir, variable);
            }
        }
    }

    pub(super) fn add_named(&self, installs: &mut Vec<Install>) {
        for variable in ROOT_VARIABLES {
            if let Some(root) = self.absolute(variable) {
                self.add_root(installs, &root, "", variable);
            }
        }
    }

    /// An active virtual environment or conda environment.
    pub(super) fn add_environments(&self, installs: &mut Vec<Install>) {
        for variable in ENVIRONMENT_VARIABLES {
            let Some(prefix) = self.absolute(variable) else { continue };
            if self.target.os == Os::Windows {
                self.add_root(installs, &prefix, "Lib/site-packages/nvidia", variable);
                self.add_root(installs, &prefix, "Library", variable);
                continue;
            }
            for lib in &["lib", "lib64"] {
                for python in &list(&prefix, lib, "python") {
                    self.add_root(installs, python, "site-packages/nvidia", variable);
                }
            }
            self.add_root(installs, &prefix, "", variable);
        }
    }

    /// What the program or the user put on the loader's path, in their order.
    pub(super) fn add_loader_path(&self, installs: &mut Vec<Install>) {
        for dir in &(self.environment.rpath)() {
            // The loader ends the list with its defaults, which go by version with the rest.
            let above = if name(dir).ends_with(b"-linux-gnu") { parent(dir) } else { dir };
            if !matches!(
                above.as_os_str().as_encoded_bytes(),
                b"/lib" | b"/lib64" | b"/usr/lib" | b"/usr/lib64"
            ) {
                self.add_dir(installs, dir, LOADER_PATH);
            }
        }
        let variable = match self.target.os {
            Os::Windows => "PATH",
            Os::Apple => "DYLD_LIBRARY_PATH",
            Os::Elf => "LD_LIBRARY_PATH",
        };
        for dir in env::split_paths(&self.environment.path(variable).unwrap_or_default()) {
            self.add_dir(installs, &dir, LOADER_PATH);
        }
    }

    /// The system's folders and the usual places, newest first.
    pub(super) fn add_system(&self, installs: &mut Vec<Install>) {
        let start = installs.len();
        if self.target.os == Os::Windows {
            if let Some(programs) = self.absolute("ProgramFiles") {
                self.add_roots(installs, &programs, "NVIDIA GPU Computing Toolkit/CUDA", "v");
            }
            if let Some(windows) = self.absolute("SystemRoot") {
                self.add_dir(installs, &join(&windows, "System32"), USUAL_PLACE);
            }
        } else if let Some(sysroot) = self.absolute("GPU_COMPUTE_SYS_SYSROOT") {
            self.add_unix_system(installs, &sysroot);
        } else if self.environment.is_native {
            self.add_unix_system(installs, Path::new("/"));
        }
        // An insertion sort: it is stable, and a tenth of the size of the library's.
        let mut versions = Vec::new();
        for new in 0..installs.len() - start {
            versions.push(self.version_of(&installs[start + new]));
            let mut place = new;
            while place > 0 && versions[place - 1] < versions[place] {
                versions.swap(place - 1, place);
                installs.swap(start + place - 1, start + place);
                place -= 1;
            }
        }
    }

    fn add_unix_system(&self, installs: &mut Vec<Install>, system: &Path) {
        self.add_roots(installs, system, "usr/local", "cuda");
        self.add_roots(installs, system, "opt", "cuda");
        for release in &list(system, self.target.hpc_sdk, "") {
            self.add_roots(installs, release, "cuda", "1");
        }
        for root in &["usr/lib/cuda", "usr/local", "usr", "usr/lib/wsl"] {
            self.add_root(installs, system, root, USUAL_PLACE);
        }
        // The folders that `ldconfig` caches.
        let mut configurations = list(system, "etc/ld.so.conf.d", "");
        files::add(&mut configurations, system, "etc/ld.so.conf");
        for file in &configurations {
            if !name(file).ends_with(b".conf") || !file.is_file() {
                continue;
            }
            for line in fs::read_to_string(file).unwrap_or_default().lines() {
                if let Some(dir) = line.trim_ascii().strip_prefix('/') {
                    self.add_dir(installs, &join(system, dir), LOADER_PATH);
                }
            }
        }
    }

    /// Toolkits ship an OpenCL loader of their own. It is the last resort, so that it never
    /// shadows the system's, unless drivers are listed in a variable that Debian's does not read.
    pub(super) fn choose_opencl(&self, rejected: &[PathBuf]) -> Option<Install> {
        let (mut installs, mut in_toolkit) = (Vec::new(), None);
        self.add_named(&mut installs);
        let named = installs.len();
        self.add_environments(&mut installs);
        self.add_loader_path(&mut installs);
        self.add_system(&mut installs);
        if self.target.os == Os::Apple {
            installs.push(self.install_around(parent(Path::new(OPENCL_FRAMEWORK)), USUAL_PLACE));
        }
        let any_will_do = self.environment.path("OCL_ICD_FILENAMES").is_some();
        for index in 0..installs.len() {
            match self.file_in(&installs[index], Component::OpenCl, rejected) {
                Some(file) if any_will_do || (index >= named && !files::is_in_toolkit(&file)) => {
                    return Some(installs.swap_remove(index));
                }
                Some(_) => in_toolkit = in_toolkit.or(Some(index)),
                None => {}
            }
        }
        Some(installs.swap_remove(in_toolkit?))
    }

    #[inline(never)]
    fn add_roots(&self, installs: &mut Vec<Install>, dir: &Path, child: &str, prefix: &str) {
        for root in &list(dir, child, prefix) {
            self.add_root(installs, root, "", USUAL_PLACE);
        }
    }

    #[inline(never)]
    fn add_root(&self, installs: &mut Vec<Install>, dir: &Path, child: &str, source: &'static str) {
        let joined = join(dir, child);
        let root = if child.is_empty() { dir } else { &joined };
        if name(root) == b"nvidia" {
            // From CUDA 13 on, the wheels share one folder such as `nvidia/cu13`.
            for release in &list(root, "", "cu1") {
                self.add_root(installs, release, "", source);
            }
        }
        if root.is_dir() {
            installs.push(self.install_at(root, source));
        }
    }

    #[inline(never)]
    fn add_dir(&self, installs: &mut Vec<Install>, dir: &Path, source: &'static str) {
        if dir.is_absolute() && dir.is_dir() {
            installs.push(self.install_around(dir, source));
        }
    }
}
