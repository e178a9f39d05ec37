//! Finds the library that a name belongs to.

use super::entry::{Entry, Module};
use super::libraries::LIBRARIES;

/// Returns the library and module with the longest prefix of `name`, and the rest of the name.
pub fn owner(name: &str) -> Option<(&'static Entry, &'static Module, &str)> {
    let name = without_release(name);
    let mut best: Option<(&Entry, &Module, &str)> = None;
    for library in LIBRARIES {
        for module in library.modules {
            for rest in module.prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix)) {
                if best.is_none_or(|(.., longer)| rest.len() < longer.len()) {
                    best = Some((library, module, rest));
                }
            }
        }
    }
    best
}

/// Strips the release from a versioned export: `__nvJitLinkCreate_12_0` becomes `nvJitLinkCreate`,
/// the header's inline function that calls it. Returns any other name unchanged.
pub fn without_release(symbol: &str) -> &str {
    let stem = symbol.trim_end_matches(|it: char| it == '_' || it.is_ascii_digit());
    let has_release = symbol[stem.len()..].matches('_').count() == 2 && !symbol.ends_with('_');
    stem.strip_prefix("__").filter(|_| has_release).unwrap_or(symbol)
}

/// Whether `name` looks like a function of one of the libraries. `close`, for example, does not.
pub fn is_function(name: &str) -> bool {
    owner(name).is_some_and(|(.., rest)| rest.starts_with(|it: char| it.is_ascii_uppercase()))
}

/// Whether the macro states the headers' version, as `CUBLAS_VER_BUILD` and `CUBLAS_VERSION` do.
pub fn is_version_macro(name: &str) -> bool {
    const ENDS: [&str; 5] = ["_MAJOR", "_MINOR", "_PATCH", "_VERSION", "OR_NUMBER"];
    let is_one =
        |rest: &str| rest.starts_with("_VER") || ENDS.iter().any(|end| rest.ends_with(end));
    LIBRARIES.iter().any(|Entry { prefix, files, .. }| {
        files.version_macros.contains(&name) || name.strip_prefix(prefix).is_some_and(is_one)
    })
}
