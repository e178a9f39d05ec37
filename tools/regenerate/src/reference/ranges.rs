//! Describes a set of releases in words.

use crate::unite::parsed_releases::ParsedRelease;

/// Returns text such as "13.0.2 and later" or "11.8 to 12.9". `has` has an entry for each release.
pub fn ranges(parsed_releases: &[ParsedRelease], has: &[bool]) -> String {
    let indices: Vec<usize> = (0..has.len()).collect();
    let runs = indices.chunk_by(|a, b| has[*a] == has[*b]).filter(|run| has[run[0]]);
    let ranges = runs.map(|run| {
        let (first, last) = (run[0], run[run.len() - 1]);
        let (from, to) = (
            label(parsed_releases, first, first.checked_sub(1)),
            label(parsed_releases, last, Some(last + 1)),
        );
        match () {
            _ if last + 1 == has.len() => format!("{from} and later"),
            _ if from == to || first == last => from.max(to).to_owned(),
            _ => format!("{from} to {to}"),
        }
    });
    ranges.collect::<Vec<String>>().join(", ")
}

/// Returns a release's name, with the patch number only if needed to tell it from `neighbour`.
fn label(parsed_releases: &[ParsedRelease], index: usize, neighbour: Option<usize>) -> &str {
    let minor = |index: usize| Some(parsed_releases.get(index)?.name.rsplit_once('.')?.0);
    match minor(index) {
        Some(own) if neighbour.and_then(minor) != Some(own) => own,
        _ => &parsed_releases[index].name,
    }
}
