//! A set of releases in words.

use crate::unite::editions::Edition;

/// Such as "13.0.2 and later", or "11.8 to 12.9". `has` has an entry for each edition.
pub fn ranges(editions: &[Edition], has: &[bool]) -> String {
    let indices: Vec<usize> = (0..has.len()).collect();
    let runs = indices.chunk_by(|a, b| has[*a] == has[*b]).filter(|run| has[run[0]]);
    let ranges = runs.map(|run| {
        let (first, last) = (run[0], run[run.len() - 1]);
        let (from, to) =
            (label(editions, first, first.checked_sub(1)), label(editions, last, Some(last + 1)));
        match () {
            _ if last + 1 == has.len() => format!("{from} and later"),
            _ if from == to || first == last => from.max(to).to_owned(),
            _ => format!("{from} to {to}"),
        }
    });
    ranges.collect::<Vec<String>>().join(", ")
}

/// An edition's name, with its patch number only if that tells it from `neighbour`.
fn label(editions: &[Edition], index: usize, neighbour: Option<usize>) -> &str {
    let minor = |index: usize| Some(editions.get(index)?.name.rsplit_once('.')?.0);
    match minor(index) {
        Some(own) if neighbour.and_then(minor) != Some(own) => own,
        _ => &editions[index].name,
    }
}
