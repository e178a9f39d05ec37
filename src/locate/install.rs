//! The layouts that installs come in.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::files::{self, Version, join, name, parent};
use super::{Component, Form, Search};

/// Before CUDA 13, each wheel unpacks to its own folder under `nvidia/`.
const WHEELS: &[&str] = &["cublas", "curand", "cuda_runtime", "cuda_nvcc", "cuda_cccl"];

/// Files that belong together.
pub struct Install {
    /// What led here, for messages.
    pub source: &'static str,
    pub root: PathBuf,
    /// Its folders that hold the form that is sought.
    pub dirs: Vec<PathBuf>,
}

impl Search<'_> {
    fn subdirs(&self) -> &'static [&'static str] {
        if self.form == Form::Header {
            self.target.include_subdirs
        } else {
            self.target.lib_subdirs
        }
    }

    pub fn install_at(&self, root: &Path, source: &'static str) -> Install {
        let mut install = Install { source, root: root.to_path_buf(), dirs: Vec::new() };
        self.add_subdirs(&mut install, root);
        let above = parent(root);
        match (name(above), name(root)) {
            (_, b"nvidia") => self.add_wheels(&mut install, root),
            (b"nvidia", b"cublas" | b"curand" | b"cuda_runtime") => {
                self.add_wheels(&mut install, above)
            }
            // The HPC SDK keeps cuBLAS and cuRAND apart from the runtime.
            (_, b"cuda") => self.add_subdirs(&mut install, &join(above, "math_libs")),
            (b"cuda", _) => {
                let math_libs =
                    join(parent(above), "math_libs").join(root.file_name().unwrap_or_default());
                self.add_subdirs(&mut install, &math_libs);
            }
            _ => {}
        }
        install
    }

    /// The install that a folder of libraries or headers is part of. That folder goes first.
    pub(super) fn install_around(&self, dir: &Path, source: &'static str) -> Install {
        let mut root = dir;
        for subdir in self.subdirs() {
            if dir.ends_with(subdir) {
                for _ in Path::new(subdir) {
                    root = parent(root);
                }
                break;
            }
        }
        let mut install = self.install_at(root, source);
        install.dirs.insert(0, dir.to_path_buf());
        install
    }

    fn add_wheels(&self, install: &mut Install, nvidia: &Path) {
        for wheel in WHEELS {
            self.add_subdirs(install, &join(nvidia, wheel));
        }
    }

    #[inline(never)]
    fn add_subdirs(&self, install: &mut Install, root: &Path) {
        if !root.is_dir() {
            return;
        }
        for subdir in self.subdirs() {
            if join(root, subdir).is_dir() {
                files::add(&mut install.dirs, root, subdir);
            }
        }
    }

    /// The toolkit's version, as far as file names tell it.
    pub(super) fn version_of(&self, install: &Install) -> Version {
        // `cuda-12.5`, `cuda/12.5` or `v12.5`, perhaps behind a link such as `/usr/local/cuda`.
        let root = files::real(&install.root);
        let in_root = match name(&root) {
            [b'c', b'u', b'd', b'a', ..] | [b'v' | b'1', ..] => files::version(&root),
            _ => 0,
        };
        match self.file_in(install, Component::Cudart, &[]) {
            Some(runtime) if in_root == 0 => files::version(&files::real(&runtime)),
            _ => in_root,
        }
    }
}
