//! The record of a search: the places that its steps named, and the variables that named none.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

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
    pub install: Install,
    /// The files there that will not do.
    pub flaws: Vec<Flawed>,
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
    /// The index of the step that is being taken, or is next.
    pub step: usize,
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
        self.idle_variables.push(IdleVariable { step: self.step, name, value });
        None
    }

    /// Adds the install whose top folder is `root`.
    pub fn add_root(&mut self, root: &Path, origin: &'static str) {
        if !root.is_dir() {
            return;
        }
        if name(root) == "nvidia" {
            // From CUDA 13 on, the wheels of a major version share one folder.
            for major in (13..=15).rev() {
                self.add_root(&root.join(format!("cu{major}")), origin);
            }
        }
        self.add(self.layout.at(root), origin);
    }

    /// Adds the install that has `dir` as one of its folders.
    pub fn add_dir(&mut self, dir: &Path, origin: &'static str) {
        if !dir.is_absolute() || !dir.is_dir() {
            return;
        }
        let install: Install = match self.is_for_driver() {
            true => Install { root: dir.to_path_buf(), dirs: vec![dir.to_path_buf()] },
            false => self.layout.around(dir),
        };
        self.add(install, origin);
    }

    pub fn add(&mut self, install: Install, origin: &'static str) {
        self.list.push(Place { step: self.step, origin, install, flaws: Vec::new() });
    }

    /// The driver itself belongs to no toolkit, unlike its header and its stub.
    pub fn is_for_driver(&self) -> bool {
        self.wanted[0].family == Family::Driver && self.layout.form == Form::Shared
    }
}
