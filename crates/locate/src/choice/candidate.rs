//! A candidate is a file that could serve as a library. A defect lowers its rank.

use std::path::{Path, PathBuf};

use crate::catalog::{Dependency, Entry, Reach, Versions, owner};
use crate::files::{
    Disk, Failure, FileKind, Os, Release, are_installed_together, binary, name, names,
};
use crate::locations::Trust;

#[derive(Clone)]
pub struct Candidate {
    pub library: &'static Entry,
    pub file: PathBuf,
    /// The name that the dynamic loader knows it by.
    pub soname: String,
    /// The files of the sub-libraries that it has.
    pub sub_libraries: Vec<PathBuf>,
    /// Why some of its functions cannot be called.
    pub incomplete: Option<Failure>,
    pub release: Release,
    pub presence: Presence,
    /// The index of its search location.
    pub location: usize,
    pub trust: Trust,
    /// Whether it affects the choice of other libraries. A file that is considered only as a
    /// dependency does not, and neither does one that an earlier search chose.
    pub affects_other_choices: bool,
    /// The worst defect of its install. The ranking also checks whether the hardware can run it.
    pub defect: Option<Defect>,
    /// The files of the program's other libraries that cannot work with this copy.
    pub too_old_for: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// In the process, and the object that holds this crate is linked to it.
    Linked,
    /// Loaded by other code, or through `load_from`.
    Loaded,
    /// Loaded by an earlier search.
    Chosen,
    OnDisk,
}

/// A reason to prefer another file, from the mildest to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Defect {
    /// Its install has no usable copy of this many of the program's libraries.
    MissingLibraries(usize),
    /// An add-on that was built for another CUDA major version than the one in use.
    OtherCudaMajor,
    /// Older than the oldest supported release.
    TooOld,
    Incomplete,
    CannotRun,
    /// An ICD loader that came with a toolkit. It has no layers, and lacks newer functions.
    BundledWithToolkit,
    /// An ICD loader that would find no OpenCL driver.
    NoPlatform,
}

impl Candidate {
    /// Creates a candidate that has no search location yet.
    pub fn new(library: &'static Entry, file: &Path, soname: &str, release: Release) -> Candidate {
        Candidate {
            library,
            file: file.into(),
            soname: soname.into(),
            sub_libraries: Vec::new(),
            incomplete: None,
            release,
            presence: Presence::OnDisk,
            location: 0,
            trust: Trust::Named,
            affects_other_choices: true,
            defect: None,
            too_old_for: Vec::new(),
        }
    }

    /// Returns the files of the sub-libraries, and then the library's own.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sub_libraries.iter().chain([&self.file])
    }

    pub fn sub_library(&self, stem: &str) -> Option<&PathBuf> {
        self.sub_libraries.iter().find(|file| names::around(name(file), stem).is_some())
    }

    /// Returns the file whose runpath counts when the library opens a dependency by name. For a
    /// shim, that is its first sub-library.
    pub(crate) fn opener(&self) -> &Path {
        self.sub_libraries.first().filter(|_| self.library.is_a_shim()).unwrap_or(&self.file)
    }

    /// Returns the library's dependencies, except those that only later releases have.
    pub fn dependencies(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        let version = self.release.version;
        self.library.dependencies.iter().filter(move |it| it.applies_to(version))
    }

    /// Returns 0 for a complete install. The number is higher if a more important sub-library is missing.
    pub(crate) fn incompleteness(&self) -> usize {
        let from_first_missing = self
            .library
            .dependencies
            .iter()
            .skip_while(|it| it.since > [0; 3] || self.sub_library(it.stem).is_some());
        self.incomplete.as_ref().map_or(0, |_| from_first_missing.count())
    }

    /// Whether `user` can work with this copy of one of its dependencies.
    pub(crate) fn can_serve(&self, disk: &Disk, user: &Candidate, versions: Versions) -> bool {
        let minor = |it: &Candidate| it.release.version.map(|[_, minor, _]| minor);
        self.release.is_compatible_with(user.release.cuda_major)
            && match versions {
                Versions::SameInstall | Versions::SameCudaMajor => true,
                Versions::HasImportedFunctions => self.missing_import(disk, user).is_none(),
                Versions::AtLeastSameMinor => {
                    are_installed_together(&self.file, &user.file)
                        || minor(user).is_some() && minor(self) >= minor(user)
                }
            }
    }

    /// Returns a function of this library that `user` imports, and that this copy does not export.
    pub(crate) fn missing_import(&self, disk: &Disk, user: &Candidate) -> Option<String> {
        let imports = disk.ok(&user.file, binary::imports(&user.file))?;
        let exports = disk.ok(&self.file, binary::exports(&self.file))?;
        let is_own = |symbol: &String| owner(symbol).is_some_and(|(it, ..)| it == self.library);
        imports.into_iter().find(|symbol| is_own(symbol) && !exports.contains(symbol))
    }

    /// Returns the file names of a sub-library, in the order in which the library tries them.
    pub(crate) fn names_of(&self, needed: &Dependency, kind: FileKind, os: Os) -> Vec<String> {
        let Candidate { library, file, soname, release, .. } = self;
        if kind == FileKind::Static {
            return vec![names::archive(&format!("{}_static", needed.stem), os)];
        }
        if needed.reach == Reach::OpenedWithMinor {
            let minors = release.version.map_or(names::MINORS, |[_, minor, _]| minor..minor + 1);
            let major = release.cuda_major.unwrap_or_default();
            return minors.rev().map(|it| names::with_minor(needed.stem, major, it, os)).collect();
        }
        let like = |own: &str| names::of_sub_library(own, library, needed.stem);
        let mut names = self.longer_names_of(needed, os);
        names.extend([like(name(file)), like(soname)]);
        names.dedup();
        names
    }

    /// Returns the names that a shim tries before a sub-library's soname: one with the whole version,
    /// and one with the minor version.
    pub(crate) fn longer_names_of(&self, needed: &Dependency, os: Os) -> Vec<String> {
        let version = self.release.version.filter(|_| self.library.is_a_shim() && os == Os::Elf);
        let Some([major, minor, patch]) = version else { return Vec::new() };
        let short = names::with_minor(needed.stem, major, minor, os);
        vec![format!("{short}.{patch}"), short]
    }
}
