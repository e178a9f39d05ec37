//! Paths, folders and files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::iter;
use std::path::{Path, PathBuf};

use crate::catalog::Version;

/// How many entries of a folder are read before the search asks for known names instead.
const LONGEST_LISTING: usize = 200;
/// As for Linux, which gives up on a loop after so many.
const MOST_LINKS: usize = 40;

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

pub fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes: Vec<u8> = Vec::new();
    open(path).ok()?.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read(path)?).into_owned())
}

/// The first three numbers in `text`, and how many it has.
pub fn numbers(text: &str) -> (Version, usize) {
    let (mut version, mut count): (Version, usize) = ([0; 3], 0);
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

/// Keeps the lowest version first, and each path once.
pub fn insert_by_version(paths: &mut Vec<PathBuf>, path: PathBuf) {
    let order = |other: &PathBuf| {
        numbers(name(other)).0.cmp(&numbers(name(&path)).0).then(other.cmp(&path))
    };
    if let Err(place) = paths.binary_search_by(order) {
        paths.insert(place, path);
    }
}

/// The entries of `dir` whose names start with `prefix`, lowest version first.
///
/// A crowded folder is not read to its end. It is asked for the names that `known` gives.
pub fn children(dir: &Path, prefix: &str, known: fn() -> Vec<String>) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> = Vec::new();
    let Ok(mut entries) = fs::read_dir(dir) else { return children };
    for _ in 0..LONGEST_LISTING {
        let Some(Ok(entry)) = entries.next() else { return children };
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            insert_by_version(&mut children, entry.path());
        }
    }
    for child in existing(dir, known) {
        insert_by_version(&mut children, child);
    }
    children
}

/// The entries of `dir` that have one of the names that `known` gives.
pub fn existing(dir: &Path, known: fn() -> Vec<String>) -> Vec<PathBuf> {
    if !dir.is_dir() {
        return Vec::new();
    }
    known().iter().map(|name| dir.join(name)).filter(|child| child.exists()).collect()
}
