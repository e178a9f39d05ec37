//! What a library needs besides its own file.

use super::entry::{Entry, Version};
use super::libraries::LIBRARIES;

pub struct Dependency {
    /// That of a library of the catalog, a sub-library or a static archive.
    pub stem: &'static str,
    pub reach: Reach,
    pub versions: Versions,
    /// Whether the library fails without it, or ends the process.
    pub is_required: bool,
    /// The first version of the library that has it.
    pub since: Version,
    /// If there are any, it is needed only when one of these sub-libraries is.
    pub needed_by: &'static [&'static str],
}

/// How a library comes by a dependency.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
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

    pub const fn since(self, since: Version) -> Dependency {
        Dependency { since, ..self }
    }

    pub const fn needed_by(self, needed_by: &'static [&'static str]) -> Dependency {
        Dependency { needed_by, ..self }
    }

    pub fn is_sub_library(&self) -> bool {
        self.versions == Versions::SameInstall
    }

    /// The library to search for, unless it comes with the one that needs it.
    pub fn library(&self) -> Option<&'static Entry> {
        LIBRARIES.iter().copied().find(|it| it.stem == self.stem && !self.is_sub_library())
    }
}

impl Entry {
    pub fn sub_libraries(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        self.dependencies.iter().filter(|it| it.is_sub_library())
    }

    /// The stems of the other archives that `static` mode links for it.
    pub fn archives(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.dependencies.iter().filter(|it| it.reach == Reach::LinkedByArchive).map(|it| it.stem)
    }

    /// Whether it is a sub-library of another library, as cuBLASLt is of cuBLAS.
    pub fn is_sub_library(&self) -> bool {
        LIBRARIES.iter().flat_map(|it| it.sub_libraries()).any(|it| it.stem == self.stem)
    }

    /// A shim takes its sub-libraries from any install, and may end the process if it lacks one. So
    /// it is opened at run time in every link mode, after those have been checked.
    pub fn is_a_shim(&self) -> bool {
        self.dependencies.iter().any(|it| it.reach == Reach::BehindShim)
    }

    /// Whether `library`, or one of its sub-libraries, is among this one's dependencies.
    pub fn depends_on(&self, library: &Entry) -> bool {
        let is_of_library =
            |stem: &str| stem == library.stem || library.sub_libraries().any(|it| it.stem == stem);
        self.dependencies.iter().any(|it| is_of_library(it.stem))
    }

    /// Whether it is at either end of a dependency that compares minor versions.
    pub fn minor_version_matters(&self) -> bool {
        LIBRARIES.iter().any(|user| {
            let compared = user.dependencies.iter();
            let mut compared = compared.filter(|it| it.versions == Versions::AtLeastSameMinor);
            compared.any(|it| *user == self || it.stem == self.stem)
        })
    }
}
