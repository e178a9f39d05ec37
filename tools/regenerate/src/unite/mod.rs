//! Merges all releases into one API, with one shape (declaration) for each name.
//!
//! A name has the shape of the newest release that declares it. An older release may differ only
//! in the ways that `settle` allows; any other difference stops the generator.

pub mod adapters;
mod deprecations;
pub(crate) mod differences;
pub mod fit;
pub mod parsed_releases;
mod routes;
pub mod union;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use adapters::Adapter;
use headers::enums::{self, Form};
use headers::model::{Api, Enumerator, Shape, Value};
use headers::opencl::only_gained_slots;
use locate::catalog::is_version_macro;
use parsed_releases::ParsedRelease;
use union::Union;

/// Constants whose values NVIDIA has changed. They are bound with the newest release's value.
const CHANGED_VALUES: &[&str] = &[
    // A count, and masks of all known flags.
    "MAX_CUFFT_ERROR",
    "cudaDeviceMask",
    "CU_CTX_FLAGS_MASK",
    "CU_COREDUMP_LIGHTWEIGHT_FLAGS",
    // 11.8 calls these two values `_V2`, and CUDA 12 calls its old ones `_V1`.
    "CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS",
    "CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR",
    // cuDNN 9.4 and 9.10.0 had different values for these, which the next release corrected.
    "CUDNN_ATTR_KERNEL_CACHE_IS_ENGINECFG_KERNEL_CACHED",
    "CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR",
    "CUDNN_BACKEND_OPERATION_BLOCK_SCALE_DEQUANTIZE_DESCRIPTOR",
    "CUDNN_BACKEND_OPERATION_BLOCK_SCALE_QUANTIZE_DESCRIPTOR",
    "CUDNN_BACKEND_OPERATION_CONTRACT_BAND_MATRIX_DESCRIPTOR",
    "CUDNN_BACKEND_OPERATION_EXPAND_BAND_MATRIX_DESCRIPTOR",
];

/// Merges `parsed_releases`, which are ordered oldest first, and routes each function.
pub fn unite(parsed_releases: Vec<ParsedRelease>, adapters: &[Adapter]) -> Result<Union> {
    let mut bound: Api = Api::new(parsed_releases[0].api.family);
    let mut conflicts: BTreeMap<String, &str> = BTreeMap::new();
    for parsed in parsed_releases.iter().rev() {
        for (name, older) in &parsed.api.items {
            let is_routed: bool = parsed.api.owner(name).0.is_routed;
            match bound.items.get_mut(name) {
                Some(newer) if newer == older => {}
                Some(newer) => {
                    for conflict in settle(name, newer, older, is_routed) {
                        conflicts.entry(conflict).or_insert(&parsed.name);
                    }
                }
                None => bound.insert(name, older.clone()),
            }
        }
        bound.unprefixed.extend(parsed.api.unprefixed.clone());
        for (name, origin) in &parsed.api.origins {
            bound.origins.entry(name.clone()).or_insert_with(|| origin.clone());
        }
    }
    let conflicts =
        conflicts.iter().map(|(conflict, release)| format!("{conflict}, as in {release}"));
    let fix = "If NVIDIA changed a value, add its name to `MOVED` in tools/regenerate/src/unite/mod.rs. \
        If it changed a type, set `is_routed: true` in the library's entry in the catalog.";
    fail_if_any("releases disagree", &conflicts.collect::<Vec<String>>(), fix)?;
    let faults =
        bound.remove_unsound_items().into_iter().map(|(name, fault)| format!("{name} {fault}"));
    let fix = "To leave an item out, add its name to `LEFT_OUT` in crates/headers/src/cuda.rs.";
    fail_if_any("items break the generator's rules", &faults.collect::<Vec<String>>(), fix)?;

    let legacy: BTreeMap<String, Shape> =
        adapters::legacy_items(adapters, &bound, &parsed_releases)?;
    let mut union = Union { parsed_releases, bound, legacy, routes: BTreeMap::new() };
    let faults: Vec<String> = routes::route_all(&mut union, adapters);
    let fix = "A library whose functions change needs `is_routed: true` in its entry in the catalog. \
        Adapters are listed in tools/regenerate/src/unite/adapters.rs, and `GROWN` in routes.rs.";
    fail_if_any("functions cannot be called safely", &faults, fix)?;
    Ok(union)
}

/// Merges `older` into `newer`, and returns the differences that no rule allows.
fn settle(name: &str, newer: &mut Shape, older: &Shape, is_routed: bool) -> Vec<String> {
    let is_revision: bool = is_version_macro(name) || name.ends_with("_EXTENSION_VERSION");
    match (&mut *newer, older) {
        _ if is_revision || CHANGED_VALUES.contains(&name) => {}
        (Shape::Enum(newer), Shape::Enum(older)) => return settle_enumerators(name, newer, older),
        // A struct initialiser may differ, because the struct records its own size.
        (Shape::Constant(_, Value::Fields(_)), Shape::Constant(_, Value::Fields(_))) => {}
        (Shape::Extension(newer), Shape::Extension(older)) => {
            newer.extend(older.iter().cloned());
            newer.sort();
            newer.dedup();
        }
        (Shape::Record(newer), Shape::Record(older)) if only_gained_slots(name, newer, older) => {}
        // Every release accepts the largest version of an opaque struct.
        (Shape::Record(newer), Shape::Record(older)) if name.ends_with("Opaque_t") => {
            if older.size > newer.size {
                newer.clone_from(older);
            }
        }
        // `routes` ensures that no call reaches a release where the difference matters.
        (Shape::Function(_), Shape::Function(_)) => {}
        (Shape::Function(_) | Shape::Rename(_) | Shape::Record(_) | Shape::Typedef(_), _)
            if is_routed => {}
        (newer, older) if newer.to_string() == older.to_string() => {}
        (newer, older) => return vec![format!("{name} is both `{newer}` and `{older}`")],
    }
    Vec::new()
}

fn settle_enumerators(
    name: &str,
    newer: &mut Vec<Enumerator>,
    older: &[Enumerator],
) -> Vec<String> {
    let mut conflicts: Vec<String> = Vec::new();
    for old in older {
        let path: String = format!("{name}::{}", old.name);
        match newer.iter_mut().find(|new| new.name == old.name) {
            Some(new) if enums::is_sentinel(&new.name) => new.value = new.value.max(old.value),
            Some(new) if new.value == old.value || CHANGED_VALUES.contains(&new.name.as_str()) => {}
            Some(new) => conflicts.push(format!("{path} is both {} and {}", new.value, old.value)),
            None if Form::of(name) == Form::Exhaustive => {
                conflicts.push(format!("{path} would grow an exhaustive enum"));
            }
            None => newer.push(old.clone()),
        }
    }
    enums::sort(newer);
    conflicts
}

fn fail_if_any(problem: &str, details: &[String], fix: &str) -> Result<()> {
    ensure!(details.is_empty(), "{problem}:\n  {}\n{fix}", details.join("\n  "));
    Ok(())
}
