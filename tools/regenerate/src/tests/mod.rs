//! Tests of the generator's stages, on mock releases of a few lines of C.

mod add_ons;
mod deprecations;
mod emitting;
mod newer;
mod parsing;
mod uniting;
mod verifying;

use std::fs;
use std::path::PathBuf;

use crate::unite::adapters::Adapter;
use crate::unite::parsed_releases::{ParsedRelease, WRAPPER};
use crate::unite::union::Union;
use headers::model::{Api, Family};
use headers::parse::Headers;
use testkit::process::work_dir;

const STATUSES: &str =
    "enum cudaError { cudaSuccess }; enum curandStatus { CURAND_STATUS_SUCCESS };
    typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;";

/// Returns a work directory for the current test alone.
fn directory() -> PathBuf {
    work_dir(&format!("generator/{}", std::thread::current().name().unwrap().replace("::", "-")))
        .unwrap()
}

/// Calls `read` with mock headers for `release`, such as `12.9.0`, that declare just `source`.
fn with_headers<T>(release: &str, source: &str, read: impl FnOnce(&Headers) -> T) -> T {
    let dir = directory().join(release);
    fs::create_dir_all(&dir).unwrap();
    let modules = Family::Cuda.libraries().flat_map(|library| library.modules);
    for header in modules.flat_map(|module| module.headers).chain(&["cuComplex.h"]) {
        fs::write(dir.join(header), "").unwrap();
    }
    let (major, minor) = testkit::releases::parse_number(release).unwrap();
    let version = major * 1000 + minor * 10;
    let text =
        format!("#define CUDART_VERSION {version}\nextern \"C\" {{\n{STATUSES}\n{source}\n}}\n");
    fs::write(dir.join("cuda_runtime_api.h"), text).unwrap();
    read(&Headers {
        wrapper: WRAPPER,
        include_dirs: std::slice::from_ref(&dir),
        scratch: &dir.join("out"),
        is_pinned: false,
    })
}

fn parse(release: &str, source: &str) -> (Api, Vec<String>) {
    let libraries = Vec::from_iter(Family::Cuda.libraries());
    with_headers(release, source, |it| headers::read(it, Family::Cuda, &libraries).unwrap())
}

/// Parses a mock release whose libraries export every function that it declares.
fn parsed(release: &str, source: &str) -> ParsedRelease {
    with_headers(release, source, |it| {
        ParsedRelease::read(release, Family::Cuda, it, Vec::new()).unwrap()
    })
}

fn unite_with(adapters: &[Adapter], releases: &[(&str, &str)]) -> Result<Union, String> {
    let parsed_releases =
        releases.iter().map(|(release, source)| parsed(release, source)).collect();
    crate::unite::unite(parsed_releases, adapters).map_err(|error| error.to_string())
}

fn unite(old: &str, new: &str) -> Result<Union, String> {
    unite_with(&[], &[("12.0.0", old), ("13.0.0", new)])
}

/// Formats an item as the generator does in messages.
fn show(api: &Api, name: &str) -> String {
    api.shape(name).unwrap_or_else(|| panic!("no {name} in {:?}", api.items.keys())).to_string()
}
