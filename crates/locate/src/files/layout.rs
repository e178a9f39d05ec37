//! The directory layouts of installs.

use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::names::FileKind;
use super::paths::{is_same, name, parent, symlink_target};
use super::target::{Os, Target};
use crate::catalog::{LIBRARIES, Provider};

/// The wheels before CUDA 13 that contain only headers.
const HEADER_WHEELS: [&str; 2] = ["cuda_nvcc", "cuda_cccl"];

/// A set of files that were installed together.
#[derive(Clone)]
pub struct Install {
    pub root: PathBuf,
    /// The install's directories that hold the kind of file being searched for.
    pub dirs: Vec<PathBuf>,
}

impl Install {
    /// Finds the file `name` in any of the install's directories.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        self.dirs.iter().map(|dir| dir.join(name)).find(|file| file.is_file())
    }
}

/// Where installs keep one kind of file.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub disk: &'a Disk,
    pub target: Target,
    pub kind: FileKind,
}

impl Layout<'_> {
    pub fn at(&self, root: &Path) -> Install {
        self.complete(Install { root: root.into(), dirs: Vec::new() })
    }

    /// Returns the install that contains `dir`, a library or header directory. `dir` is listed
    /// first.
    pub fn around(&self, dir: &Path) -> Install {
        self.complete(self.alone(dir))
    }

    /// Like `around`, but lists only `dir` and none of the install's other directories.
    pub fn alone(&self, dir: &Path) -> Install {
        let subdir = self.subdirs().iter().find(|subdir| dir.ends_with(subdir));
        let depth = subdir.map_or(0, |subdir| subdir.split('/').count());
        Install { root: dir.ancestors().nth(depth).unwrap_or(dir).into(), dirs: vec![dir.into()] }
    }

    /// Adds the directories that can be derived from the install's root.
    fn complete(&self, Install { root, mut dirs }: Install) -> Install {
        let above = parent(&root);
        let is_wheel = name(above) == "nvidia" && name(&root).starts_with("cu1");
        let own = if is_wheel { self.wheel_subdirs() } else { self.subdirs() };
        self.add_dirs(&mut dirs, &root, own);
        match (name(above), name(&root)) {
            (_, "nvidia") => self.add_wheels(&mut dirs, &root),
            ("nvidia", directory) if old_wheels().any(|it| it == directory) => {
                self.add_wheels(&mut dirs, above);
            }
            // The HPC SDK keeps cuBLAS and cuRAND apart from the runtime.
            (_, "cuda") => self.add_dirs(&mut dirs, &above.join("math_libs"), own),
            ("cuda", version) => {
                self.add_dirs(&mut dirs, &parent(above).join("math_libs").join(version), own);
            }
            // All builds in an add-on's Windows install have the same headers, so one is enough.
            _ if self.kind == FileKind::Header => {
                dirs.extend(self.builds_in(&root).into_iter().take(1))
            }
            _ => {}
        }
        Install { root, dirs }
    }

    /// Returns the build directories of an add-on under `root`. The Windows installer creates one
    /// for each CUDA version, named after that version.
    pub fn builds_in(&self, root: &Path) -> Vec<PathBuf> {
        let top = if self.kind == FileKind::Header { "include" } else { "bin" };
        let is_installers = self.target.os == Os::Windows && name(root).starts_with('v');
        if is_installers { self.disk.children(&root.join(top), "1") } else { Vec::new() }
    }

    fn subdirs(&self) -> &'static [&'static str] {
        match self.kind {
            FileKind::Header => self.target.include_subdirs,
            _ => self.target.lib_subdirs,
        }
    }

    fn wheel_subdirs(&self) -> &'static [&'static str] {
        match (self.kind, self.target.os) {
            (FileKind::Header, _) => &["include"],
            (_, Os::Windows) => self.target.lib_subdirs,
            _ => &["lib"],
        }
    }

    fn add_wheels(&self, dirs: &mut Vec<PathBuf>, nvidia: &Path) {
        let with_headers = HEADER_WHEELS.into_iter().filter(|_| self.kind == FileKind::Header);
        for wheel in old_wheels().chain(with_headers) {
            self.add_dirs(dirs, &nvidia.join(wheel), self.wheel_subdirs());
        }
    }

    fn add_dirs(&self, dirs: &mut Vec<PathBuf>, root: &Path, subdirs: &[&str]) {
        for subdir in if self.disk.is_dir(root) { subdirs } else { &[] } {
            // Collecting the components converts to the platform's path separator.
            let dir: PathBuf = root.join(subdir).components().collect();
            // A toolkit's `lib64` is a symlink to its other library directory.
            let is_alias = |known: &PathBuf| symlink_target(known) == symlink_target(&dir);
            if !dirs.contains(&dir) && self.disk.is_dir(&dir) && !dirs.iter().take(1).any(is_alias)
            {
                dirs.push(dir);
            }
        }
    }
}

/// Returns the toolkit wheels' directories under `nvidia/`. Before CUDA 13, each wheel has its own.
fn old_wheels() -> impl Iterator<Item = &'static str> {
    let in_toolkit = LIBRARIES.iter().filter(|library| library.provider == Provider::Toolkit);
    in_toolkit.flat_map(|library| library.files.wheel_dirs).copied()
}

/// Whether two libraries are in the same directory, or in wheels under the same `nvidia/`
/// directory.
pub fn are_installed_together(a: &Path, b: &Path) -> bool {
    let [a_wheels, b_wheels] = [a, b].map(|file| parent(parent(parent(file))));
    parent(a) == parent(b) || name(a_wheels) == "nvidia" && a_wheels == b_wheels
}

/// Returns the symlink in a conda environment's `lib` that points to `file` under `targets/`. The
/// file's `$ORIGIN` leads to conda's libstdc++ only when it is opened through that symlink, and the
/// first libstdc++ that a process loads stays in use.
pub fn conda_symlink_to(disk: &Disk, file: &Path) -> Option<PathBuf> {
    let prefix = parent(file.ancestors().nth(3).filter(|dir| name(dir) == "targets")?);
    let link = prefix.join("lib").join(name(file));
    (disk.is_dir(&prefix.join("conda-meta")) && is_same(&link, file)).then_some(link)
}

/// Returns the path of an add-on's `directory`, if the toolkit at `root` is from the wheels or the
/// HPC SDK.
pub fn beside_toolkit(root: &Path, directory: &str) -> Option<PathBuf> {
    let above = parent(root);
    let shared = match (name(above), name(root)) {
        (_, "nvidia") => root.into(),
        ("nvidia", _) => above.into(),
        (_, "cuda") => above.join("comm_libs"),
        ("cuda", version) => parent(above).join("comm_libs").join(version),
        _ => return None,
    };
    Some(shared.join(directory))
}
