//! Parses headers into an [`Api`]. bindgen parses the C, and `translate` reads bindgen's output.

mod clang;
pub mod defines;
mod records;
mod syntax;
mod translate;

use std::collections::BTreeMap;

use super::model::{Api, Family, Value};
use super::types::Type;
pub use clang::{Headers, Request};

pub struct Parsed {
    pub api: Api,
    /// The values that clang computed for [`Request::values`] and [`Request::elements`].
    pub values: BTreeMap<String, (Type, Value)>,
    /// The expansions of the macros in [`Request::expansions`] that are defined.
    pub expansions: BTreeMap<String, String>,
    /// Declarations that the generator cannot express in Rust, such as variadic functions.
    pub unsupported: Vec<String>,
}

/// Parses the headers, and keeps the requested libraries' items and everything they depend on.
pub fn parse(headers: &Headers, family: Family, request: &Request) -> Result<Parsed, String> {
    let mut parsed: Parsed = translate::translate(&headers.run_bindgen(request)?, family);
    // bindgen's allowlist would do the same, but its regular expressions are slow unoptimised.
    let is_wanted = |name: &str| {
        let owner_by_prefix = family.owner_by_prefix(name).map(|(library, _)| library.stem);
        request.libraries.iter().any(|library| Some(library.stem) == owner_by_prefix)
    };
    let wanted = parsed.api.items.keys().map(String::as_str).filter(|name| is_wanted(name));
    let reached = parsed.api.reached_from(wanted.collect());
    let unused = parsed.api.items.keys().filter(|name| !reached.contains(name.as_str()));
    for name in unused.cloned().collect::<Vec<String>>() {
        parsed.api.items.remove(&name);
    }
    parsed.unsupported.retain(|name| is_wanted(name));
    Ok(parsed)
}
