//! Paths, and the links among them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{io, iter};

use crate::catalog::Version;

/// As for Linux, which gives up on a loop after so many.
const MOST_LINKS: usize = 40;

/// The last part of a path, or nothing if that is not text.
#[inline(never)]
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

/// Where a link leads in the end. Unlike [`real`], it takes no system call for each folder above.
pub fn followed(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(parent(link).join(link.read_link().ok()?));
    iter::successors(Some(path.to_path_buf()), next).take(MOST_LINKS).last().unwrap_or_default()
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    a == b || real(a) == real(b)
}

/// Opens only a regular file, since a pipe would wait for a writer.
pub fn open(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// The first three numbers in `text`, and how many it has.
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

/// FNV-1a. The standard library's hasher and map would add 7 KB to each program.
#[inline(never)]
pub fn hash(path: &Path) -> u64 {
    let bytes = path.iter().flat_map(|name| name.as_encoded_bytes().iter().chain(b"/"));
    bytes.fold(0xCBF29CE484222325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100000001B3)
    })
}
