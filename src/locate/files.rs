//! Paths, folders and the versions in their names.
//!
//! The search ends up in every program that loads at run time. Keeping these out of line keeps
//! it small.

use std::fs;
use std::path::{Path, PathBuf};
use std::vec::Vec;

/// The first four numbers of a file's name, packed so that versions compare as numbers.
pub type Version = u64;

#[inline(never)]
pub fn join(dir: &Path, child: &str) -> PathBuf {
    dir.join(child)
}

#[inline(never)]
pub fn name(path: &Path) -> &[u8] {
    path.file_name().map_or(&[], |name| name.as_encoded_bytes())
}

#[inline(never)]
pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The path without links, or an empty one if it leads nowhere.
#[inline(never)]
pub fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_default()
}

#[inline(never)]
pub fn add(list: &mut Vec<PathBuf>, dir: &Path, child: &str) {
    list.push(join(dir, child));
}

/// The entries of `dir`'s folder `child` whose names start with `prefix`, highest version first.
#[inline(never)]
pub fn list(dir: &Path, child: &str, prefix: &str) -> Vec<PathBuf> {
    let mut sorted: Vec<PathBuf> = Vec::new();
    let Ok(mut entries) = fs::read_dir(join(dir, child)) else { return sorted };
    while let Some(Ok(entry)) = entries.next() {
        let path = entry.path();
        if name(&path).starts_with(prefix.as_bytes()) {
            let mut place = 0;
            while place < sorted.len() && goes_before(&sorted[place], &path) {
                place += 1;
            }
            sorted.insert(place, path);
        }
    }
    sorted
}

fn goes_before(a: &Path, b: &Path) -> bool {
    version(a) > version(b) || (version(a) == version(b) && name(a) < name(b))
}

#[inline(never)]
pub fn version(path: &Path) -> Version {
    let (mut numbers, mut index, mut in_number) = ([0u16; 4], 0, false);
    for &byte in name(path) {
        if byte.is_ascii_digit() && index < numbers.len() {
            numbers[index] =
                numbers[index].saturating_mul(10).saturating_add(u16::from(byte - b'0'));
        } else if in_number {
            index += 1;
        }
        in_number = byte.is_ascii_digit();
    }
    let [a, b, c, d] = numbers;
    (a as u64) << 48 | (b as u64) << 32 | (c as u64) << 16 | d as u64
}

/// Toolkits ship libraries that link but do nothing.
pub fn is_stub(file: &Path) -> bool {
    // Resolving a path takes a system call for each of its parts, so only links are resolved.
    if file.is_symlink() || parent(file).is_symlink() {
        return name(parent(&real(file))) == b"stubs";
    }
    name(parent(file)) == b"stubs"
}

/// Whether the file really lies in a toolkit's `targets/*/lib`, `cuda*/lib64` or wheel.
pub fn is_in_toolkit(file: &Path) -> bool {
    let real = real(file);
    let root = parent(parent(&real));
    // A conda environment may well be called "cuda".
    let is_named_cuda = name(root).starts_with(b"cuda") && !join(root, "conda-meta").is_dir();
    is_named_cuda || matches!(name(parent(root)), b"targets" | b"nvidia")
}
