//! What the lists of dependencies say of a library.

use super::dependency::{Dependency, Reach, Versions};
use super::entry::{Entry, Version};
use super::libraries::LIBRARIES;

impl Dependency {
    /// The library to search for, unless it comes with the one that needs it.
    pub fn library(&self) -> Option<&'static Entry> {
        LIBRARIES.iter().copied().find(|it| it.stem == self.stem && !self.is_sub_library())
    }

    /// Whether this version of the library has it. An unknown version is taken to.
    pub fn applies_to(&self, version: Option<Version>) -> bool {
        version.is_none_or(|version| version >= self.since)
    }
}

impl Entry {
    pub fn sub_libraries(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        self.dependencies.iter().filter(|it| it.is_sub_library())
    }

    /// The other archives that `static` mode links for it.
    pub fn archives(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        self.dependencies.iter().filter(|it| it.reach == Reach::LinkedByArchive)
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
