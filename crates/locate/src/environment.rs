//! All that the search learns from outside the file system.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use crate::binary;
use crate::catalog::Entry;
use crate::release::Release;
use crate::target::{Os, Target};

pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
    pub target: Target,
    /// Whether this machine's system folders hold libraries for the target's OS and C library.
    pub is_native: bool,
    /// Whether the program runs on a machine like this one, whose driver can then be asked.
    pub is_for_host: bool,
    pub process: Process,
}

/// What only a running program knows. A build has the default.
#[derive(Default)]
pub struct Process {
    /// The first loaded first.
    pub loaded: Vec<Loaded>,
    pub built: &'static [Built],
    /// The folders that the system loader searches before its cache, in its order.
    pub loader_path: Vec<PathBuf>,
    pub current_dir: Option<PathBuf>,
    /// The program or plugin that holds this crate.
    pub own_file: Option<PathBuf>,
    /// What the program was started as.
    pub program: Option<PathBuf>,
    /// Whether it has rights that its user lacks, so that no variable is read.
    pub is_privileged: bool,
}

/// A library that is already in the process.
pub struct Loaded {
    pub library: &'static Entry,
    /// As the system loader names it, which may be by a relative path.
    pub file: PathBuf,
    pub soname: String,
    /// Whether the object that holds this crate is linked to it.
    pub is_linked: bool,
}

impl Loaded {
    pub fn release(&self) -> Release {
        // Windows knows a DLL by its file's name, which may be another release's.
        let in_dll = || binary::shared_library(&self.file, Os::Windows).ok()??.soname;
        let soname: Option<String> = cfg!(windows).then(in_dll).flatten();
        Release::of(
            self.library,
            &self.file,
            Some(soname.as_ref().unwrap_or(&self.soname)),
            Target::HOST,
        )
    }
}

/// What the build chose for one of its libraries.
pub struct Built {
    pub library: &'static Entry,
    pub soname: &'static str,
    /// Only if an `auto` build left it to be opened on first use.
    pub file: Option<&'static str>,
    pub release: Release,
}

impl<'a> Environment<'a> {
    pub fn of_host(variable: &'a dyn Fn(&str) -> Option<OsString>, process: Process) -> Self {
        Environment { variable, target: Target::HOST, is_native: true, is_for_host: true, process }
    }

    /// A variable's value. Empty means unset.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        (self.variable)(name).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The entries of a variable that lists folders.
    pub fn list(&self, name: &str) -> Vec<PathBuf> {
        self.path(name).map_or(Vec::new(), |list| env::split_paths(&list).collect())
    }

    /// The file that a shell would start for `command`, unless that is in a relative folder.
    pub fn on_path(&self, command: &str) -> Option<PathBuf> {
        let is_bare: bool = self.target.os == Os::Windows && !command.ends_with(".exe");
        let name: String = format!("{command}{}", if is_bare { ".exe" } else { "" });
        let mut files = self.list("PATH").into_iter().map(|dir| dir.join(&name));
        files.find(|file| file.is_absolute() && file.is_file())
    }

    /// What stands for `/`, if the target's system folders are on this machine.
    pub fn sysroot(&self) -> Option<PathBuf> {
        match self.path("GPU_COMPUTE_SYS_SYSROOT") {
            _ if self.target.os == Os::Windows => None,
            Some(root) if root.is_absolute() => Some(root),
            _ if self.is_native => Some("/".into()),
            _ => None,
        }
    }
}
