//! Where libraries and headers live. The build script and the run-time loader share this code.

mod component;
mod install;
mod places;
mod report;
mod releases {
    include!("../generated/releases.rs");
}

use std::ffi::OsString;
use std::format;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

pub use component::{Component, Form, Target};
pub use install::Install;

/// The variables that name a CUDA toolkit, strongest first.
pub const ROOT_VARIABLES: [&str; 3] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"];

/// All that the search learns from outside the file system.
pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    /// The folders that the system loader searches for this program in particular.
    pub rpath: fn() -> Vec<PathBuf>,
    /// Whether this machine's system folders hold libraries for the target's OS and C library.
    pub is_native: bool,
}

impl Environment<'_> {
    /// A variable's value. Empty means unset.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        (self.variable)(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }
}

pub struct Search<'a> {
    pub environment: &'a Environment<'a>,
    pub target: Target<'a>,
    pub form: Form,
    /// The libraries that must come from one install.
    pub cuda_libraries: &'a [Component],
    /// One of those that is already chosen.
    pub companion: Option<&'a Path>,
}

pub struct Found {
    pub file: PathBuf,
    pub install: Install,
}

pub struct NotFound {
    /// Whether a `*_LIB_DIR` or `*_INCLUDE_DIR` variable is wrong, which is never passed over.
    pub is_misconfigured: bool,
    /// What was sought, where, and the fix.
    pub report: String,
}

/// Tries a file out. The error is why it will not do.
pub type Accept<'a> = &'a mut dyn FnMut(&Path) -> Result<(), String>;

/// Files that were found but not accepted, and why.
type Rejected = Vec<(PathBuf, String)>;

impl Search<'_> {
    pub fn find(&self, component: Component, accept: Accept) -> Result<Found, NotFound> {
        let variable = component.variable(self.form);
        if let Some(dir) = self.environment.path(&variable) {
            let wrong = |reason: String| NotFound {
                is_misconfigured: true,
                report: format!("{variable} is {dir:?}, but {reason}.\nCorrect it or unset it."),
            };
            return self.find_in_named_dir(component, &dir, &variable, accept).map_err(wrong);
        }
        let mut rejected = Rejected::new();
        loop {
            let install = self.choose(component, &rejected);
            let file =
                install.as_ref().and_then(|install| self.file_in(install, component, &rejected));
            match (file, install) {
                (Some(file), Some(install)) => match accept(&file) {
                    Ok(()) => return Ok(Found { file, install }),
                    Err(reason) => rejected.push((file, reason)),
                },
                (_, chosen) => {
                    let report = self.report(component, chosen.as_ref(), &rejected);
                    return Err(NotFound { is_misconfigured: false, report });
                }
            }
        }
    }

    /// Naming a folder is also how a user forces a release that is not supported.
    fn find_in_named_dir(
        &self,
        component: Component,
        dir: &Path,
        variable: &str,
        accept: Accept,
    ) -> Result<Found, String> {
        if !dir.is_absolute() {
            return Err("it must be an absolute path".into());
        }
        if let Err(error) = std::fs::metadata(dir) {
            return Err(format!("that cannot be read: {error}"));
        }
        let install = Install::around(dir, variable, self.target);
        let mut dirs = std::vec![dir.to_path_buf()];
        if self.target.is_windows() && self.form == Form::Shared {
            // The variable names the import libraries' folder when it is set for a build.
            dirs.extend_from_slice(&install.lib_dirs);
        }
        let names = component.file_names(self.form, self.target);
        for dir in &dirs {
            let mut files: Vec<PathBuf> = names.iter().map(|name| dir.join(name)).collect();
            files.extend(self.any_versions(component, dir));
            if let Some(file) = files.into_iter().find(|file| self.target.can_use(file)) {
                accept(&file).map_err(|reason| format!("{file:?} does not load: {reason}"))?;
                return Ok(Found { file, install });
            }
        }
        Err(format!("that folder has no {} for {}", names.join(" or "), self.target.arch))
    }

    /// The install that `component` has to come from, whether or not it is there.
    fn choose(&self, component: Component, rejected: &Rejected) -> Option<Install> {
        let holds =
            |install: &Install, component| self.file_in(install, component, rejected).is_some();
        if component == Component::OpenCl {
            return self.opencl_installs().into_iter().find(|install| holds(install, component));
        }
        if let Some(install) =
            self.companion_installs().into_iter().find(|install| holds(install, component))
        {
            return Some(install);
        }
        let mut wanted = self.cuda_libraries.to_vec();
        wanted.retain(|library| self.environment.path(&library.variable(self.form)).is_none());
        // A toolkit that the user names is taken even if parts are missing. Among the others a
        // complete one goes first, so that a stray wheel does not hide the system's toolkit.
        let (mut best, mut most) = (None, 0);
        let stages = [Self::named_installs, Self::environment_installs, Self::system_installs];
        for (stage, installs) in stages.iter().enumerate() {
            for install in installs(self) {
                let count = wanted.iter().filter(|library| holds(&install, **library)).count();
                if count == wanted.len() || (stage == 0 && count > 0) {
                    return Some(install);
                }
                if count > most {
                    (best, most) = (Some(install), count);
                }
            }
        }
        best
    }

    fn file_in(
        &self,
        install: &Install,
        component: Component,
        rejected: &Rejected,
    ) -> Option<PathBuf> {
        // An import library has no version in its name, so its DLL vouches for it.
        if self.form == Form::Import && component != Component::OpenCl {
            Search { form: Form::Shared, ..*self }.file_in(install, component, rejected)?;
        }
        let names = component.file_names(self.form, self.target);
        for dir in install.dirs(self.form) {
            for name in &names {
                let file = dir.join(name);
                let is_rejected = rejected.iter().any(|(rejected, _)| *rejected == file);
                if !is_rejected && self.target.can_use(&file) && !install::is_stub(&file) {
                    return Some(file);
                }
            }
        }
        None
    }

    /// The shared libraries in `dir` that are `component`, of any release, newest first.
    fn any_versions(&self, component: Component, dir: &Path) -> Vec<PathBuf> {
        let mut files =
            if self.form == Form::Shared { install::children(dir, "") } else { Vec::new() };
        files.retain(|file| component.is_file(self.target, file));
        // Under its shortest name, which is the one that programs ask the loader for.
        if let Some(index) = files.iter().position(|file| install::numbers(file).len() == 1) {
            files.swap(0, index);
        }
        files
    }
}
