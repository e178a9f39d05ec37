//! Settles the files and the link mode of one family of libraries.

use std::path::{Path, PathBuf};

use crate::catalog::{Entry, Family};
use crate::config::{Config, Mode};
use crate::locate::elf::Elf;
use crate::locate::{
    self, Environment, Form, Found, LoadErrorKind, NotFound, Os, Search, ThisMachine, files, names,
    release, system,
};
use crate::{cargo, exports};

const HAS_LOADER: bool = cfg!(feature = "std");

/// Without `std` there is no loader, so the search is left to the linker.
const MODE_WITHOUT_LIBRARY: Mode = if HAS_LOADER { Mode::Runtime } else { Mode::Shared };

pub struct Library {
    pub entry: &'static Entry,
    /// Never `Auto`.
    pub mode: Mode,
    /// Whether Rust's functions open it on first use, although a dependent's C may link to it.
    pub is_deferred: bool,
    /// Its file and CUDA major, if it is on this machine.
    pub found: Option<Found>,
    /// The name that the system loader will be asked for.
    pub soname: String,
    /// The folder of its header, or why there is none.
    pub include_dir: Result<PathBuf, String>,
    /// The other header folders of the same install.
    pub other_include_dirs: Vec<PathBuf>,
}

pub struct Planner<'a> {
    pub config: &'a Config,
    pub environment: &'a Environment<'a>,
    pub machine: &'a ThisMachine<'a>,
}

impl Planner<'_> {
    pub fn plan(&self, family: &[&'static Entry]) -> Result<Vec<Library>, String> {
        let mut libraries: Vec<Library> = Vec::new();
        let Some(first) = family.first() else { return Ok(libraries) };
        let mode: Mode = self.mode_of(first.family)?;
        let form: Form = match (mode, self.config.target.os) {
            (Mode::Static, _) => Form::Static,
            (Mode::Auto | Mode::Shared, Os::Windows) => Form::Import,
            _ => Form::Shared,
        };
        for (&entry, outcome) in family.iter().zip(self.find_all(family, form)) {
            let (mode, found) = match self.config.is_docs_rs {
                true => (MODE_WITHOUT_LIBRARY, None),
                false => self.settle(entry, mode, form, outcome)?,
            };
            libraries.push(self.describe(entry, mode, found));
        }
        Ok(libraries)
    }

    fn mode_of(&self, family: Family) -> Result<Mode, String> {
        let mode: Mode = match (self.config.mode, family) {
            (_, Family::Driver) if HAS_LOADER => Mode::Runtime,
            (Mode::Static, Family::Driver | Family::OpenCl) => Mode::Auto,
            (mode, _) => mode,
        };
        if !self.config.has_static_libc || mode == Mode::Static {
            return Ok(mode);
        }
        let reason = "a program with a statically linked C library cannot use shared libraries, so it \
                      cannot reach a GPU. Build it with `-C target-feature=-crt-static`.";
        if mode == Mode::Shared || !HAS_LOADER {
            return Err(reason.into());
        }
        if family != Family::Driver {
            cargo::warn(reason);
        }
        Ok(Mode::Runtime)
    }

    /// The program may be for another machine, so a toolkit that cannot run here is still taken
    /// if there is no other.
    fn find_all(&self, family: &[&'static Entry], form: Form) -> Vec<Result<Found, NotFound>> {
        let find_on = |machine: &ThisMachine| {
            let mut search = Search::new(self.environment, machine, form, family);
            let mut outcomes: Vec<Result<Found, NotFound>> = Vec::new();
            for entry in family {
                outcomes.push(search.find(entry, &mut |_, _| Ok(())));
            }
            outcomes
        };
        let outcomes = find_on(self.machine);
        for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            if error.kind == LoadErrorKind::DriverTooOld && outcomes.iter().all(Result::is_err) {
                let (reason, _) = error.report.split_once('\n').unwrap_or_default();
                cargo::warn(&format!(
                    "{reason} It is taken all the same. To run the program here, update NVIDIA's driver or install an older CUDA."
                ));
                return find_on(&ThisMachine::new(self.environment, false));
            }
        }
        outcomes
    }

    fn find(&self, entry: &'static Entry, form: Form) -> Result<Found, NotFound> {
        Search::new(self.environment, self.machine, form, &locate::enabled(entry.family))
            .find(entry, &mut |_, _| Ok(()))
    }

    fn settle(
        &self,
        entry: &'static Entry,
        mode: Mode,
        form: Form,
        mut outcome: Result<Found, NotFound>,
    ) -> Result<(Mode, Option<Found>), String> {
        let cannot_link = |reason: &str| {
            format!("cannot link {} in `{}` mode: {reason}", entry.title, mode.name())
        };
        if mode == Mode::Static
            && self.config.target.os == Os::Windows
            && !entry.files.has_windows_archive
        {
            return Err(cannot_link(
                "NVIDIA ships no static form of it for Windows. Use `shared` or `runtime` mode.",
            ));
        }
        let is_absent =
            outcome.as_ref().is_err_and(|error| error.kind == LoadErrorKind::NotInstalled);
        if is_absent && entry.family == Family::Driver && !HAS_LOADER {
            outcome = self.find(entry, Form::Import).or(outcome);
        }
        let is_named: bool = self.environment.path(names::variable(entry, form)).is_some();
        // On Windows, a DLL can be loaded where it has no import library that this linker takes.
        let can_load_instead: bool = form == Form::Import && mode == Mode::Auto && HAS_LOADER;
        let load_instead =
            || self.settle(entry, Mode::Runtime, Form::Shared, self.find(entry, Form::Shared));
        match (outcome, mode) {
            // CUDA 13's `cudart.lib` is code that finds the runtime in the driver, built by MSVC.
            (Ok(found), _) if form == Form::Import && exports::holds_code(&found.file) => {
                if can_load_instead && self.config.is_mingw {
                    load_instead()
                } else {
                    Ok((Mode::Static, Some(found)))
                }
            }
            (Ok(found), Mode::Auto) => Ok((Mode::Shared, Some(found))),
            (Ok(found), _) => Ok((mode, Some(found))),
            (Err(error), Mode::Shared | Mode::Static) => Err(cannot_link(&error.report)),
            (Err(_), _) if can_load_instead => load_instead(),
            (Err(error), _) if is_named => Err(error.report),
            (Err(_), _) => Ok((MODE_WITHOUT_LIBRARY, None)),
        }
    }

    fn describe(&self, entry: &'static Entry, mut mode: Mode, mut found: Option<Found>) -> Library {
        let (mut soname, mut is_deferred) = (String::new(), false);
        if let Some(found) = &mut found {
            if mode == Mode::Static && found.cuda_major.is_none() {
                let functions: Vec<String> = exports::functions(&found.file).unwrap_or_default();
                found.cuda_major =
                    release::by_exports(entry, &|name| functions.iter().any(|it| it == name));
            }
            soname = self.soname(entry, found);
            let may_defer: bool =
                HAS_LOADER && mode == Mode::Shared && self.config.mode != Mode::Shared;
            is_deferred = may_defer && !self.starts_unaided(entry, found, &soname);
        }
        // Apple's linker keeps a library that nothing refers to, and the program would not start.
        if is_deferred && self.config.target.os == Os::Apple {
            mode = Mode::Runtime;
        }
        let (include_dir, other_include_dirs) = (Err(String::new()), Vec::new());
        Library { entry, mode, is_deferred, found, soname, include_dir, other_include_dirs }
    }

    fn soname(&self, entry: &Entry, found: &Found) -> String {
        match (self.config.target.os, found.cuda_major) {
            (Os::Windows, Some(major)) => names::in_release(entry, major, Os::Windows),
            (Os::Windows, None) => entry.files.dlls[0].into(),
            _ => match Elf::open(&found.file).ok().flatten().and_then(|elf| elf.soname()) {
                Some(soname)
                    if names::version_in(&soname, entry, Os::Elf).is_some()
                        && !soname.contains('/') =>
                {
                    soname
                }
                _ => files::name(&found.file).into(),
            },
        }
    }

    /// Whether the system loader finds this very file with no variable set.
    fn starts_unaided(&self, entry: &'static Entry, found: &Found, soname: &str) -> bool {
        match self.config.target.os {
            Os::Apple => found.file.ends_with("OpenCL.framework/OpenCL"),
            // NVIDIA's installer puts its folder on every user's `PATH`, and drivers use System32.
            Os::Windows => {
                let is_in = |variable: &str, file: &Path| {
                    self.environment.path(variable).is_some_and(|it| file.starts_with(it))
                };
                let Some(dll) = found.install.file(soname) else {
                    return entry.family != Family::Toolkit;
                };
                is_in("ProgramFiles", &dll)
                    && self.environment.folders("PATH").iter().any(|dir| dir == files::parent(&dll))
            }
            Os::Elf => system::gives_unaided(self.environment, entry, soname)
                .is_some_and(|file| files::is_same(&file, &found.file)),
        }
    }
}
