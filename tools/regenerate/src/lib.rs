//! Writes `src/generated/`: the union of all pinned releases.

mod files;
mod libraries;
mod reference;
#[cfg(test)]
mod tests;
pub mod unite;

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use locate::catalog::Family;

use crate::files::File;
use crate::reference::complete::check_complete;
use crate::reference::document::Reference;
use crate::reference::summaries;
use crate::unite::{adapters, differences, parsed_releases, unite};
use testkit::process::root;
use testkit::project::write_if_changed;
use testkit::releases::Pin;
use testkit::setup::{headers, system};

/// Regenerates the files of `families`. With `check`, writes nothing and fails if any would change.
pub fn regenerate(families: &[Family], check: bool) -> Result<()> {
    libraries::check_declared()?;
    system::install(&system::BASE)?;
    let mut sources = vec![files::module_list(), libraries::table()];
    for &family in families {
        let parsed_releases = parsed_releases::all(family)?;
        if let Some((file, text)) = digests(family)? {
            write(&file, &text, check)?;
        }
        let union = unite(parsed_releases, &adapters::of(family))?;
        differences::ensure_decided(&union, differences::DECISIONS)?;
        check_complete(&union.bound)?;
        let reference = Reference::of(&union)?;
        sources.extend(files::of(&union, &|name, member| reference.lines(name, member)));
        sources.extend(files::routes(&union).into_iter().chain(summaries::indexes(&union.bound)));
        sources.extend(files::runtime_symbols(&union));
        eprintln!("{} releases of {}", union.parsed_releases.len(), reference.count_links());
    }
    sources.iter().try_for_each(|(name, text)| write(&format!("src/generated/{name}"), text, check))
}

/// Returns the file with the digest of what was read from each wheel. Fetching has already verified
/// the digests that were pinned before.
fn digests(family: Family) -> Result<Option<File>> {
    let mut lines = BTreeSet::new();
    for pin in Pin::all(family) {
        lines.extend(
            headers::digests(&headers::fetch_unpinned(pin)?).lines().map(|it| format!("{it}\n")),
        );
    }
    Ok((!lines.is_empty()).then(|| (headers::digests_file(family), String::from_iter(lines))))
}

fn write(file: &str, text: &str, check: bool) -> Result<()> {
    if !fs::read_to_string(root().join(file)).is_ok_and(|old| old == text) {
        ensure!(!check, "{file} is out of date; run `cargo xtask regenerate`");
        write_if_changed(&root().join(file), text)?;
        eprintln!("Wrote {file}");
    }
    Ok(())
}
