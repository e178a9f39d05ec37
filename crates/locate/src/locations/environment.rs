//! Everything that the search reads about the machine and the process.

use std::cell::OnceCell;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::catalog::{CUDART, Entry, Provider};
use crate::files::{Disk, FileKind, Layout, Os, Release, Target};

/// A file that marks the directory of links that a build makes. Cargo puts that directory on the
/// dynamic loader's path, but the search must not take it for an install.
pub const LINK_DIR_MARKER: &str = ".gpu-compute-sys";

pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    pub disk: Disk,
    pub target: Target,
    /// Whether this machine's system directories hold libraries for the target's OS and C library.
    pub is_native: bool,
    /// Whether the program runs on a machine like this one, whose driver can then be asked.
    pub is_for_host: bool,
    /// All libraries that the program searches for. Each search considers them all, so that the order
    /// of the first calls changes no choice.
    pub libraries: Vec<&'static Entry>,
    pub process: Process,
    /// The content of `ld.so.cache`, once it has been read.
    pub loader_cache: OnceCell<Option<Vec<u8>>>,
}

/// What only a running program knows. The build script uses the default value.
#[derive(Default)]
pub struct Process {
    /// The libraries that are in the process, in the order in which they were loaded.
    pub loaded: Vec<Loaded>,
    /// If the search is for a shim, those of its sub-libraries that are loaded.
    pub loaded_sub_libraries: Vec<PathBuf>,
    /// The files that an `auto` build found, and left to be opened on first use.
    pub build_files: &'static [(&'static Entry, &'static str)],
    /// Returns why such a file must not be opened, if another user could have put it there.
    pub ownership_problem: Option<fn(&Path) -> Option<&'static str>>,
    /// The directories that the dynamic loader searches for this program alone, in its order.
    pub loader_path: Vec<PathBuf>,
    pub current_dir: Option<PathBuf>,
    /// The program or plugin that holds this crate.
    pub own_file: Option<PathBuf>,
    /// The program's `argv[0]`.
    pub program: Option<PathBuf>,
    /// Whether the program has rights that its user lacks. It then reads no variable.
    pub is_privileged: bool,
}

/// A library that is already in the process.
pub struct Loaded {
    pub library: &'static Entry,
    pub file: PathBuf,
    pub soname: String,
    /// Whether the object that holds this crate is linked to it.
    pub is_linked: bool,
}

impl Loaded {
    pub(crate) fn release(&self, layout: Layout) -> Release {
        Release::of(layout, self.library, &self.file, Some(&self.soname))
    }
}

impl<'a> Environment<'a> {
    pub fn of_host(variable: &'a dyn Fn(&str) -> Option<OsString>, process: Process) -> Self {
        Environment {
            variable,
            disk: Disk::default(),
            target: Target::HOST,
            is_native: true,
            is_for_host: true,
            libraries: Vec::new(),
            process,
            loader_cache: OnceCell::new(),
        }
    }

    /// Returns the program's libraries that have the same provider as `library`, or `library` alone
    /// if the program does not search for it.
    pub(crate) fn libraries_beside(&self, library: &'static Entry) -> Vec<&'static Entry> {
        match self.libraries.contains(&library) {
            true => self.libraries_of(library.provider),
            false => vec![library],
        }
    }

    /// Returns the toolkit's libraries that the program searches for. If it links them all, this is
    /// the runtime, whose loaded copy then tells the CUDA major version.
    pub(crate) fn toolkit_libraries(&self) -> Vec<&'static Entry> {
        Some(self.libraries_of(Provider::Toolkit))
            .filter(|it| !it.is_empty())
            .unwrap_or(vec![&CUDART])
    }

    fn libraries_of(&self, provider: Provider) -> Vec<&'static Entry> {
        self.libraries.iter().copied().filter(|it| it.provider == provider).collect()
    }

    pub fn layout(&self, kind: FileKind) -> Layout<'_> {
        Layout { disk: &self.disk, target: self.target, kind }
    }

    /// Returns a variable's value. An empty variable counts as unset.
    #[inline(never)]
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        (self.variable)(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// Returns the entries of a variable that lists directories.
    pub fn list(&self, name: &str) -> Vec<PathBuf> {
        self.path(name).map_or(Vec::new(), |list| env::split_paths(&list).collect())
    }

    /// Makes an entry of the dynamic loader's path absolute. A build gets `None` for a relative one.
    pub(crate) fn resolve(&self, entry: &Path) -> Option<PathBuf> {
        let start = if entry.is_absolute() { entry } else { self.process.current_dir.as_ref()? };
        Some(start.join(entry).components().collect())
    }

    /// Returns the file that a shell would start for `command`. Relative entries of `PATH` are skipped.
    pub fn on_path(&self, command: &str) -> Option<PathBuf> {
        let is_bare = self.target.os == Os::Windows && !command.ends_with(".exe");
        let name = format!("{command}{}", if is_bare { ".exe" } else { "" });
        let mut files = self.list("PATH").into_iter().map(|dir| dir.join(&name));
        files.find(|file| file.is_absolute() && self.disk.exists(file))
    }

    /// Returns the directory that stands for `/`, if the target's system directories are on this machine.
    pub fn sysroot(&self) -> Option<PathBuf> {
        match self.path("GPU_COMPUTE_SYS_SYSROOT") {
            _ if self.target.os == Os::Windows => None,
            Some(root) if root.is_absolute() => Some(root),
            _ if self.is_native => Some("/".into()),
            _ => None,
        }
    }
}
