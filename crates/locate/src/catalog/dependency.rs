//! Describes the other files that a library depends on.

pub struct Dependency {
    /// The file stem of a catalog library, a sub-library or a static archive.
    pub stem: &'static str,
    pub reach: Reach,
    pub versions: Versions,
    /// Whether the library fails, or ends the process, without the dependency.
    pub is_required: bool,
    /// The first version of the library that has this dependency.
    pub since: [u32; 3],
    /// If not empty, the dependency is needed only when one of these sub-libraries is used.
    pub needed_by: &'static [&'static str],
}

/// How a library uses a dependency.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The library is linked to the dependency. Some releases are not, so the file is checked.
    Linked,
    /// The library opens the dependency by name when a call needs it.
    OpenedByName,
    /// Like `OpenedByName`, but the file name includes the minor version.
    OpenedWithMinor,
    /// The library is a shim, and this sub-library has some of its functions.
    BehindShim,
    /// Only the library's static archive needs it.
    LinkedByArchive,
    /// The library never opens the dependency, but programs pass the library's output to it.
    ReadsItsOutput,
}

/// Which copies of a dependency are compatible with the library that needs it.
#[derive(Clone, Copy, PartialEq)]
pub enum Versions {
    /// Only the copy in the library's own install. Such a dependency is called a sub-library.
    SameInstall,
    SameCudaMajor,
    /// A copy for the same CUDA major version that exports every function that the library imports
    /// from it. The same minor version and all later ones qualify.
    HasImportedFunctions,
    /// A copy from the same install, or a copy that is known to have the same CUDA major version
    /// and the same or a later minor version.
    AtLeastSameMinor,
}

impl Dependency {
    pub const fn required(stem: &'static str, reach: Reach, versions: Versions) -> Dependency {
        Dependency { stem, reach, versions, is_required: true, since: [0; 3], needed_by: &[] }
    }

    pub const fn optional(stem: &'static str, reach: Reach, versions: Versions) -> Dependency {
        Dependency { is_required: false, ..Dependency::required(stem, reach, versions) }
    }

    pub const fn archive(stem: &'static str) -> Dependency {
        Dependency::required(stem, Reach::LinkedByArchive, Versions::SameCudaMajor)
    }

    pub const fn since(self, since: [u32; 3]) -> Dependency {
        Dependency { since, ..self }
    }

    pub const fn needed_by(self, needed_by: &'static [&'static str]) -> Dependency {
        Dependency { needed_by, ..self }
    }

    pub fn is_sub_library(&self) -> bool {
        self.versions == Versions::SameInstall
    }
}
