//! Groups the libraries that are released together.

use super::entry::{Entry, Module, Provider};
use super::libraries::{CUDART, LIBRARIES, OPENCL};
use super::owners::owner;

/// A group of libraries whose headers are released together, and so are read and checked together.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Cuda,
    AddOn(&'static Entry),
    OpenCl,
}

impl Family {
    pub fn of(library: &'static Entry) -> Family {
        match library.provider {
            Provider::Toolkit | Provider::Driver => Family::Cuda,
            Provider::AddOn(_) => Family::AddOn(library),
            Provider::OpenCl => Family::OpenCl,
        }
    }

    /// Returns all families. CUDA comes first, because the add-ons use its types.
    pub fn all() -> impl Iterator<Item = Family> {
        let add_ons = LIBRARIES.iter().filter(|it| it.add_on().is_some());
        [Family::Cuda, Family::OpenCl].into_iter().chain(add_ons.map(|it| Family::AddOn(it)))
    }

    pub fn title(self) -> &'static str {
        if self == Family::Cuda { "CUDA" } else { self.base().title }
    }

    pub fn libraries(self) -> impl Iterator<Item = &'static Entry> {
        LIBRARIES.iter().copied().filter(move |library| Family::of(library) == self)
    }

    /// Returns the library and module with the longest prefix of `name`, provided that the library
    /// is in this family. For an add-on, CUDA's libraries count too.
    pub fn owner_by_prefix(self, name: &str) -> Option<(&'static Entry, &'static Module)> {
        let (library, module, _) = owner(name)?;
        let family = Family::of(library);
        (family == self || family == Family::Cuda && self != Family::OpenCl)
            .then_some((library, module))
    }

    /// Like `owner_by_prefix`, but assigns a name without a known prefix, such as `dim3`, to the CUDA
    /// runtime or to OpenCL.
    pub fn owner(self, name: &str) -> (&'static Entry, &'static Module) {
        let base = if self == Family::OpenCl { &OPENCL } else { &CUDART };
        let owner_by_prefix = self
            .owner_by_prefix(name)
            .or_else(|| self.owner_by_prefix(name.trim_start_matches('_')));
        owner_by_prefix.unwrap_or((base, &base.modules[0]))
    }

    pub fn has_prefix_of(self, name: &str) -> bool {
        owner(name).is_some_and(|(library, ..)| Family::of(library) == self)
    }

    /// Returns the library whose version is the family's version.
    pub fn base(self) -> &'static Entry {
        match self {
            Family::Cuda => &CUDART,
            Family::AddOn(library) => library,
            Family::OpenCl => &OPENCL,
        }
    }
}
