//! Which module defines an item.

use std::collections::BTreeSet;

use locate::catalog::{DRIVER, Entry, LIBRARIES};

use super::model::{Api, Family};

/// The private module for driver types that other libraries also use, such as `CUstream_st`.
pub const SHARED: &str = "shared";

/// Returns the family's modules in `src/generated/`.
pub fn of(family: Family) -> Vec<&'static str> {
    let modules = family.libraries().flat_map(|library| library.modules);
    modules.map(|module| module.name).chain((family == Family::Cuda).then_some(SHARED)).collect()
}

/// Returns the library that a module belongs to, or `None` for [`SHARED`].
pub fn library_of(module: &str) -> Option<&'static Entry> {
    LIBRARIES.iter().copied().find(|library| library.modules.iter().any(|each| each.name == module))
}

/// Assigns the items of one [`Api`] to modules.
pub struct Placement<'a> {
    api: &'a Api,
    shared: BTreeSet<&'a str>,
}

impl<'a> Placement<'a> {
    pub fn of(api: &'a Api) -> Placement<'a> {
        let is_drivers = |name: &&str| api.owner(name).0.stem == DRIVER.stem;
        let others = api.items.keys().map(String::as_str).filter(|name| !is_drivers(name));
        let shared = api.reached_from(others.collect()).into_iter().filter(is_drivers).collect();
        Placement { api, shared }
    }

    pub fn module(&self, name: &str) -> &'static str {
        if self.shared.contains(name) { SHARED } else { self.api.owner(name).1.name }
    }
}
