//! Paths and folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use super::release::numbers;

/// How many entries of a folder are read before the search asks for known names instead.
const LONGEST_LISTING: usize = 200;

/// The last part of a path, or nothing if that is not text.
pub fn name(path: &Path) -> &str {
    path.file_name().unwrap_or_default().to_str().unwrap_or_default()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The path without links, or as it is if it leads nowhere.
pub fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf())
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    a == b || real(a) == real(b)
}

/// The entries of `dir` whose names start with `prefix`, lowest version first.
///
/// A crowded folder is not read to its end. It is asked for the names that `known` gives.
pub fn children(dir: &Path, prefix: &str, known: fn() -> Vec<String>) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> = Vec::new();
    let mut add = |child: PathBuf| {
        let order = |other: &PathBuf| {
            numbers(name(other)).0.cmp(&numbers(name(&child)).0).then(other.cmp(&child))
        };
        if let Err(place) = children.binary_search_by(order) {
            children.insert(place, child);
        }
    };
    let Ok(mut entries) = fs::read_dir(dir) else { return Vec::new() };
    for _ in 0..LONGEST_LISTING {
        let Some(Ok(entry)) = entries.next() else { return children };
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            add(entry.path());
        }
    }
    for child in existing(dir, known) {
        add(child);
    }
    children
}

/// The entries of `dir` that have one of the names that `known` gives.
pub fn existing(dir: &Path, known: fn() -> Vec<String>) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> = Vec::new();
    if dir.is_dir() {
        for name in &known() {
            let child: PathBuf = dir.join(name);
            if child.exists() {
                children.push(child);
            }
        }
    }
    children
}

/// Whether the file really lies in a toolkit's `targets/*/lib`, `cuda*/lib64` or wheel.
pub fn is_in_toolkit(real_file: &Path) -> bool {
    let root: &Path = parent(parent(real_file));
    // A conda environment may well be called "cuda".
    let is_named_cuda = name(root).starts_with("cuda") && !root.join("conda-meta").is_dir();
    is_named_cuda || matches!(name(parent(root)), "targets" | "nvidia")
}
