//! The plan of a build: each library with its files, its link mode and its headers.

use std::path::PathBuf;

use locate::catalog::Provider;
use locate::files;
use locate::locations::{Environment, Process, ROOT_VARIABLES};

use crate::config::{self, Config};
pub use crate::mode::Library;
use crate::mode::Planner;
use crate::{cargo, include_dirs, rerun};

pub fn locate_libraries(config: &Config) -> Result<Vec<Library>, String> {
    let variable = |name: &str| rerun::variable(config, name);
    let Config { target, is_native, is_for_host, .. } = *config;
    let host = Environment::of_host(&variable, Process::default());
    let environment =
        Environment { target, is_native, is_for_host, libraries: config::enabled(), ..host };
    if environment.libraries.iter().any(|it| it.provider == Provider::Toolkit) {
        warn_about_root_variables(&environment, &ROOT_VARIABLES);
    }
    let mut libraries: Vec<Library> = Vec::new();
    for entries in environment.libraries.chunk_by(|a, b| a.provider == b.provider) {
        if let Some(add_on) = entries[0].add_on() {
            warn_about_root_variables(&environment, add_on.roots);
        }
        libraries.append(&mut Planner { config, environment: &environment }.plan(entries)?);
    }
    for index in 0..libraries.len() {
        let in_toolkit = |library: &&Library| {
            library.entry.provider == Provider::Toolkit && library.found.is_some()
        };
        let own = &libraries[index];
        let beside = match own.entry.provider {
            Provider::AddOn(_) => Some(own),
            _ => Some(own).filter(in_toolkit).or(libraries.iter().find(in_toolkit)),
        };
        let beside = beside.and_then(|library| library.found.as_ref());
        let headers = include_dirs::find(&environment, own.entry, beside)?;
        (libraries[index].include_dir, libraries[index].other_include_dirs) =
            (headers.dir, headers.others);
    }
    Ok(libraries)
}

fn warn_about_root_variables(environment: &Environment, variables: &[&str]) {
    let mut first: Option<(&str, PathBuf)> = None;
    for &name in variables {
        let Some(path) = environment.path(name) else { continue };
        if !path.is_absolute() || !path.is_dir() {
            cargo::warn(&format!(
                "{name} is ignored: {path:?} is not the absolute path of a directory\n  help: correct it or unset it"
            ));
            continue;
        }
        let real: PathBuf = files::real(&path);
        match &first {
            Some((winner, root)) if *root != real => cargo::warn(&format!(
                "{winner} ({root:?}) and {name} ({real:?}) name different installs, and {winner} is searched first\n  help: unset one of them"
            )),
            Some(_) => {}
            None => first = Some((name, real)),
        }
    }
}

/// Returns the header directories of `libraries`, each once.
pub fn include_dirs(libraries: &[&Library]) -> Vec<PathBuf> {
    let mut dirs: Vec<PathBuf> = Vec::new();
    let mut add = |dir: &PathBuf| {
        if !dirs.contains(dir) {
            dirs.push(dir.clone());
        }
    };
    for library in libraries {
        if let Ok(dir) = &library.include_dir {
            add(dir);
        }
    }
    for library in libraries {
        library.other_include_dirs.iter().for_each(&mut add);
    }
    dirs
}
