//! The list of places that the steps add to.

use std::path::{Path, PathBuf};

use super::environment::Environment;
use crate::catalog::{CUDA_MAJORS, Entry, Provider};
use crate::files::{FileKind, Install, Layout, beside_toolkit, hash, name};

/// The origin of the places among which the newest goes first.
pub const USUAL_PLACE: &str = "a usual place";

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
    Usual,
}

/// Which doubts make a place's files give way to later places.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Trust {
    /// None.
    Named,
    /// Only that they cannot run.
    IfItRuns,
    /// All.
    Guess,
}

pub struct Place {
    pub step: Step,
    pub trust: Trust,
    /// The variable that led here, or a few words.
    pub origin: &'static str,
    /// The index of the first of the places in a row that have this origin. They rank alike.
    pub position: usize,
    /// The folder that the step led to.
    pub path: PathBuf,
    pub install: Install,
}

pub struct Places<'a> {
    pub environment: &'a Environment<'a>,
    pub layout: Layout<'a>,
    /// The libraries that are sought, all of one provider.
    pub wanted: &'a [&'static Entry],
    pub list: Vec<Place>,
    /// The variables that are unset, or whose value is no folder.
    pub idle_variables: Vec<(Step, &'static str)>,
    /// The step that is adding its places.
    pub(super) step: Step,
    /// The hash of each folder in the list with the trust that it has there, sorted.
    seen: Vec<(u64, Trust)>,
}

impl<'a> Places<'a> {
    pub fn new(environment: &'a Environment, kind: FileKind, wanted: &'a [&'static Entry]) -> Self {
        let (layout, step) = (environment.layout(kind), Step::Loaded);
        let (list, idle_variables, seen) = Default::default();
        Places { environment, layout, wanted, list, idle_variables, step, seen }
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
            (_, Provider::OpenCl) => Trust::Guess,
            (Step::NamedInstall, _) => Trust::Named,
            (Step::Python, _) => Trust::IfItRuns,
            _ => Trust::Guess,
        }
    }

    /// The folder that a variable names. A relative one would lead to the current directory.
    pub(super) fn folder(&mut self, variable: &'static str) -> Option<PathBuf> {
        let is_folder = |path: &PathBuf| path.is_absolute() && self.layout.disk.is_dir(path);
        let folder = self.environment.path(variable).filter(is_folder);
        if folder.is_none() {
            self.idle_variables.push((self.step, variable));
        }
        folder
    }

    /// Adds the install whose top folder is `root`.
    pub(super) fn add_root(&mut self, root: &Path, origin: &'static str) {
        if !self.layout.disk.is_dir(root) {
            return;
        }
        if name(root) == "nvidia" {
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

    fn add_beside(&mut self, root: &Path, origin: &'static str) {
        let folder = self.wanted[0].add_on().and(self.wanted[0].files.wheel_folder);
        if let Some(own) = folder.and_then(|folder| beside_toolkit(root, folder)) {
            self.add_root(&own, origin);
        }
    }

    /// Adds the install that has `dir` as one of its folders.
    pub(super) fn add_around(&mut self, dir: &Path, origin: &'static str) {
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
    pub(super) fn add(&mut self, path: &Path, origin: &'static str, install: Install) {
        if install.dirs.is_empty() || !install.dirs.iter().all(|dir| self.has(dir)) {
            for seen in install.dirs.iter().map(|dir| hash(dir)) {
                let seen = (seen, self.trust());
                self.seen.insert(self.seen.partition_point(|it| *it < seen), seen);
            }
            self.push(path, origin, install);
        }
    }

    /// For a place that serves only some libraries, so that a later step may add it again.
    pub(super) fn push(&mut self, path: &Path, origin: &'static str, install: Install) {
        let (step, trust) = (self.step, self.trust());
        let alike = self.list.last().filter(|last| last.step == step && last.origin == origin);
        let position = alike.map_or(self.list.len(), |last| last.position);
        self.list.push(Place { step, trust, origin, position, path: path.into(), install });
    }
}
