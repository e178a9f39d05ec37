//! The plan of a build: each library with its files, its link mode and its headers.

use std::path::PathBuf;

use locate::catalog::Provider;
use locate::files;
use locate::places::{Environment, Process, ROOT_VARIABLES};

use crate::config::{self, Config};
pub use crate::mode::Library;
use crate::mode::Planner;
use crate::{cargo, include_dirs, rerun};

pub fn locate_libraries(config: &Config) -> Result<Vec<Library>, String> {
    let variable = |name: &str| rerun::variable(config, name);
    let Config { target, is_native, is_for_host, .. } = *config;
    let host = Environment::of_host(&variable, Process::default());
    let environment = Environment { target, is_native, is_for_host, ..host };
    if !config::enabled(Provider::Toolkit).is_empty() {
        warn_of_doubtful_roots(&environment);
    }
    let mut libraries: Vec<Library> = Vec::new();
    for provider in [Provider::Toolkit, Provider::Driver, Provider::OpenCl] {
        let planner = Planner { config, environment: &environment };
        libraries.append(&mut planner.plan(&config::enabled(provider))?);
    }
    for index in 0..libraries.len() {
        let in_toolkit = |library: &&Library| {
            library.entry.provider == Provider::Toolkit && library.found.is_some()
        };
        let beside =
            Some(&libraries[index]).filter(in_toolkit).or(libraries.iter().find(in_toolkit));
        let beside = beside.and_then(|library| library.found.as_ref());
        let headers = include_dirs::find(&environment, libraries[index].entry, beside)?;
        (libraries[index].include_dir, libraries[index].other_include_dirs) =
            (headers.dir, headers.others);
    }
    Ok(libraries)
}

fn warn_of_doubtful_roots(environment: &Environment) {
    let mut first: Option<(&str, PathBuf)> = None;
    for name in ROOT_VARIABLES {
        let Some(path) = environment.path(name) else { continue };
        if !path.is_absolute() || !path.is_dir() {
            cargo::warn(&format!(
                "{name} is ignored: {path:?} is not the absolute path of a folder"
            ));
            continue;
        }
        let real: PathBuf = files::real(&path);
        match &first {
            Some((winner, root)) if *root != real => cargo::warn(&format!(
                "{winner} ({root:?}) and {name} ({real:?}) disagree; {winner} goes first"
            )),
            Some(_) => {}
            None => first = Some((name, real)),
        }
    }
}

/// The header folders of `libraries`, each once.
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
