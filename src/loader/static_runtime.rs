//! Describes a CUDA runtime that was linked statically into the program, as nvcc does by default.

use std::{format, vec};

use locate::files::{Failure, LoadErrorKind, Release};

use super::{Exports, Library, Loader, StaticRuntime, process};
use crate::linked_runtime;

pub(super) fn find(loader: &Loader) -> Option<StaticRuntime<'_>> {
    if !linked_runtime::is_static() {
        return None;
    }
    if linked_runtime::is_table_empty() {
        return Some(Err(hidden_by_import_library));
    }
    Some(Ok(loader.library.get_or_init(|| describe(loader))))
}

fn hidden_by_import_library() -> Failure {
    let cause = "the program contains a static CUDA runtime, which cannot be reached while the import \
                 library cudart.lib is linked too";
    Failure::new(LoadErrorKind::WouldNotLoad, cause.into()).help(
        "turn on the feature `dynamic-loading`, or link the kernels with `cc::Build::cudart(\"shared\")`",
    )
}

fn describe(&Loader { entry, routes, version, .. }: &Loader) -> Library {
    let path = process::containing_file();
    process::trace(entry, &|| {
        vec![format!("using the copy that is linked statically into {path:?}")]
    });
    let release = Release {
        cuda_major: Some(linked_runtime::major_version()),
        version: linked_runtime::oldest_possible_version(),
        ..Release::default()
    };
    let exports = Exports::Table(linked_runtime::address_of);
    Library { entry, routes, path, exports, release, version }
}
