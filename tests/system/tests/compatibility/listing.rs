//! The listing of a release's public API, and the subset of it that applies to a set of features.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use headers::parse::defines::identifiers;
use locate::catalog::LIBRARIES;

use crate::record;

/// The names outside the libraries' modules that need a feature, each with that feature. A name
/// that is missing here fails the builds without its feature.
const GATED: [(&str, &str); 6] = [
    ("std", "std"),
    ("Library", "std"),
    ("LoadError", "std"),
    ("LoadErrorKind", "std"),
    ("Version", "std"),
    ("UnknownEnumValue", "cudart"),
];

pub struct Listing {
    /// Each feature, with all the features that it enables.
    pub features: BTreeMap<String, BTreeSet<String>>,
    lines: BTreeSet<String>,
}

impl Listing {
    pub fn of(crate_dir: &Path) -> Listing {
        let features = record::features(crate_dir);
        let all = LIBRARIES.iter().map(|it| it.feature).chain(["std"]);
        let all = Vec::from_iter(all.filter(|it| features.contains_key(*it)));
        Listing { lines: record::items(crate_dir, &all.join(" ")).into_iter().collect(), features }
    }

    /// Returns the lines that apply to `features`, omitting those that need any other feature.
    pub fn lines_for(&self, features: &str) -> Vec<&str> {
        let is_on = |feature: &str| {
            features
                .split_whitespace()
                .any(|it| it == feature || self.features[it].contains(feature))
        };
        let modules = LIBRARIES
            .iter()
            .flat_map(|it| it.modules.iter().map(|module| (module.name, it.feature)));
        let absent = modules.chain(GATED).filter(|(_, feature)| !is_on(feature));
        let absent: BTreeSet<&str> = absent.map(|(name, _)| name).collect();
        let holds =
            |line: &&str| absent.is_empty() || !identifiers(line).any(|word| absent.contains(word));
        self.lines.iter().map(String::as_str).filter(holds).collect()
    }
}
