//! Where libraries and headers live. The build script and the run-time loader share this code.

mod component;
mod files;
mod install;
mod places;
mod report;
mod target;
mod releases {
    include!("../generated/releases.rs");
}

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

pub use component::{Component, Form};
pub use install::Install;
pub use target::{Os, Target};

/// The variables that name a CUDA toolkit, strongest first.
pub const ROOT_VARIABLES: &[&str] = &["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"];

/// All that the search learns from outside the file system.
pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    /// The folders that the system loader searches for this program.
    pub rpath: fn() -> Vec<PathBuf>,
    /// Whether this machine's system folders hold libraries for the target's OS and C library.
    pub is_native: bool,
}

impl Environment<'_> {
    /// A variable's value. Empty means unset.
    #[inline(never)]
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let value = (self.variable)(name)?;
        if value.is_empty() { None } else { Some(value.into()) }
    }
}

pub struct Search<'a> {
    pub environment: &'a Environment<'a>,
    pub target: Target,
    pub form: Form,
    /// The libraries that must come from one install.
    pub cuda_libraries: &'a [Component],
    /// The file of one of those, if it is already settled.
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

impl Search<'_> {
    pub fn find(&self, component: Component, accept: Accept) -> Result<Found, NotFound> {
        let named_dir = self.environment.path(component.variable(self.form));
        let (mut rejected, mut reasons) = (Vec::new(), String::new());
        let chosen = loop {
            let install = match &named_dir {
                Some(dir) => Some(self.install_around(dir, "")),
                None if component == Component::OpenCl => self.choose_opencl(&rejected),
                None => self.choose_cuda(component, &rejected),
            };
            let Some(install) = install else { break None };
            let file = match &named_dir {
                Some(dir) if dir.is_absolute() && rejected.is_empty() => {
                    self.forced_file(&install, component)
                }
                Some(_) => None,
                None => self.file_in(&install, component, &rejected),
            };
            let Some(file) = file else { break Some(install) };
            match accept(&file) {
                Ok(()) => return Ok(Found { file, install }),
                Err(reason) => report::note_rejection(&mut reasons, &file, &reason),
            }
            rejected.push(file);
        };
        let report = match &named_dir {
            Some(dir) => self.report_wrong_variable(component, dir, &reasons),
            None => self.report(component, chosen.as_ref(), &rejected, &reasons),
        };
        Err(NotFound { is_misconfigured: named_dir.is_some(), report })
    }

    /// Naming a folder is also how a user forces a release that is not supported.
    #[inline(never)]
    fn forced_file(&self, install: &Install, component: Component) -> Option<PathBuf> {
        // On Windows the variable may name the import libraries' folder, and not the DLLs'.
        let is_dll = self.target.os == Os::Windows && self.form == Form::Shared;
        for dir in if is_dll { &install.dirs } else { &install.dirs[..1] } {
            for name in component.file_names(self.form, self.target.os) {
                if self.target.can_use(&files::join(dir, name)) {
                    return Some(files::join(dir, name));
                }
            }
            match self.any_release(component, dir) {
                Some(file) if self.target.can_use(&file) => return Some(file),
                _ => {}
            }
        }
        None
    }

    /// The install that `component` has to come from, whether or not it is there.
    #[inline(never)]
    fn choose_cuda(&self, component: Component, rejected: &[PathBuf]) -> Option<Install> {
        let mut installs = Vec::new();
        self.add_companions(&mut installs);
        for index in 0..installs.len() {
            if self.file_in(&installs[index], component, rejected).is_some() {
                return Some(installs.swap_remove(index));
            }
        }
        // A toolkit that the user names is taken even if parts are missing. Among the others a
        // complete one goes first, so that a stray wheel does not hide the system's toolkit.
        let (mut best, mut most) = (None, 0);
        let mut is_named = true;
        for add in
            &[Self::add_named, Self::add_environments, Self::add_loader_path, Self::add_system]
        {
            let start = installs.len();
            add(self, &mut installs);
            for index in start..installs.len() {
                let (mut present, mut absent) = (0, 0);
                for &library in self.cuda_libraries {
                    if self.environment.path(library.variable(self.form)).is_none() {
                        match self.file_in(&installs[index], library, rejected) {
                            Some(_) if is_named => return Some(installs.swap_remove(index)),
                            Some(_) => present += 1,
                            None => absent += 1,
                        }
                    }
                }
                if absent == 0 {
                    return Some(installs.swap_remove(index));
                }
                if present > most {
                    (best, most) = (Some(index), present);
                }
            }
            is_named = false;
        }
        Some(installs.swap_remove(best?))
    }

    #[inline(never)]
    fn file_in(
        &self,
        install: &Install,
        component: Component,
        rejected: &[PathBuf],
    ) -> Option<PathBuf> {
        // An import library has no version in its name, so its DLL vouches for it.
        if self.form == Form::Import && component != Component::OpenCl {
            Search { form: Form::Shared, ..*self }.file_in(install, component, rejected)?;
        }
        for dir in &install.dirs {
            for name in component.file_names(self.form, self.target.os) {
                let file = files::join(dir, name);
                if self.target.can_use(&file) && !files::is_stub(&file) && !rejected.contains(&file)
                {
                    return Some(file);
                }
            }
        }
        None
    }

    /// The newest shared library in `dir` that is `component`, supported or not.
    #[inline(never)]
    fn any_release(&self, component: Component, dir: &Path) -> Option<PathBuf> {
        let mut newest: Option<&Path> = None;
        let entries = files::list(dir, "", "");
        for file in &entries {
            // Of `x.so.14.0.1` and `x.so.14`, programs ask the system loader for the second.
            let is_better = newest.is_none_or(|other| {
                files::version(file) != 0 && files::name(other).starts_with(files::name(file))
            });
            if is_better && self.form == Form::Shared && component.is_file(self.target.os, file) {
                newest = Some(file);
            }
        }
        newest.map(Path::to_path_buf)
    }
}
