//! Queries on the catalog's dependency lists.

use super::dependency::{Dependency, Reach, Versions};
use super::entry::{Entry, Version};
use super::libraries::LIBRARIES;

impl Dependency {
    /// Returns the catalog library to search for, or `None` for a sub-library or a plain archive.
    pub fn library(&self) -> Option<&'static Entry> {
        LIBRARIES.iter().copied().find(|it| it.stem == self.stem && !self.is_sub_library())
    }

    /// Whether this version of the library has the dependency. True if the version is unknown.
    pub fn applies_to(&self, version: Option<Version>) -> bool {
        version.is_none_or(|version| version >= self.since)
    }
}

impl Entry {
    pub fn sub_libraries(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        self.dependencies.iter().filter(|it| it.is_sub_library())
    }

    /// Returns the other archives that `static` mode links for this library.
    pub fn archives(&self) -> impl Iterator<Item = &'static Dependency> + use<> {
        self.dependencies.iter().filter(|it| it.reach == Reach::LinkedByArchive)
    }

    /// Whether this library is a sub-library of another, as cuBLASLt is of cuBLAS.
    pub fn is_sub_library(&self) -> bool {
        LIBRARIES.iter().flat_map(|it| it.sub_libraries()).any(|it| it.stem == self.stem)
    }

    /// Whether the library is a shim that forwards calls to sub-libraries. A shim accepts them from
    /// any install, and may end the process if one is missing. So in every link mode it is opened
    /// at run time, after its sub-libraries have been checked.
    pub fn is_a_shim(&self) -> bool {
        self.dependencies.iter().any(|it| it.reach == Reach::BehindShim)
    }

    /// Whether this library depends on `library` or on one of its sub-libraries.
    pub fn depends_on(&self, library: &Entry) -> bool {
        let is_of_library =
            |stem: &str| stem == library.stem || library.sub_libraries().any(|it| it.stem == stem);
        self.dependencies.iter().any(|it| is_of_library(it.stem))
    }

    /// Whether this library is at either end of a dependency that compares minor versions.
    pub fn minor_version_matters(&self) -> bool {
        LIBRARIES.iter().any(|user| {
            let compared = user.dependencies.iter();
            let mut compared = compared.filter(|it| it.versions == Versions::AtLeastSameMinor);
            compared.any(|it| *user == self || it.stem == self.stem)
        })
    }
}
