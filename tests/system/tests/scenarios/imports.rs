//! Checks that the modules of the search have no import cycle.

use std::collections::BTreeMap;
use std::fs;

use testkit::process::{files_under, root};

const LAYERS: [&str; 6] = ["routes", "catalog", "files", "locations", "choice", "search"];

/// Returns the names that follow `start` in the code, including those listed in braces.
fn names_after<'a>(code: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    let is_no_name = |letter: char| !letter.is_alphanumeric() && letter != '_';
    code.split(start).skip(1).flat_map(move |rest| {
        let listed = rest.strip_prefix('{').and_then(|it| it.split('}').next());
        listed.unwrap_or(rest.split(is_no_name).next().unwrap()).split(", ")
    })
}

#[test]
fn the_search_has_no_import_cycle() {
    let (source, mut siblings) = (root().join("crates/locate/src"), BTreeMap::new());
    for file in files_under(&source).unwrap() {
        let (path, text) =
            (file.strip_prefix(&source).unwrap(), fs::read_to_string(&file).unwrap());
        let code =
            text.split("#[cfg(test)]").next().unwrap().split("#[cfg(all(test").next().unwrap();
        let layer = |name: &str| LAYERS.iter().position(|it| *it == name);
        let own = layer(path.with_extension("").iter().next().unwrap().to_str().unwrap());
        assert!(names_after(code, "crate::").all(|it| layer(it) <= own), "{path:?}");
        if !path.ends_with("tests.rs") {
            let used =
                names_after(code, "super::").map(|it| file.with_file_name(format!("{it}.rs")));
            siblings.insert(file.clone(), used.collect::<Vec<_>>());
        }
    }
    // A name that matches no file is an item of the parent module, which also counts as a cycle.
    while let Some((done, _)) = siblings.iter().find(|(_, used)| used.is_empty()) {
        let done = done.clone();
        siblings.remove(&done);
        siblings.values_mut().for_each(|used| used.retain(|it| *it != done));
    }
    assert_eq!(siblings, BTreeMap::new());
}
