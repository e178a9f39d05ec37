//! Chooses the files and the link mode for the libraries of one provider.

use std::path::{Path, PathBuf};

use locate::catalog::{CUDART, Entry, Provider};
use locate::files::{self, Failure, FileKind, Os, binary, names};
use locate::locations::{Environment, dynamic_loader};
use locate::search::Search;

use crate::cargo;
use crate::config::{Config, Mode};
use crate::found::Found;

const HAS_STD: bool = cfg!(feature = "std");

/// Without `std` nothing can be opened at run time, so the search is left to the linker.
const MODE_WITHOUT_LIBRARY: Mode = if HAS_STD { Mode::Runtime } else { Mode::Shared };

pub struct Library {
    pub entry: &'static Entry,
    /// Never `Auto`.
    pub mode: Mode,
    /// Whether Rust's functions open it on first use, although a dependent's C may link to it.
    pub is_deferred: bool,
    /// Whether it is linked, and the dynamic loader would not find it by default.
    pub needs_link_dir: bool,
    /// Its file and release, if it is on this machine.
    pub found: Option<Found>,
    /// If it is linked, the files that its install brings in place of the system's, as conda's
    /// brings libstdc++.
    pub bundled: Vec<PathBuf>,
    /// Whether it is the CUDA runtime, on a target where `src/linked_runtime.rs` can tell which
    /// copy of that the program was linked with in the end.
    pub has_runtime_table: bool,
    /// Whether the build picks each function's symbol, because nothing can at run time.
    pub is_resolved_by_build: bool,
    /// The symbols that its file exports, if the build picks the symbols.
    pub exports: Option<Vec<String>>,
    /// The directory of its header, or why there is none.
    pub include_dir: Result<PathBuf, String>,
    /// The other header directories of the same install.
    pub other_include_dirs: Vec<PathBuf>,
}

impl Library {
    /// Whether Rust's functions reach it through the `loader` module, and not through the linker.
    pub fn is_opened_at_run_time(&self) -> bool {
        self.mode == Mode::Runtime || self.is_deferred
    }
}

pub struct Planner<'a> {
    pub config: &'a Config,
    pub environment: &'a Environment<'a>,
}

impl Planner<'_> {
    pub fn plan(&self, entries: &[&'static Entry]) -> Result<Vec<Library>, String> {
        let (mut libraries, first) = (Vec::new(), entries[0]);
        if !names::is_available_on(first, self.config.target.os) {
            return Ok(vec![self.describe(first, MODE_WITHOUT_LIBRARY, None)?]);
        }
        let mode = self.mode_of(first)?;
        let kind = match (mode, self.config.target.os) {
            (Mode::Static, _) => FileKind::Static,
            (Mode::Auto | Mode::Shared, Os::Windows) => FileKind::Import,
            _ => FileKind::Shared,
        };
        let search = Search::new(self.environment, kind, entries).map_err(|it| it.message())?;
        // This is only a warning, because the program may be for another machine.
        if let Some(mut error) = entries.iter().find_map(|entry| search.ensure_it_runs(entry).err())
        {
            error.text.notes.clear();
            let message: String = error.message();
            cargo::warn(&format!("the program will not work on this machine: {message}"));
        }
        for &entry in entries {
            let (mode, found) = match self.config.is_docs_rs {
                true => (MODE_WITHOUT_LIBRARY, None),
                false => self.settle(entry, mode, kind, Found::by(&search, entry))?,
            };
            libraries.push(self.describe(entry, mode, found)?);
        }
        Ok(libraries)
    }

    fn mode_of(&self, first: &Entry) -> Result<Mode, String> {
        let (provider, is_windows) = (first.provider, self.config.target.os == Os::Windows);
        let mode = match (self.config.mode, provider) {
            (_, Provider::Driver) if HAS_STD => Mode::Runtime,
            _ if first.is_a_shim() && HAS_STD && is_windows => Mode::Runtime,
            (Mode::Static, Provider::Driver | Provider::OpenCl) => Mode::Auto,
            (Mode::Static, _) if first.is_a_shim() => Mode::Auto,
            (mode, _) => mode,
        };
        if !self.config.has_static_libc || mode == Mode::Static {
            return Ok(mode);
        }
        let reason = "a program with a statically linked C library cannot use shared libraries, so it \
                      cannot reach a GPU\n  help: build it with `-C target-feature=-crt-static`";
        if mode == Mode::Shared || !HAS_STD {
            return Err(reason.into());
        }
        if provider != Provider::Driver {
            cargo::warn(reason);
        }
        Ok(Mode::Runtime)
    }

    fn settle(
        &self,
        entry: &'static Entry,
        mode: Mode,
        kind: FileKind,
        mut outcome: Result<Found, Failure>,
    ) -> Result<(Mode, Option<Found>), String> {
        let cannot_link = |reason: &str| {
            format!("cannot link {} in `{}` mode: {reason}", entry.title, mode.name())
        };
        if mode == Mode::Static
            && self.config.target.os == Os::Windows
            && !entry.files.archive.is_on_windows
        {
            return Err(cannot_link(
                "NVIDIA releases no static archive of it for Windows\n  help: use `shared` or `runtime` mode",
            ));
        }
        let is_named = self.environment.path(names::variable(entry, kind)).is_some();
        if outcome.is_err() && !is_named && entry.provider == Provider::Driver && !HAS_STD {
            outcome = Found::alone(self.environment, FileKind::Import, entry).or(outcome);
        }
        // From CUDA 13 on, `cudart.lib` and `cuda.lib` are code that needs Microsoft's C runtime.
        let is_code =
            kind == FileKind::Import && outcome.as_ref().is_ok_and(|found| holds_code(&found.file));
        if kind == FileKind::Import && (outcome.is_err() || is_code && self.config.is_mingw) {
            let with_dll = |mode: Mode| {
                self.settle(
                    entry,
                    mode,
                    FileKind::Shared,
                    Found::alone(self.environment, FileKind::Shared, entry),
                )
            };
            if mode == Mode::Auto && HAS_STD {
                return with_dll(Mode::Runtime);
            }
            // MinGW's linker takes a DLL in place of its import library.
            if self.config.is_mingw {
                return with_dll(mode);
            }
        }
        match (outcome, mode) {
            (Ok(found), _) if is_code => Ok((Mode::Static, Some(found))),
            (Ok(found), Mode::Auto) => Ok((Mode::Shared, Some(found))),
            (Ok(found), _) => Ok((mode, Some(found))),
            (Err(error), Mode::Shared | Mode::Static) => Err(cannot_link(&error.message())),
            (Err(error), _) if is_named || error.is_temporary => {
                Err(format!("cannot find {}: {}", entry.title, error.message()))
            }
            (Err(_), _) => Ok((MODE_WITHOUT_LIBRARY, None)),
        }
    }

    fn describe(
        &self,
        entry: &'static Entry,
        mut mode: Mode,
        found: Option<Found>,
    ) -> Result<Library, String> {
        let needs_help = mode == Mode::Shared
            && found.as_ref().is_some_and(|it| !self.is_found_by_default(entry, it));
        let is_best_opened = needs_help && self.config.mode != Mode::Shared || entry.is_a_shim();
        let is_deferred = HAS_STD && mode == Mode::Shared && is_best_opened;
        let needs_link_dir = needs_help && !is_deferred;
        // Apple's linker keeps a library that nothing refers to, and the program would not start.
        if is_deferred && self.config.target.os == Os::Apple {
            mode = Mode::Runtime;
        }
        let files = found.iter().flat_map(|it| it.runs_with.iter().chain([&it.file]));
        let files = files.filter(|_| needs_link_dir);
        let bundled =
            files.flat_map(|file| dynamic_loader::bundled_with(self.environment, file)).collect();
        let read = |Found { file, .. }: &Found| {
            binary::exports(file).map_err(|error| {
                format!("cannot link {}: {}", entry.title, Failure::from_io(file, error).message())
            })
        };
        let has_runtime_table = entry == &CUDART && self.config.has_static_runtime;
        let is_resolved_by_build = (mode == Mode::Static || !HAS_STD) && !has_runtime_table;
        let needs_exports = is_resolved_by_build && (mode == Mode::Static || entry.is_routed);
        let exports = found.as_ref().filter(|_| needs_exports).map(read).transpose()?;
        let (include_dir, other_include_dirs) = (Err(String::new()), Vec::new());
        Ok(Library {
            entry,
            mode,
            is_deferred,
            needs_link_dir,
            found,
            bundled,
            has_runtime_table,
            is_resolved_by_build,
            exports,
            include_dir,
            other_include_dirs,
        })
    }

    /// Whether the dynamic loader finds this very file with no variable set.
    fn is_found_by_default(&self, entry: &'static Entry, found: &Found) -> bool {
        match self.config.target.os {
            Os::Apple => found.file.ends_with("OpenCL.framework/OpenCL"),
            // NVIDIA's installer puts its directory on every user's `PATH`, and drivers use System32.
            Os::Windows => {
                let is_in = |variable: &str, file: &Path| {
                    self.environment.path(variable).is_some_and(|it| file.starts_with(it))
                };
                let Some(dll) = found.install.file(&found.soname) else {
                    return !entry.is_built_on_cuda();
                };
                is_in("ProgramFiles", &dll)
                    && self.environment.list("PATH").iter().any(|dir| dir == files::parent(&dll))
            }
            Os::Elf => dynamic_loader::default_file(
                self.environment,
                entry.stem,
                std::slice::from_ref(&found.soname),
            )
            .is_some_and(|file| files::is_same(&file, &found.file)),
        }
    }
}

/// Whether a Windows `.lib` holds code, rather than the imports of a DLL.
fn holds_code(file: &Path) -> bool {
    binary::exports(file).is_ok_and(|names| !names.iter().any(|name| name.starts_with("__imp_")))
}
