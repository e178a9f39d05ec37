//! The list of search locations, which each step of the search extends.

use std::path::{Path, PathBuf};

use super::environment::Environment;
use crate::catalog::{CUDA_MAJORS, Dependency, Entry, Provider, Reach};
use crate::files::{
    Disk, FileKind, Install, Layout, beside_toolkit, hash, name, names, numbers, parent,
};

/// What led to a search location.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Variable(&'static str),
    /// Among the default directories, the newest install is preferred.
    DefaultDirectory,
    /// The directory of a library that the user named. It serves only that library's dependencies.
    Beside(&'static Entry),
    /// Any other origin, as a phrase that can follow "found in".
    Described(&'static str),
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Origin::Variable(name) | Origin::Described(name) => name,
            Origin::DefaultDirectory => "a default directory",
            Origin::Beside(_) => "the directory of a library that needs it",
        }
    }

    pub fn how_found(self) -> String {
        let preposition = if matches!(self, Origin::Variable(_)) { "through" } else { "in" };
        format!("found {preposition} {}", self.name())
    }
}

/// The steps of the search, numbered as in docs/linking.md.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Loaded = 1,
    LibDir,
    Python,
    NamedInstall,
    ActiveEnvironment,
    LoaderPath,
    Build,
    Defaults,
}

/// Decides which defects make a location's files lose to those of a later location.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Trust {
    /// The user named the location, so its files are used in spite of their defects.
    Named,
    /// Its files lose only if they cannot run on this driver or GPU.
    IfItRuns,
    /// The location was found automatically, so any defect counts.
    Automatic,
}

pub struct Location {
    pub step: Step,
    pub trust: Trust,
    pub origin: Origin,
    /// Consecutive locations of one origin rank equally. This is the index of the first of them.
    pub position: usize,
    /// The directory that the step led to.
    pub path: PathBuf,
    pub install: Install,
}

pub struct Locations<'a> {
    pub environment: &'a Environment<'a>,
    pub layout: Layout<'a>,
    /// The program's libraries of one provider.
    pub wanted: Vec<&'static Entry>,
    /// The `wanted` libraries, and the dependencies that this search has to resolve.
    pub searched_for: Vec<&'static Entry>,
    pub list: Vec<Location>,
    /// The step that is currently adding locations.
    pub(super) step: Step,
    /// The hash and the trust of each directory in the list, sorted.
    seen: Vec<(u64, Trust)>,
}

impl<'a> Locations<'a> {
    /// `needed` are the libraries whose dependencies are to be resolved.
    pub fn new(
        environment: &'a Environment,
        kind: FileKind,
        wanted: Vec<&'static Entry>,
        needed: &[&'static Entry],
    ) -> Self {
        let (layout, step) = (environment.layout(kind), Step::Loaded);
        let mut searched_for = wanted.clone();
        let is_resolved = matches!(kind, FileKind::Shared | FileKind::Import);
        let mut users = if is_resolved { needed.to_vec() } else { Vec::new() };
        while let Some(user) = users.pop() {
            let opened = user.dependencies.iter().filter(|it| it.reach != Reach::ReadsItsOutput);
            for library in opened.filter_map(Dependency::library) {
                users.push(library);
                if library.provider == wanted[0].provider && !searched_for.contains(&library) {
                    searched_for.push(library);
                }
            }
        }
        let (list, seen) = Default::default();
        Locations { environment, layout, wanted, searched_for, list, step, seen }
    }

    pub fn provider(&self) -> Provider {
        self.wanted[0].provider
    }

    /// Whether the search is for the driver itself, which belongs to no toolkit, unlike its header
    /// and its stub.
    pub fn is_for_driver(&self) -> bool {
        self.provider() == Provider::Driver && self.layout.kind == FileKind::Shared
    }

    fn trust(&self) -> Trust {
        match (self.step, self.provider()) {
            (Step::Loaded | Step::LibDir | Step::LoaderPath, _) => Trust::Named,
            // A user who names a toolkit or runs a Python has not asked for the ICD loader in it.
            (_, Provider::OpenCl) => Trust::Automatic,
            (Step::NamedInstall, _) => Trust::Named,
            (Step::Python, _) => Trust::IfItRuns,
            _ => Trust::Automatic,
        }
    }

    /// Returns the directory that a variable names. A relative path is ignored, because it would
    /// load libraries from the current directory.
    pub(super) fn directory(&self, variable: &'static str) -> Option<PathBuf> {
        let is_directory = |path: &PathBuf| path.is_absolute() && self.layout.disk.is_dir(path);
        self.environment.path(variable).filter(is_directory)
    }

    /// Adds what a root variable names: an install, or the directory that holds a library.
    pub(super) fn add_named_by(&mut self, variable: &'static str) -> Option<PathBuf> {
        let (dir, origin) = (self.directory(variable)?, Origin::Variable(variable));
        if self.searched_for.iter().any(|library| self.holds(&dir, library)) {
            self.add_around(&dir, origin);
        }
        self.add_root(&dir, origin);
        Some(dir)
    }

    /// Whether `dir` contains a file of `library`.
    pub(crate) fn holds(&self, dir: &Path, library: &Entry) -> bool {
        let names = names::supported(library, self.layout.kind, self.layout.target.os);
        names.iter().any(|name| self.layout.disk.exists(&dir.join(name)))
    }

    /// Adds the install whose top directory is `root`.
    pub(super) fn add_root(&mut self, root: &Path, origin: Origin) {
        if !self.layout.disk.is_dir(root) {
            return;
        }
        if name(root) == "nvidia" {
            // A downgrade of PyTorch leaves the newer wheels behind, and PyTorch loads the older.
            if pytorchs_cuda_major(self.layout.disk, parent(root)).is_some_and(|it| it < 13) {
                self.add(root, origin, self.layout.at(root));
            }
            // From CUDA 13 on, the wheels of a major version share one directory.
            for major in (13..=CUDA_MAJORS[0] + 1).rev() {
                self.add_root(&root.join(format!("cu{major}")), origin);
            }
        }
        self.add(root, origin, self.layout.at(root));
        self.add_beside(root, origin);
        for dir in self.wanted[0].add_on().map_or(Vec::new(), |_| self.layout.builds_in(root)) {
            let dirs = vec![dir.join("x64"), dir.join("arm64"), dir.clone()];
            self.add(&dir, origin, Install { root: root.into(), dirs });
        }
    }

    /// Adds the directories in which an add-on's wheel is installed beside the toolkit at `root`.
    fn add_beside(&mut self, root: &Path, origin: Origin) {
        let directories =
            self.wanted[0].add_on().map_or(&[][..], |_| self.wanted[0].files.wheel_dirs);
        if !directories.contains(&name(root)) {
            for own in directories.iter().filter_map(|directory| beside_toolkit(root, directory)) {
                self.add_root(&own, origin);
            }
        }
    }

    /// Adds the install that has `dir` as one of its directories.
    pub(super) fn add_around(&mut self, dir: &Path, origin: Origin) {
        if dir.is_absolute() && self.layout.disk.is_dir(dir) {
            let install = if self.is_for_driver() { Layout::alone } else { Layout::around };
            self.add(dir, origin, install(&self.layout, dir));
            self.add_beside(&self.layout.alone(dir).root, origin);
        }
    }

    /// Whether the list has `dir`, with at least the trust that the current step would give it.
    pub(super) fn has(&self, dir: &Path) -> bool {
        let (hash, trust) = (hash(dir), self.trust());
        let first = self.seen.get(self.seen.partition_point(|it| it.0 < hash));
        first.is_some_and(|it| it.0 == hash && it.1 <= trust)
    }

    /// Adds an install, unless the list already has all its directories.
    pub(super) fn add(&mut self, path: &Path, origin: Origin, install: Install) {
        if install.dirs.is_empty() || !install.dirs.iter().all(|dir| self.has(dir)) {
            for seen in install.dirs.iter().map(|dir| hash(dir)) {
                let seen = (seen, self.trust());
                self.seen.insert(self.seen.partition_point(|it| *it < seen), seen);
            }
            self.push(path, origin, install);
        }
    }

    /// Adds a location that a later step may add again, because it serves only some libraries.
    pub(super) fn push(&mut self, path: &Path, origin: Origin, install: Install) {
        let (step, trust) = (self.step, self.trust());
        let alike = self.list.last().filter(|last| last.step == step && last.origin == origin);
        let position = alike.map_or(self.list.len(), |last| last.position);
        self.list.push(Location { step, trust, origin, position, path: path.into(), install });
    }
}

/// The CUDA major version that the PyTorch in `site_packages` was built for.
fn pytorchs_cuda_major(disk: &Disk, site_packages: &Path) -> Option<u32> {
    let source = disk.read_text(&site_packages.join("torch/version.py"));
    let ([major, ..], count) = numbers(source.lines().find(|line| line.starts_with("cuda"))?);
    (count > 0).then_some(major)
}
