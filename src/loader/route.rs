//! Which symbol a function's name reaches.

use std::format;

use super::Library;

pub(super) fn has(library: &Library, function: &str) -> bool {
    // A lookup also sees the library's dependencies, so `malloc` or `close` would be found.
    let is_api = ["cl", "cublas", "cuda", "curand"].iter().any(|prefix| {
        function.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    });
    let (stem, width) = function.strip_suffix("_64").map_or((function, ""), |stem| (stem, "_64"));
    let has_variant = |suffix: &&str| library.exports(&format!("{stem}{suffix}{width}"));
    let suffixes: &[&str] =
        if stem.starts_with("cublas") { &["", "_v2", "_internal"] } else { &[""] };
    is_api && suffixes.iter().any(has_variant)
}
