//! What a library needs besides its own file.

pub struct Dependency {
    /// That of a library of the catalog, a sub-library or a static archive.
    pub stem: &'static str,
    pub reach: Reach,
    pub versions: Versions,
    /// Whether the library fails without it, or ends the process.
    pub is_required: bool,
    /// The first version of the library that has it.
    pub since: [u32; 3],
    /// If there are any, it is needed only when one of these sub-libraries is.
    pub needed_by: &'static [&'static str],
}

/// How a library comes by a dependency.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// A release may not be linked to it. Its file says whether it is.
    Linked,
    /// When a call needs it.
    OpenedByName,
    /// The same, by a name that has the minor version.
    OpenedWithMinor,
    /// The library is a shim, and this sub-library has some of its functions.
    BehindShim,
    /// Only the library's static archive needs it.
    LinkedByArchive,
    /// The library never opens it, but programs pass it the library's output.
    ReadsItsOutput,
}

/// Which copies of a dependency will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Versions {
    /// That makes the dependency a sub-library.
    SameInstall,
    SameCudaMajor,
    /// One of the same CUDA major version that exports each function that the library imports from
    /// it. The same minor version and all later ones do.
    HasImportedFunctions,
    /// One of the same install, or one that is known to be of the same or a later minor version of
    /// the same CUDA major version.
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
