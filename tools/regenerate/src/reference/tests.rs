//! Checks the API reference and the manual against the rest of the repository.

use std::fs;

use testkit::process::{files_under, root};

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[test]
fn rustdoc_shows_every_page() {
    let manual = fs::read_to_string(root().join("src/manual.rs")).unwrap();
    let shown: Vec<&str> = words(manual.split("\npages!").nth(1).unwrap()).collect();
    for page in files_under(&root().join("docs")).unwrap() {
        let name = page.file_stem().unwrap().to_str().unwrap();
        assert!(shown.contains(&name), "add {name} to src/manual.rs");
    }
}

/// Returns a heading's anchor, as rustdoc and common repository viewers generate it.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().trim().replace(' ', "-").to_lowercase()
}

#[test]
fn links_between_pages_lead_somewhere() {
    let mut broken = Vec::new();
    for page in
        files_under(&root().join("docs")).unwrap().into_iter().chain([root().join("README.md")])
    {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == fragment)
            };
            let is_there = match fragment {
                "" => file.exists(),
                _ => fs::read_to_string(file).is_ok_and(has_heading),
            };
            if !is_there {
                broken.push(format!("{target} in {}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_newer_field_says_from_which_release_it_is_written() {
    let text = fs::read_to_string(root().join("src/generated/cudart.rs")).unwrap();
    let doc_of = |field: &str| text.split_once(field).unwrap().0.lines().nth_back(1).unwrap();
    assert!(doc_of("pub clusterDimMustBeSet:").contains("12.0 and later. Otherwise it is asked"));
    assert!(
        text.contains("/// `localityDomainOrdinal` is read or written by CUDA 13.4 and later.")
    );
    assert!(
        !doc_of("pub numRegs:").contains("///") && !doc_of("pub seamlessCubemap:").contains("///")
    );
}

#[test]
fn a_constant_says_that_a_release_gives_it_another_value() {
    let text = fs::read_to_string(root().join("src/generated/driver.rs")).unwrap();
    let doc_of = |name: &str| text.split_once(name).unwrap().0.lines().nth_back(1).unwrap();
    assert!(doc_of(" CU_COREDUMP_LIGHTWEIGHT_FLAGS =").contains("; 47 in CUDA 12.6 to 13.4."));
    assert!(doc_of(" CU_DEVICE_ATTRIBUTE_MAX =").contains("Its value differs between releases."));
    assert!(!doc_of(" CU_COREDUMP_SKIP_ABORT =").contains("It"));
}
