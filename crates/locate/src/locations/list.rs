//! The list of places that the steps add to.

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
    /// Among these, the newest install goes first.
    DefaultDirectory,
    /// The directory of a library that the user named. It serves only that library's dependencies.
    Beside(&'static Entry),
    /// Any other, in a few words.
    Described(&'static str),
}

impl Origin {
    pub fn text(self) -> &'static str {
        match self {
            Origin::Variable(text) | Origin::Described(text) => text,
            Origin::DefaultDirectory => "a default directory",
            Origin::Beside(_) => "beside a library that needs it",
        }
    }
}

/// With the numbers that the manual gives them.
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

/// Which doubts make a place's files give way to later places.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Trust {
    /// None.
    Named,
    /// Only that they cannot run.
    IfItRuns,
    /// All.
    Automatic,
}

pub struct Location {
    pub step: Step,
    pub trust: Trust,
    pub origin: Origin,
    /// The index of the first of the places in a row that have this origin. They rank alike.
    pub position: usize,
    /// The folder that the step led to.
    pub path: PathBuf,
    pub install: Install,
}

pub struct Locations<'a> {
    pub environment: &'a Environment<'a>,
    pub layout: Layout<'a>,
    /// The program's libraries of one provider.
    pub wanted: Vec<&'static Entry>,
    /// Those, and the dependencies that this search has to resolve.
    pub searched_for: Vec<&'static Entry>,
    pub list: Vec<Location>,
    /// The variables that are unset, or whose value is no folder.
    pub unusable_variables: Vec<(Step, &'static str)>,
    /// The step that is adding its places.
    pub(super) step: Step,
    /// The hash of each folder in the list with the trust that it has there, sorted.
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
        let (list, unusable_variables, seen) = Default::default();
        Locations {
            environment,
            layout,
            wanted,
            searched_for,
            list,
            unusable_variables,
            step,
            seen,
        }
    }

    pub fn provider(&self) -> Provider {
        self.wanted[0].provider
    }

    /// The driver itself belongs to no toolkit, unlike its header and its stub.
    pub fn is_for_driver(&self) -> bool {
        self.provider() == Provider::Driver && self.layout.kind == FileKind::Shared
    }

    fn trust(&self) -> Trust {
        match (self.step, self.provider()) {
            (Step::Loaded | Step::LibDir | Step::LoaderPath, _) => Trust::Named,
            // To name a toolkit or to run a Python is not to ask for the OpenCL loader there.
            (_, Provider::OpenCl) => Trust::Automatic,
            (Step::NamedInstall, _) => Trust::Named,
            (Step::Python, _) => Trust::IfItRuns,
            _ => Trust::Automatic,
        }
    }

    /// The folder that a variable names. A relative one would lead to the current directory.
    pub(super) fn directory(&mut self, variable: &'static str) -> Option<PathBuf> {
        let is_directory = |path: &PathBuf| path.is_absolute() && self.layout.disk.is_dir(path);
        let directory = self.environment.path(variable).filter(is_directory);
        if directory.is_none() {
            self.unusable_variables.push((self.step, variable));
        }
        directory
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

    pub(super) fn holds(&self, dir: &Path, library: &Entry) -> bool {
        let names = names::supported(library, self.layout.kind, self.layout.target.os);
        names.iter().any(|name| self.layout.disk.exists(&dir.join(name)))
    }

    /// Adds the install whose top folder is `root`.
    pub(super) fn add_root(&mut self, root: &Path, origin: Origin) {
        if !self.layout.disk.is_dir(root) {
            return;
        }
        if name(root) == "nvidia" {
            // A downgrade of PyTorch leaves the newer wheels behind, and PyTorch loads the older.
            if pytorchs_cuda_major(self.layout.disk, parent(root)).is_some_and(|it| it < 13) {
                self.add(root, origin, self.layout.at(root));
            }
            // From CUDA 13 on, the wheels of a major version share one folder.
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

    fn add_beside(&mut self, root: &Path, origin: Origin) {
        let directories =
            self.wanted[0].add_on().map_or(&[][..], |_| self.wanted[0].files.wheel_dirs);
        if !directories.contains(&name(root)) {
            for own in directories.iter().filter_map(|directory| beside_toolkit(root, directory)) {
                self.add_root(&own, origin);
            }
        }
    }

    /// Adds the install that has `dir` as one of its folders.
    pub(super) fn add_around(&mut self, dir: &Path, origin: Origin) {
        if dir.is_absolute() && self.layout.disk.is_dir(dir) {
            let install = if self.is_for_driver() { Layout::alone } else { Layout::around };
            self.add(dir, origin, install(&self.layout, dir));
            self.add_beside(&self.layout.alone(dir).root, origin);
        }
    }

    /// Whether the list has the folder, with as much trust as this step would give it.
    pub(super) fn has(&self, dir: &Path) -> bool {
        let (hash, trust) = (hash(dir), self.trust());
        let first = self.seen.get(self.seen.partition_point(|it| it.0 < hash));
        first.is_some_and(|it| it.0 == hash && it.1 <= trust)
    }

    /// Leaves out an install that has no new folder.
    pub(super) fn add(&mut self, path: &Path, origin: Origin, install: Install) {
        if install.dirs.is_empty() || !install.dirs.iter().all(|dir| self.has(dir)) {
            for seen in install.dirs.iter().map(|dir| hash(dir)) {
                let seen = (seen, self.trust());
                self.seen.insert(self.seen.partition_point(|it| *it < seen), seen);
            }
            self.push(path, origin, install);
        }
    }

    /// For a place that serves only some libraries, so that a later step may add it again.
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
