//! Describes a CUDA runtime that was linked statically into the program, as nvcc does by default.

use std::format;

use locate::files::Release;

use super::{Exports, Library, Loader, process};
use crate::linked_runtime;

const IS_HIDDEN_BY_IMPORT_LIBRARY: &str = "this program contains a static CUDA runtime, which cannot \
    be reached while the import library cudart.lib is linked too. Turn on the feature \
    `dynamic-loading`, or link the kernels with `cc::Build::cudart(\"shared\")`.";

pub(super) fn find(loader: &Loader) -> Option<Result<&Library, &'static str>> {
    if !linked_runtime::is_static() {
        return None;
    }
    if linked_runtime::is_left_out() {
        return Some(Err(IS_HIDDEN_BY_IMPORT_LIBRARY));
    }
    Some(Ok(loader.library.get_or_init(|| describe(loader))))
}

fn describe(&Loader { entry, routes, version, .. }: &Loader) -> Library {
    let path = process::containing_file();
    process::trace(entry, &|| format!("{path:?} (linked statically into it)"));
    let release = Release {
        cuda_major: Some(linked_runtime::major_version()),
        version: linked_runtime::oldest_possible_version(),
        ..Release::default()
    };
    let exports = Exports::Table(linked_runtime::address_of);
    Library { entry, routes, path, exports, release, version }
}
