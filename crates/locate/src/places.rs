//! The places that the steps of the search name.

mod python;
mod steps;

use std::path::{Path, PathBuf};

use crate::catalog::{CUDA_MAJORS, Entry, Family};
use crate::environment::Environment;
use crate::files::name;
use crate::layout::{Install, Layout};
use crate::names::Form;
pub use steps::{Kind, ROOT_VARIABLES, STEPS};

pub struct Place {
    /// Its step's index in [`STEPS`].
    pub step: usize,
    /// The variable that led here, or a few words.
    pub origin: &'static str,
    /// The folder that the step named.
    pub path: PathBuf,
    pub install: Install,
}

/// A variable that is unset, or whose value is no folder.
pub struct IdleVariable {
    pub step: usize,
    pub name: &'static str,
    pub value: Option<PathBuf>,
}

pub struct Places<'a> {
    pub environment: &'a Environment<'a>,
    pub layout: Layout,
    /// The libraries that are sought, all of one family.
    pub wanted: &'a [&'static Entry],
    pub list: Vec<Place>,
    pub idle_variables: Vec<IdleVariable>,
    /// The step that is adding its places.
    step: usize,
}

impl<'a> Places<'a> {
    pub fn new(environment: &'a Environment, form: Form, wanted: &'a [&'static Entry]) -> Self {
        let layout = Layout { target: environment.target, form };
        let (list, idle_variables) = (Vec::new(), Vec::new());
        let mut places = Places { environment, layout, wanted, list, idle_variables, step: 0 };
        for (index, step) in STEPS.iter().enumerate() {
            if step.has_driver || !places.is_for_driver() {
                places.step = index;
                (step.add_places)(&mut places);
            }
        }
        places
    }

    pub fn family(&self) -> Family {
        self.wanted[0].family
    }

    /// The driver itself belongs to no toolkit, unlike its header and its stub.
    pub fn is_for_driver(&self) -> bool {
        self.family() == Family::Driver && self.layout.form == Form::Shared
    }

    /// The folder that a variable names. A relative one would lead to the current directory.
    fn folder(&mut self, name: &'static str) -> Option<PathBuf> {
        let value: Option<PathBuf> = self.environment.path(name);
        if value.as_ref().is_some_and(|path| path.is_absolute() && path.is_dir()) {
            return value;
        }
        self.idle_variables.push(IdleVariable { step: self.step, name, value });
        None
    }

    /// Adds the install whose top folder is `root`.
    fn add_root(&mut self, root: &Path, origin: &'static str) {
        if !root.is_dir() {
            return;
        }
        if name(root) == "nvidia" {
            // From CUDA 13 on, the wheels of a major version share one folder.
            for major in (13..=CUDA_MAJORS[0] + 1).rev() {
                self.add_root(&root.join(format!("cu{major}")), origin);
            }
        }
        self.add(root, origin, self.layout.at(root));
    }

    /// Adds the install that has `dir` as one of its folders.
    fn add_dir(&mut self, dir: &Path, origin: &'static str) {
        if dir.is_absolute() && dir.is_dir() {
            let install: Install =
                if self.is_for_driver() { Install::alone(dir) } else { self.layout.around(dir) };
            self.add(dir, origin, install);
        }
    }

    /// Leaves out a repeat, and a guess that has no folder which is new.
    fn add(&mut self, path: &Path, origin: &'static str, install: Install) {
        let is_seen = |dir: &PathBuf| self.list.iter().any(|seen| seen.install.dirs.contains(dir));
        let is_repeat: bool = match STEPS[self.step].is_named_by_user() {
            true => self.list.iter().any(|seen| seen.origin == origin && seen.path == path),
            false => !install.dirs.is_empty() && install.dirs.iter().all(is_seen),
        };
        if !is_repeat {
            self.list.push(Place { step: self.step, origin, path: path.to_path_buf(), install });
        }
    }
}
