//! Settles each library's files and link mode.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cargo;
use crate::config::{Config, Mode};
use crate::locate::{
    Component, Environment, Form, Found, Install, NotFound, Os, ROOT_VARIABLES, Search,
};

/// Without `std` there is no loader, so the search is left to the linker.
const MODE_WITHOUT_LIBRARY: Mode = if cfg!(feature = "std") { Mode::Runtime } else { Mode::Shared };

pub struct Library {
    pub component: Component,
    /// Never `Auto`.
    pub mode: Mode,
    /// The library, if it is on this machine.
    pub found: Option<Found>,
    /// The folder of its header, or why there is none.
    pub include_dir: Result<PathBuf, String>,
    /// The other header folders of the same install.
    pub other_include_dirs: Vec<PathBuf>,
}

pub fn locate_libraries(config: &Config) -> Result<Vec<Library>, String> {
    let environment =
        Environment { variable: &cargo::variable, rpath: Vec::new, is_native: config.is_native };
    let mut cuda_libraries = config.components.clone();
    cuda_libraries.retain(|component| *component != Component::OpenCl);
    if !cuda_libraries.is_empty() {
        warn_of_doubtful_roots(&environment);
    }
    let search = Search {
        environment: &environment,
        target: config.target,
        form: Form::Shared,
        cuda_libraries: &cuda_libraries,
        companion: None,
    };
    let mut libraries = Vec::new();
    for &component in &config.components {
        let (mode, found) = match config.is_docs_rs {
            true => (MODE_WITHOUT_LIBRARY, None),
            false => locate_file(config.mode, &search, component)?,
        };
        let include_dir = Err(String::new());
        libraries.push(Library {
            component,
            mode,
            found,
            include_dir,
            other_include_dirs: Vec::new(),
        });
    }
    for index in 0..libraries.len() {
        (libraries[index].include_dir, libraries[index].other_include_dirs) =
            locate_headers(&search, &libraries[index], &libraries)?;
    }
    Ok(libraries)
}

fn find(search: &Search, form: Form, component: Component) -> Result<Found, NotFound> {
    Search { form, ..*search }.find(component, &mut |_| Ok(()))
}

fn locate_file(
    mode: Mode,
    search: &Search,
    component: Component,
) -> Result<(Mode, Option<Found>), String> {
    let mode = match mode {
        Mode::Static if component == Component::OpenCl => Mode::Auto,
        mode => mode,
    };
    let form = match mode {
        Mode::Static => Form::Static,
        Mode::Auto | Mode::Shared if search.target.os == Os::Windows => Form::Import,
        _ => Form::Shared,
    };
    match (find(search, form, component), mode) {
        (Ok(found), Mode::Auto) => Ok((Mode::Shared, Some(found))),
        (Ok(found), _) => Ok((mode, Some(found))),
        (Err(error), Mode::Shared | Mode::Static) => Err(format!(
            "cannot link {} in `{}` mode: {}",
            component.facts().title,
            Mode::NAMES[mode as usize],
            error.report
        )),
        // On Windows, a DLL that has no import library can still be loaded.
        (Err(_), _) if form == Form::Import && cfg!(feature = "std") => {
            locate_file(Mode::Runtime, search, component)
        }
        (Err(error), _) if error.is_misconfigured => Err(error.report),
        (Err(_), _) => Ok((MODE_WITHOUT_LIBRARY, None)),
    }
}

/// Headers come from the libraries' install, unless a variable names their folder or no library
/// was found. OpenCL's are the same for every loader, so they may come from anywhere.
fn locate_headers(
    search: &Search,
    library: &Library,
    all: &[Library],
) -> Result<(Result<PathBuf, String>, Vec<PathBuf>), String> {
    let (component, header) = (library.component, library.component.facts().header);
    let variable = component.variable(Form::Header);
    let mut beside = library.found.as_ref();
    for other in all {
        if other.component != Component::OpenCl {
            beside = beside.or(other.found.as_ref());
        }
    }
    let is_free = component == Component::OpenCl || search.environment.path(variable).is_some();
    let search = Search { form: Form::Header, ..*search };
    let (dir, mut others) = match beside.filter(|_| !is_free) {
        Some(Found { install: Install { root, source, .. }, .. }) => {
            let dirs = search.install_at(root, source).dirs;
            let missing = format!(
                "{root:?} has libraries but no {header}. Install the headers of that release \
                 there, or set {variable} to their folder."
            );
            (dirs.iter().find(|dir| dir.join(header).is_file()).cloned().ok_or(missing), dirs)
        }
        None => match find(&search, Form::Header, component) {
            Ok(Found { mut file, install }) => {
                for _ in Path::new(header) {
                    file.pop();
                }
                (Ok(file), install.dirs)
            }
            Err(error) if error.is_misconfigured => return Err(error.report),
            Err(error) => (Err(error.report), Vec::new()),
        },
    };
    if dir.is_err() || component == Component::OpenCl {
        others.clear();
    }
    Ok((dir, others))
}

fn warn_of_doubtful_roots(environment: &Environment) {
    let mut first: Option<(&str, PathBuf)> = None;
    for &name in ROOT_VARIABLES {
        let Some(path) = environment.path(name) else { continue };
        let Some(real) = fs::canonicalize(&path).ok().filter(|_| path.is_absolute()) else {
            cargo::warn(&format!(
                "{name} is ignored: {path:?} is not the absolute path of a folder"
            ));
            continue;
        };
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
