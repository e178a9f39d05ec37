//! The record of a search: the places that its steps named, and the variables that named none.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec;
use std::vec::Vec;

use super::environment::Environment;
use super::files::name;
use super::layout::{Install, Layout};
use super::names::Form;
use crate::catalog::{Entry, Family};

pub struct Place {
    /// Its step's index in the list.
    pub step: usize,
    /// The variable that led here, or a few words.
    pub origin: &'static str,
    /// The folder that the step named.
    pub path: PathBuf,
    pub install: Install,
    /// The files there that will not do.
    pub flaws: Vec<Flawed>,
}

/// A place that a step has named, and that has not been looked into yet.
pub struct Lead {
    pub origin: &'static str,
    pub path: PathBuf,
    /// Whether `path` is the top folder of an install, and not a folder of libraries or headers.
    pub is_root: bool,
}

pub struct Flawed {
    pub library: &'static Entry,
    pub file: PathBuf,
    pub flaw: Flaw,
}

pub enum Flaw {
    Stub,
    OtherProcessor,
    Unsupported,
    /// With the reason.
    DoesNotLoad(String),
}

/// A variable that is unset, or has a value that is no folder.
pub struct IdleVariable {
    pub step: usize,
    pub name: &'static str,
    pub value: Option<PathBuf>,
}

pub struct Places<'a> {
    pub environment: &'a Environment<'a>,
    pub layout: Layout,
    /// The libraries that should come from one install.
    pub wanted: Vec<&'static Entry>,
    /// How many steps have been begun.
    pub steps_begun: usize,
    /// What is left of the last of them, the next one last.
    pub leads: Vec<Lead>,
    pub list: Vec<Place>,
    pub idle_variables: Vec<IdleVariable>,
}

impl Places<'_> {
    /// The folder that a variable names. A relative one would lead to the current directory.
    pub fn folder(&mut self, name: &'static str) -> Option<PathBuf> {
        let value: Option<PathBuf> = self.environment.path(name);
        if value.as_ref().is_some_and(|path| path.is_absolute() && path.is_dir()) {
            return value;
        }
        self.idle_variables.push(IdleVariable { step: self.steps_begun - 1, name, value });
        None
    }

    /// Adds the install whose top folder is `root`.
    pub fn add_root(&mut self, root: &Path, origin: &'static str) {
        if !root.is_dir() {
            return;
        }
        if name(root) == "nvidia" {
            // From CUDA 13 on, the wheels of a major version share one folder.
            for release in &["cu14", "cu13"] {
                self.add_root(&root.join(release), origin);
            }
        }
        self.add(root, origin, true);
    }

    /// Adds the install that has `dir` as one of its folders.
    pub fn add_dir(&mut self, dir: &Path, origin: &'static str) {
        if dir.is_absolute() && dir.is_dir() {
            self.add(dir, origin, false);
        }
    }

    pub fn add(&mut self, path: &Path, origin: &'static str, is_root: bool) {
        self.leads.insert(0, Lead { origin, path: path.to_path_buf(), is_root });
    }

    /// Looks into the next lead.
    pub fn follow_lead(&mut self) -> Option<Place> {
        let Lead { origin, path, is_root } = self.leads.pop()?;
        let install: Install = match (is_root, self.is_for_driver()) {
            (true, _) => self.layout.at(&path),
            (false, false) => self.layout.around(&path),
            (false, true) => Install { root: path.clone(), dirs: vec![path.clone()] },
        };
        Some(Place { step: self.steps_begun - 1, origin, path, install, flaws: Vec::new() })
    }

    /// Whether an earlier place had all the folders of this one.
    pub fn has_seen(&self, install: &Install) -> bool {
        let is_seen =
            |dir: &PathBuf| self.list.iter().any(|place| place.install.dirs.contains(dir));
        !install.dirs.is_empty() && install.dirs.iter().all(is_seen)
    }

    /// The driver itself belongs to no toolkit, unlike its header and its stub.
    pub fn is_for_driver(&self) -> bool {
        self.wanted[0].family == Family::Driver && self.layout.form == Form::Shared
    }
}
