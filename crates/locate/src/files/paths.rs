//! Helpers for paths and symlinks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{io, iter};

use crate::catalog::Version;

/// The number of symlinks after which Linux assumes a loop.
const MOST_LINKS: usize = 40;

/// Returns the last component of `path`, or an empty string if that is not UTF-8.
#[inline(never)]
pub fn name(path: &Path) -> &str {
    path.file_name().unwrap_or_default().to_str().unwrap_or_default()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Returns the canonical path, or `path` unchanged if it cannot be resolved.
pub fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf())
}

/// Follows a symlink to its final target. Unlike [`real`], it makes no system call for each parent
/// directory.
pub fn symlink_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(parent(link).join(link.read_link().ok()?));
    iter::successors(Some(path.to_path_buf()), next).take(MOST_LINKS).last().unwrap_or_default()
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    a == b || real(a) == real(b)
}

/// Opens `path` only if it is a regular file, because opening a pipe would wait for a writer.
pub fn open(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// Returns the first three numbers in `text`, and the count of all numbers in it.
pub fn numbers(text: &str) -> (Version, usize) {
    let (mut version, mut count) = ([0; 3], 0);
    for digits in text.split(|letter: char| !letter.is_ascii_digit()) {
        if let Ok(number) = digits.parse() {
            if count < version.len() {
                version[count] = number;
            }
            count += 1;
        }
    }
    (version, count)
}

/// Hashes `path` with FNV-1a. The standard library's hasher and map would add 7 KB to each program.
#[inline(never)]
pub fn hash(path: &Path) -> u64 {
    let bytes = path.iter().flat_map(|name| name.as_encoded_bytes().iter().chain(b"/"));
    bytes.fold(0xCBF29CE484222325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100000001B3)
    })
}
