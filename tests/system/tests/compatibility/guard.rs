//! Checks a crate against a listing of the released API.

use std::path::Path;

use crate::dependent::Dependent;
use crate::diagnostics::errors_by_line;
use crate::listing::Listing;
use crate::record;

const ROOT: &str = "#![allow(warnings)]\ninclude!(\"promises.rs\");\ninclude!(\"listing.rs\");\n";

pub fn broken_features(listing: &Listing, crate_dir: &Path) -> Vec<String> {
    let (current, mut broken) = (record::features(crate_dir), Vec::new());
    for (feature, promised) in &listing.features {
        match current.get(feature) {
            None => broken.push(format!("the feature {feature} is gone")),
            Some(implied) => broken.extend(
                promised
                    .difference(implied)
                    .map(|it| format!("the feature {feature} must turn on {it}")),
            ),
        }
    }
    broken
}

/// Returns each line of the listing that does not compile in this build, with rustc's error.
pub fn broken_items(listing: &Listing, dependent: &Dependent) -> Vec<String> {
    let mut lines = listing.lines_for(dependent.features);
    assert!(!lines.is_empty(), "the listing has nothing for the features {:?}", dependent.features);
    let mut broken = Vec::new();
    // Repeat, because an error can hide the errors of a later compiler pass.
    loop {
        let files = [
            ("src/lib.rs", ROOT),
            ("src/promises.rs", include_str!("promises.in")),
            ("src/listing.rs", &lines.join("\n")),
        ];
        let mut check = dependent.cargo("api-guard", &files, "check --message-format=json");
        let errors = errors_by_line(&mut check, "src/listing.rs").unwrap();
        if errors.is_empty() {
            return broken;
        }
        for (index, error) in errors {
            broken.push(format!("{}\n    {error}", std::mem::take(&mut lines[index])));
        }
    }
}
