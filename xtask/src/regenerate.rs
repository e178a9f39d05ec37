//! Writes `src/generated/`: the union of all pinned releases.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Error, Result, ensure};

use crate::generate::api::{Api, Kind};
use crate::generate::{Headers, cuda, docs, emit, opencl};
use crate::process::{root, work_dir};
use crate::releases::Release;
use crate::setup::{conda, system, wheels};

/// With `check`, writes nothing and fails if anything would change.
pub fn regenerate(check: bool) -> Result<()> {
    system::install(&system::BASE)?;
    let releases = Release::all();
    let apis = releases.iter().map(|release| read_cuda(*release)).collect::<Result<Vec<Api>>>()?;
    let mut files = BTreeMap::from([("releases".to_owned(), supported_versions(&releases, &apis))]);
    for api in [unite_cuda(&releases, &apis)?, read_opencl()?] {
        for module in api.family.modules() {
            files.insert(module.to_string(), emit::module(&api, module));
        }
    }
    for (name, source) in files {
        let file = format!("src/generated/{name}.rs");
        if !fs::read_to_string(root().join(&file)).is_ok_and(|old| old == source) {
            ensure!(!check, "{file} is out of date; run `cargo xtask regenerate`");
            fs::write(root().join(&file), source)?;
            eprintln!("Wrote {file}");
        }
    }
    eprintln!(
        "src/generated/ holds the union of {} CUDA releases and the OpenCL headers",
        releases.len()
    );
    Ok(())
}

/// What the release both declares and exports.
fn read_cuda(release: Release) -> Result<Api> {
    let interface = wheels::interface(release)?;
    let headers =
        Headers { include_dirs: &[interface.include_dir()], scratch: &work_dir("regenerate")? };
    let (mut api, unsupported) =
        cuda::read(&headers, &["cudart", "curand", "cublas"]).map_err(Error::msg)?;
    stop_at(&format!("CUDA {} has items with no Rust form", release.name()), &unsupported)?;
    let exports = interface.exports()?;
    api.items.retain(|name, item| match &item.kind {
        Kind::Function(_) => exports.contains(name),
        Kind::Alias(target) if target.contains("_v2") => exports.contains(target),
        _ => true,
    });
    Ok(api)
}

fn read_opencl() -> Result<Api> {
    let headers =
        Headers { include_dirs: &[conda::opencl_headers()?], scratch: &work_dir("regenerate")? };
    let (mut api, unsupported) = opencl::read(&headers).map_err(Error::msg)?;
    stop_at("the OpenCL headers have items with no Rust form", &unsupported)?;
    stop_at("OpenCL items break the generator's rules", &api.remove_unsound_items())?;
    Ok(api)
}

/// `apis` holds one entry for each of `releases`.
pub fn unite_cuda(releases: &[Release], apis: &[Api]) -> Result<Api> {
    // Newest first, so that the version macros and parameter names are the newest's.
    let mut union = apis[apis.len() - 1].clone();
    for (release, api) in releases.iter().zip(apis).rev().skip(1) {
        stop_at(
            &format!("CUDA {} disagrees with later releases", release.name()),
            &union.unite(api.clone()),
        )?;
    }
    stop_at("CUDA items break the generator's rules", &union.remove_unsound_items())?;
    docs::document_cuda(&mut union, &|name, enumerator| {
        let has = |api: &Api| match (api.kind(name), enumerator) {
            (Some(Kind::Enum(all)), Some(enumerator)) => {
                all.iter().any(|each| each.name == enumerator)
            }
            (kind, _) => kind.is_some(),
        };
        availability(releases, &apis.iter().map(has).collect::<Vec<bool>>())
    });
    Ok(union)
}

/// Such as "CUDA 12.0 and later", or "CUDA 11.8 to 12.9".
fn availability(releases: &[Release], has: &[bool]) -> String {
    let pairs: Vec<(&Release, &bool)> = releases.iter().zip(has).collect();
    let runs = pairs.chunk_by(|a, b| a.1 == b.1).filter(|run| *run[0].1);
    let ranges = runs.map(|run| match (run[0].0, run[run.len() - 1].0) {
        (first, last) if Some(last) == releases.last() => format!("{} and later", first.name()),
        (first, last) if first == last => first.name(),
        (first, last) => format!("{} to {}", first.name(), last.name()),
    });
    format!("CUDA {}", ranges.collect::<Vec<String>>().join(", "))
}

/// The supported range, and the libraries' file names in the order of `locate::Component`.
fn supported_versions(releases: &[Release], apis: &[Api]) -> String {
    let (mut shared_objects, mut dlls) = (String::new(), String::new());
    for (stem, constant, divisor) in [
        ("cudart", "CUDART_VERSION", 1000),
        ("curand", "CURAND_VER_MAJOR", 1),
        ("cublas", "CUBLAS_VER_MAJOR", 1),
        ("cublasLt", "CUBLAS_VER_MAJOR", 1),
    ] {
        let majors: BTreeSet<u64> =
            apis.iter().filter_map(|api| Some(api.number(constant)? / divisor)).collect();
        let names = majors.iter().rev().map(|major| match (stem, major) {
            ("cudart", 11) => ("libcudart.so.11.0".to_owned(), "cudart64_110.dll".to_owned()),
            _ => (format!("lib{stem}.so.{major}"), format!("{stem}64_{major}.dll")),
        });
        let (on_linux, on_windows): (Vec<String>, Vec<String>) = names.unzip();
        shared_objects += &format!("    &{on_linux:?},\n");
        dlls += &format!("    &{on_windows:?},\n");
    }
    let (oldest, newest) = (releases[0].name(), releases[releases.len() - 1].number().0);
    format!(
        "{}\npub const SUPPORTED: &str = \"CUDA {oldest} to {newest}.x\";\n\n\
         pub const SHARED_OBJECTS: [&[&str]; 4] = [\n{shared_objects}];\n\n\
         pub const DLLS: [&[&str]; 4] = [\n{dlls}];\n",
        emit::BANNER
    )
}

fn stop_at(problem: &str, details: &[String]) -> Result<()> {
    ensure!(
        details.is_empty(),
        "{problem}:\n  {}\nAdd a rule in build/generate/.",
        details.join("\n  ")
    );
    Ok(())
}
