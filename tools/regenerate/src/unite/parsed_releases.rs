//! What each pinned release declares and exports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Error, Result, ensure};

use super::deprecations;
use headers::model::{Api, Family, Shape};
use headers::parse::Headers;
use testkit::process::{in_parallel, work_dir};
use testkit::releases::Pin;
use testkit::setup::headers as downloads;

pub const WRAPPER: &str = include_str!("../../../../wrapper.h");

/// One release of a family's headers.
pub struct ParsedRelease {
    /// Such as `12.9.1` for CUDA, and a date for OpenCL.
    pub name: String,
    /// The declarations, except for functions that the release does not export.
    pub api: Api,
    pub exports: BTreeSet<String>,
    /// The functions that it declares but does not export.
    pub unexported: BTreeMap<String, Shape>,
    /// The functions that its headers mark as deprecated.
    pub deprecated: BTreeSet<String>,
}

impl ParsedRelease {
    /// Parses a release's headers. `real` has the actual exports of some libraries, by stem, which
    /// matters because the CUDA runtime keeps symbols that its headers no longer declare. The other
    /// libraries are assumed to export what they declare.
    pub fn read(
        name: &str,
        family: Family,
        headers: &Headers,
        real: Vec<(&str, BTreeSet<String>)>,
    ) -> Result<ParsedRelease> {
        let libraries = Vec::from_iter(family.libraries());
        let (api, unsupported) = headers::read(headers, family, &libraries).map_err(with_fix)?;
        ensure!(
            unsupported.is_empty(),
            "release {name} has items with no Rust form: {unsupported:?}. Teach crates/headers/src/parse/ to read them."
        );
        let functions = api.items.iter().filter(|(_, shape)| matches!(shape, Shape::Function(_)));
        let is_assumed_exported =
            |name: &&String| real.iter().all(|it| it.0 != family.owner(name).0.stem);
        let declared = functions.map(|(name, _)| name).filter(is_assumed_exported);
        let declared = declared.map(|name| api.exported_as.get(name).unwrap_or(name));
        let exports: BTreeSet<String> =
            declared.chain(real.iter().flat_map(|it| &it.1)).cloned().collect();
        let deprecated: BTreeSet<String> = deprecations::find(headers, &api);
        let (name, unexported) = (name.to_owned(), BTreeMap::new());
        let mut parsed = ParsedRelease { name, api, exports, unexported, deprecated };
        parsed.set_unexported_aside();
        Ok(parsed)
    }

    fn set_unexported_aside(&mut self) {
        let is_unexported = |(name, shape): &(&String, &Shape)| match shape {
            Shape::Function(_) => !self.exports.contains(self.symbol_of(name)),
            Shape::Rename(target) => !self.exports.contains(target),
            _ => false,
        };
        let names = self.api.items.iter().filter(is_unexported).map(|(name, _)| name.clone());
        for name in Vec::from_iter(names) {
            self.unexported.extend(self.api.items.remove_entry(&name));
        }
    }

    /// Returns the exported symbol that implements the function `name`.
    pub fn symbol_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.api.exported_as.get(name).map_or(name, String::as_str)
    }

    pub fn major(&self) -> u32 {
        self.name.split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default()
    }
}

/// Fetches and parses all pinned releases of the family, oldest first.
pub fn all(family: Family) -> Result<Vec<ParsedRelease>> {
    let (pins, tested) = (Pin::all(family), Pin::tested(family));
    let mut parsed_releases: Vec<ParsedRelease> = in_parallel(&pins, |&pin| {
        let fetched = downloads::fetch_unpinned(pin)?;
        let mut dirs: Vec<PathBuf> = vec![fetched.join("include")];
        if let Family::AddOn(_) = family {
            dirs.push(downloads::fetch_unpinned(Pin::newest(Family::Cuda))?.join("include"));
        }
        let scratch = work_dir("regenerate")?.join(pin.title());
        let headers =
            Headers { wrapper: WRAPPER, include_dirs: &dirs, scratch: &scratch, is_pinned: true };
        let real = match family != Family::OpenCl && tested.contains(&pin) {
            true => downloads::all_libraries(pin, &fetched)?,
            false => downloads::small_libraries(pin, &fetched)?,
        };
        ParsedRelease::read(&pin.name(), family, &headers, real)
    })?;
    let is_tested: Vec<bool> = pins.iter().map(|pin| tested.contains(pin)).collect();
    drop_never_exported(&mut parsed_releases, &is_tested);
    Ok(parsed_releases)
}

/// Drops each function that a tested release declares but no tested release exports. Only tested
/// releases are downloaded in full, so the others are assumed not to export it either. The ABI
/// check verifies that assumption.
pub fn drop_never_exported(parsed_releases: &mut [ParsedRelease], is_tested: &[bool]) {
    let tested = || parsed_releases.iter().zip(is_tested).filter(|it| *it.1).map(|it| it.0);
    let unexported = tested().flat_map(|it| it.unexported.keys());
    let never: Vec<String> = unexported
        .filter(|name| tested().all(|it| it.api.shape(name).is_none()))
        .cloned()
        .collect();
    for parsed in parsed_releases {
        parsed.exports.retain(|symbol| !never.contains(symbol));
        parsed.set_unexported_aside();
    }
}

fn with_fix(error: String) -> Error {
    let fix = "If that header is the C library's, add its name to `REPLACED` in \
        crates/headers/src/parse/clang.rs, and what is used of it to replacements.h.";
    Error::msg(if error.contains("file not found") { format!("{error}\n{fix}") } else { error })
}
