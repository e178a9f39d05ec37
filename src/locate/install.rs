//! The layouts that installs come in.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, fs, vec};

use super::component::{Form, Target};

/// Before CUDA 13, each wheel unpacks to its own folder under `nvidia/`.
const WHEELS: [&str; 5] = ["cublas", "curand", "cuda_runtime", "cuda_nvcc", "cuda_cccl"];

/// Folders whose libraries and headers belong together. Not all of them exist.
pub struct Install {
    /// What led here, for messages.
    pub source: String,
    pub root: PathBuf,
    pub lib_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
}

impl Install {
    pub fn at(root: &Path, source: &str, target: Target) -> Install {
        let (lib_dirs, include_dirs) = (Vec::new(), Vec::new());
        let mut install =
            Install { source: source.into(), root: root.into(), lib_dirs, include_dirs };
        for part in parts(root) {
            for dir in lib_subdirs(target) {
                install.lib_dirs.push(part.join(dir));
            }
            for dir in toolkit_targets(target) {
                install.include_dirs.push(part.join(dir).join("include"));
            }
            install.include_dirs.push(part.join("include"));
        }
        install.lib_dirs.retain(|dir| dir.is_dir());
        install
    }

    /// The install that a folder of libraries or headers is part of. That folder goes first.
    pub fn around(dir: &Path, source: &str, target: Target) -> Install {
        let mut subdirs = lib_subdirs(target);
        subdirs.push("include".into());
        let subdir = subdirs.iter().map(Path::new).find(|subdir| dir.ends_with(subdir));
        let depth = subdir.map_or(0, |subdir| subdir.iter().count());
        let mut install = Install::at(dir.ancestors().nth(depth).unwrap_or(dir), source, target);
        install.lib_dirs.retain(|other| other != dir);
        install.lib_dirs.insert(0, dir.into());
        install
    }

    pub fn dirs(&self, form: Form) -> &[PathBuf] {
        if form == Form::Header { &self.include_dirs } else { &self.lib_dirs }
    }

    /// The toolkit's version as far as file names tell it, to be compared number by number.
    pub fn version(&self) -> Vec<u32> {
        // `cuda-12.5`, `cuda/12.5` or `v12.5`, perhaps behind a link such as `/usr/local/cuda`.
        let version = numbers(&fs::canonicalize(&self.root).unwrap_or_default());
        if version.len() > 1 {
            return version;
        }
        for dir in &self.lib_dirs {
            for name in ["libcudart.so", "libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"]
            {
                if let Ok(file) = fs::canonicalize(dir.join(name)) {
                    return numbers(&file);
                }
            }
        }
        version
    }
}

/// The roots that one install is spread over.
fn parts(root: &Path) -> Vec<PathBuf> {
    let parent = root.parent().unwrap_or(root);
    let is_wheel = parent.ends_with("nvidia") && WHEELS.iter().any(|wheel| root.ends_with(wheel));
    let mut parts = vec![root.to_path_buf()];
    if root.ends_with("nvidia") || is_wheel {
        parts.extend(WHEELS.map(|wheel| if is_wheel { parent } else { root }.join(wheel)));
    } else if root.ends_with("cuda") {
        // The HPC SDK keeps cuBLAS and cuRAND apart from the runtime.
        parts.push(parent.join("math_libs"));
    } else if parent.ends_with("cuda") {
        parts.push(parent.with_file_name("math_libs").join(root.file_name().unwrap_or_default()));
    }
    parts
}

fn toolkit_targets(target: Target) -> Vec<String> {
    match target.arch {
        // Jetson, then servers.
        "aarch64" => vec!["targets/aarch64-linux".into(), "targets/sbsa-linux".into()],
        "powerpc64" => vec!["targets/ppc64le-linux".into()],
        arch => vec![format!("targets/{arch}-linux")],
    }
}

/// Longer ones first, so that `around` strips as much as it can.
fn lib_subdirs(target: Target) -> Vec<String> {
    let mut subdirs = Vec::new();
    if target.is_windows() {
        let arch = if target.arch == "aarch64" {
            "arm64"
        } else if target.arch == "x86" {
            "Win32"
        } else {
            "x64"
        };
        subdirs.extend([
            format!("lib/{arch}"),
            format!("bin/{arch}"),
            format!("bin/{}", target.arch),
        ]);
        subdirs.push("bin".into());
    } else {
        for dir in toolkit_targets(target) {
            subdirs.push(dir + "/lib");
        }
        subdirs.extend([format!("lib/{}", target.multiarch()), "lib64".into()]);
    }
    subdirs.push("lib".into());
    subdirs
}

/// Toolkits ship libraries that link but do nothing.
pub fn is_stub(file: &Path) -> bool {
    fs::canonicalize(file).is_ok_and(|real| real.parent().is_some_and(|dir| dir.ends_with("stubs")))
}

/// The entries of `dir` whose names start with `prefix`, highest version first.
pub fn children(dir: &Path, prefix: &str) -> Vec<PathBuf> {
    let mut children = Vec::new();
    let Ok(entries) = fs::read_dir(dir) else { return children };
    for entry in entries {
        let Ok(entry) = entry else { break };
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            // Inserting keeps the order without the code size of a sort.
            let (path, version) = (entry.path(), numbers(&entry.path()));
            let place = children.partition_point(|other: &PathBuf| {
                (numbers(other), other) > (version.clone(), &path)
            });
            children.insert(place, path);
        }
    }
    children
}

/// The numbers in a file's name.
pub fn numbers(path: &Path) -> Vec<u32> {
    let (mut numbers, mut in_number): (Vec<u32>, bool) = (Vec::new(), false);
    for byte in path.file_name().unwrap_or_default().as_encoded_bytes() {
        let digit = char::from(*byte).to_digit(10);
        match (digit, numbers.last_mut()) {
            (Some(digit), Some(last)) if in_number => {
                *last = last.saturating_mul(10).saturating_add(digit)
            }
            (Some(digit), _) => numbers.push(digit),
            (None, _) => {}
        }
        in_number = digit.is_some();
    }
    numbers
}
