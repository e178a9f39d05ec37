//! What one run of the check covers.

use locate::catalog::{Entry, Family};

use crate::rust::Item;
use testkit::project::all_libraries;
use testkit::releases::Pin;

#[derive(Clone, Copy)]
pub struct Scope {
    /// The one library to check, or `None` for all libraries.
    pub alone: Option<&'static Entry>,
    /// Whether to start from only the releases that tests run on, instead of all pinned releases.
    pub is_quick: bool,
}

impl Scope {
    pub(crate) fn families(self) -> Vec<Family> {
        self.alone.map_or(Family::all().collect(), |library| vec![Family::of(library)])
    }

    pub(crate) fn pins(self, family: Family) -> Vec<Pin> {
        if self.is_quick { Pin::tested(family) } else { Pin::all(family) }
    }

    pub(crate) fn features(self) -> String {
        self.alone.map_or(all_libraries(), |library| library.feature.into())
    }

    /// Whether `item` is checked. The CUDA runtime's items are not if only an add-on is checked.
    pub(crate) fn covers(self, item: &Item) -> bool {
        self.families().contains(&item.family())
    }
}
