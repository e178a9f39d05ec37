//! Follows a function's name to a library's symbol.

use core::ffi::c_void;
use core::ptr::NonNull;
use std::format;
use std::vec::Vec;

use super::Library;
use crate::routes::{route, symbols};

/// Where a call of the function goes.
pub(super) fn address(library: &Library, function: &str) -> Option<NonNull<c_void>> {
    let symbols: Vec<&str> = symbols(library.routes, function, library.cuda_major());
    symbols.iter().find_map(|symbol| library.function(symbol))
}

#[inline]
pub(super) fn has(library: &Library, function: &str) -> bool {
    // A lookup also sees the library's dependencies, so `malloc` or `close` would be found.
    let is_api = ["cl", "cu", "cublas", "cuda", "curand", "nvrtc"].iter().any(|prefix| {
        function.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    });
    if function.starts_with("cublas") {
        // `cublas_v2.h` renames by rule, and each `*Init` calls its `*Init_internal`.
        let (stem, width) =
            function.strip_suffix("_64").map_or((function, ""), |stem| (stem, "_64"));
        let has_variant = |suffix: &&str| library.exports(&format!("{stem}{suffix}{width}"));
        return is_api && ["", "_v2", "_internal"].iter().any(has_variant);
    }
    let reaches = |name: &str| {
        symbols(library.routes, name, library.cuda_major()).iter().any(|it| library.exports(it))
    };
    let adapter_calls: &[&str] =
        route(library.routes, function).map_or(&[], |route| route.adapter_calls);
    is_api && (reaches(function) || adapter_calls.iter().any(|call| reaches(call)))
}
