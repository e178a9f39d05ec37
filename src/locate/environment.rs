//! All that the search learns from outside the file system.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::vec::Vec;

use super::target::{Os, Target};
use crate::catalog::{Entry, Family};

#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    pub target: Target,
    /// Whether this machine's system folders hold libraries for the target's OS and C library.
    pub is_native: bool,
    pub residents: &'a [Resident],
    /// The rpath or runpath of the object that holds this crate.
    pub rpath: fn() -> Vec<PathBuf>,
    /// The file of that object.
    pub own_file: fn() -> Option<PathBuf>,
    /// What the program was started as.
    pub program: fn() -> Option<PathBuf>,
}

/// A library that is already in the process.
pub struct Resident {
    pub library: &'static Entry,
    pub file: PathBuf,
    pub cuda_major: Option<u32>,
    /// Whether an earlier search chose it, so that its folder says nothing of what the user wants.
    pub was_sought: bool,
}

impl<'a> Environment<'a> {
    /// That of a program which is not running, as a build sees it.
    pub fn new(variable: &'a dyn Fn(&str) -> Option<OsString>, target: Target) -> Self {
        Environment {
            variable,
            target,
            is_native: true,
            residents: &[],
            rpath: Vec::new,
            own_file: || None,
            program: || None,
        }
    }

    /// A variable's value. Empty means unset.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let value: OsString = (self.variable)(name)?;
        if value.is_empty() { None } else { Some(value.into()) }
    }

    /// The folders that a variable lists. Relative ones would lead to the current directory.
    pub fn folders(&self, name: &str) -> Vec<PathBuf> {
        let mut folders: Vec<PathBuf> = Vec::new();
        for folder in env::split_paths(&self.path(name).unwrap_or_default()) {
            if folder.is_absolute() {
                folders.push(folder);
            }
        }
        folders
    }

    /// What stands for `/`, if the target's system folders are on this machine.
    pub fn sysroot(&self) -> Option<PathBuf> {
        match self.path("GPU_COMPUTE_SYS_SYSROOT") {
            _ if self.target.os == Os::Windows => None,
            Some(root) if root.is_absolute() => Some(root),
            _ if self.is_native => Some("/".into()),
            _ => None,
        }
    }

    pub fn resident(&self, library: &Entry) -> Option<&'a Resident> {
        self.residents.iter().find(|resident| resident.library == library)
    }

    /// The CUDA major that the process is already committed to.
    pub fn cuda_major(&self) -> Option<u32> {
        let has_major =
            |it: &&Resident| it.library.family == Family::Toolkit && it.cuda_major.is_some();
        self.residents.iter().find(has_major)?.cuda_major
    }
}
