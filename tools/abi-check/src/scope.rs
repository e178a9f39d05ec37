//! What one run of the check covers.

use locate::catalog::{Entry, Family};

use crate::rust::Item;
use testkit::project::all_libraries;
use testkit::releases::Pin;

#[derive(Clone, Copy)]
pub struct Scope {
    /// `None` for all libraries.
    pub alone: Option<&'static Entry>,
    /// Whether it starts from the releases that tests run on, and not from all.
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

    /// False for the runtime's items, if only an add-on is checked.
    pub(crate) fn covers(self, item: &Item) -> bool {
        self.families().contains(&item.family())
    }
}
