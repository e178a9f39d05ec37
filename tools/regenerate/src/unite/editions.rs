//! What each pinned release declares and exports.

use std::collections::BTreeSet;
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
pub struct Edition {
    /// Such as `12.9.1` for CUDA, and a date for OpenCL.
    pub name: String,
    /// Without the functions that it declares but does not export.
    pub api: Api,
    pub exports: BTreeSet<String>,
    /// The functions that its headers mark as deprecated.
    pub deprecated: BTreeSet<String>,
}

impl Edition {
    /// `real` has the exports of some libraries, by their stems. The runtime keeps symbols that its
    /// headers no longer declare. The others are taken to export what they declare, which the ABI
    /// check verifies.
    pub fn read(
        name: &str,
        family: Family,
        headers: &Headers,
        real: Vec<(&str, BTreeSet<String>)>,
    ) -> Result<Edition> {
        let libraries = Vec::from_iter(family.libraries());
        let (mut api, unsupported) =
            headers::read(headers, family, &libraries).map_err(Error::msg)?;
        ensure!(
            unsupported.is_empty(),
            "release {name} has items with no Rust form: {unsupported:?}. Add a rule in crates/headers/."
        );
        let functions = api.items.iter().filter(|(_, shape)| matches!(shape, Shape::Function(_)));
        let is_taken = |name: &&String| real.iter().all(|it| it.0 != family.owner(name).0.stem);
        let declared = functions.map(|(name, _)| name).filter(is_taken);
        let declared = declared.map(|name| api.exported_as.get(name).unwrap_or(name));
        let exports: BTreeSet<String> =
            declared.chain(real.iter().flat_map(|it| &it.1)).cloned().collect();
        api.items.retain(|name, shape| match shape {
            Shape::Function(_) => exports.contains(api.exported_as.get(name).unwrap_or(name)),
            Shape::Rename(target) => exports.contains(target),
            _ => true,
        });
        let deprecated: BTreeSet<String> = deprecations::find(headers, &api);
        Ok(Edition { name: name.to_owned(), api, exports, deprecated })
    }

    /// The export that stands for the function `name`.
    pub fn symbol_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.api.exported_as.get(name).map_or(name, String::as_str)
    }

    pub fn major(&self) -> u32 {
        self.name.split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default()
    }
}

/// Oldest first.
pub fn all(family: Family) -> Result<Vec<Edition>> {
    in_parallel(&Pin::all(family), |&pin| {
        let fetched = downloads::fetch_unpinned(pin)?;
        let mut dirs: Vec<PathBuf> = vec![fetched.join("include")];
        if let Family::AddOn(_) = family {
            dirs.push(downloads::fetch_unpinned(Pin::newest(Family::Cuda))?.join("include"));
        }
        let scratch = work_dir("regenerate")?.join(pin.title());
        let headers =
            Headers { wrapper: WRAPPER, include_dirs: &dirs, scratch: &scratch, is_pinned: true };
        Edition::read(&pin.name(), family, &headers, downloads::small_libraries(pin, &fetched)?)
    })
}
