//! File system access that records every error other than "not found".

use std::cell::RefCell;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::paths::{self, name, numbers};

/// Windows's `ERROR_INVALID_NAME`, which a malformed entry on `PATH` causes.
const INVALID_NAME: i32 = 123;

#[derive(Default)]
pub struct Disk(RefCell<Vec<Failure>>);

impl Disk {
    /// Returns the errors recorded since the last call. A temporary error is returned as `Err`,
    /// because it may have hidden the best file.
    pub fn take_errors(&self) -> Result<Vec<Failure>, Failure> {
        let errors = self.0.take();
        errors.iter().find(|it| it.is_temporary).cloned().map_or(Ok(errors), Err)
    }

    pub fn ok<T>(&self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.keep(path, error)).ok()
    }

    fn keep(&self, path: &Path, error: io::Error) {
        use ErrorKind::{NotADirectory, NotFound, Other};
        // This crate uses `Other` for a file with invalid contents, which is no file system error.
        if matches!(error.kind(), NotFound | NotADirectory | Other)
            || error.raw_os_error() == Some(INVALID_NAME)
        {
            return;
        }
        // An inaccessible directory makes every path below it fail, so report the directory.
        let path = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(path);
        let (failure, mut kept) = (Failure::from_io(path, error), self.0.borrow_mut());
        if !kept.contains(&failure) {
            kept.push(failure);
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.ok(path, path.metadata()).is_some()
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.ok(path, path.metadata()).is_some_and(|it| it.is_dir())
    }

    pub fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.ok(path, paths::open(path).and_then(|mut file| file.read_to_end(&mut bytes)))?;
        Some(bytes)
    }

    /// Returns the file's text, or an empty string if the file cannot be read.
    pub fn read_text(&self, path: &Path) -> String {
        String::from_utf8_lossy(&self.read(path).unwrap_or_default()).into_owned()
    }

    /// Returns the entries of `dir` whose names start with `prefix`, highest version first.
    pub fn children(&self, dir: &Path, prefix: &str) -> Vec<PathBuf> {
        let mut children: Vec<PathBuf> = Vec::new();
        let entries = self.ok(dir, fs::read_dir(dir)).into_iter().flatten();
        for child in entries.map_while(|entry| self.ok(dir, entry)).map(|entry| entry.path()) {
            if name(&child).starts_with(prefix) {
                // A call of `sort` would add several kilobytes to each program.
                let key = (numbers(name(&child)).0, &child);
                let index = children.partition_point(|it| (numbers(name(it)).0, it) > key);
                children.insert(index, child);
            }
        }
        children
    }

    /// Finds the file `name` in the directory of `file`, or in that of its symlink target.
    pub fn beside(&self, file: &Path, name: &str) -> Option<PathBuf> {
        let existing = |near: &Path| Some(near.with_file_name(name)).filter(|it| self.exists(it));
        existing(file).or_else(|| existing(&paths::symlink_target(file)))
    }
}
