//! Lists the functions that need an adapter or a wrapper, and the older declarations they call.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use locate::catalog::Family;

use super::fit::Comparison;
use super::parsed_releases::ParsedRelease;
use headers::model::{Api, Shape};
use headers::types::Type;

/// Code that implements a function on releases where no symbol has the function's signature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adapter {
    pub serves: &'static [&'static str],
    pub calls: &'static [Call],
    /// A call of a function in the module's `adapters.rs`, in which `$` expands to the first of
    /// `calls`, with parameters passed by name. If `None`, that file has a function with the name
    /// and the parameters of the first of `serves`.
    pub code: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    /// A function of the public API.
    Bound(&'static str),
    /// A symbol as the last release of a major version declares it.
    Legacy(&'static str, u32),
}

use Call::{Bound, Legacy};

const fn written(serves: &'static [&'static str], calls: &'static [Call]) -> Adapter {
    Adapter { serves, calls, code: None }
}

const fn row(
    serves: &'static [&'static str],
    calls: &'static [Call; 1],
    code: &'static str,
) -> Adapter {
    Adapter { serves, calls, code: Some(code) }
}

const TAKES_EDGES: &str = "with_edge_data_input(edgeData, numDependencies, || $)";
const TAKES_DEPENDENCIES: &str = "with_edge_data_input(dependencyData, numDependencies, || $)";
const RETURNS_EDGES: &str = "with_edge_data_output(edgeData, from, numEdges, || $)";
const GIVES_CAPTURE: &str = "with_captured_edge_data(edgeData_out, dependencies_out, numDependencies_out, |numDependencies_out| $)";
const IGNORES_FAIL_INDEX: &str = "ignoring_index(|failIdx| $)";
const BLOCKS: &str = "call_if_supported(syncMode == 0, || $)";

/// All adapters. A versioned name in the driver API means exactly that symbol, so it gets an
/// adapter only if no unversioned name has its signature.
#[rustfmt::skip]
pub const ADAPTERS: &[Adapter] = &[
    written(&["cudaGetDeviceProperties", "cudaGetDeviceProperties_v2"],
        &[Legacy("cudaGetDeviceProperties", 11), Legacy("cudaGetDeviceProperties_v2", 12)]),
    written(&["cudaChooseDevice"], &[Legacy("cudaChooseDevice", 11), Legacy("cudaChooseDevice", 12)]),
    written(&["cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2"], &[Legacy("cudaMemPrefetchAsync", 12)]),
    written(&["cudaMemAdvise", "cudaMemAdvise_v2"], &[Legacy("cudaMemAdvise", 12)]),
    written(&["cudaGraphInstantiate"], &[Bound("cudaGraphInstantiateWithFlags")]),
    written(&["cudaGraphExecUpdate"], &[Legacy("cudaGraphExecUpdate", 11)]),
    written(&["cudaGetDriverEntryPoint"], &[Legacy("cudaGetDriverEntryPoint", 11)]),
    row(&["cudaGraphAddDependencies", "cudaGraphAddDependencies_v2"], &[Legacy("cudaGraphAddDependencies", 12)], TAKES_EDGES),
    row(&["cudaGraphRemoveDependencies", "cudaGraphRemoveDependencies_v2"], &[Legacy("cudaGraphRemoveDependencies", 12)], TAKES_EDGES),
    row(&["cudaGraphAddNode", "cudaGraphAddNode_v2"], &[Legacy("cudaGraphAddNode", 12)], TAKES_DEPENDENCIES),
    row(&["cudaStreamUpdateCaptureDependencies", "cudaStreamUpdateCaptureDependencies_v2"],
        &[Legacy("cudaStreamUpdateCaptureDependencies", 12)], TAKES_DEPENDENCIES),
    row(&["cudaGraphGetEdges", "cudaGraphGetEdges_v2"], &[Legacy("cudaGraphGetEdges", 12)], RETURNS_EDGES),
    row(&["cudaGraphNodeGetDependencies", "cudaGraphNodeGetDependencies_v2"], &[Legacy("cudaGraphNodeGetDependencies", 12)],
        "with_edge_data_output(edgeData, pDependencies, pNumDependencies, || $)"),
    row(&["cudaGraphNodeGetDependentNodes", "cudaGraphNodeGetDependentNodes_v2"], &[Legacy("cudaGraphNodeGetDependentNodes", 12)],
        "with_edge_data_output(edgeData, pDependentNodes, pNumDependentNodes, || $)"),
    row(&["cudaStreamGetCaptureInfo", "cudaStreamGetCaptureInfo_v3"], &[Legacy("cudaStreamGetCaptureInfo_v2", 12)], GIVES_CAPTURE),
    row(&["cudaStreamGetCaptureInfo_v2"], &[Legacy("cudaStreamGetCaptureInfo", 13)], "without_output(|edgeData_out| $)"),
    row(&["cudaMemcpyBatchAsync"], &[Legacy("cudaMemcpyBatchAsync", 12)], IGNORES_FAIL_INDEX),
    row(&["cudaMemcpy3DBatchAsync"], &[Legacy("cudaMemcpy3DBatchAsync", 12)], IGNORES_FAIL_INDEX),
    row(&["cudaLaunchHostFunc_v2"], &[Bound("cudaLaunchHostFunc")], BLOCKS),
    row(&["cudaGraphConditionalHandleCreate_v2"], &[Bound("cudaGraphConditionalHandleCreate")], "call_if_supported(ctx.is_null(), || $)"),

    written(&["cuCtxCreate"], &[Bound("cuCtxCreate_v2"), Bound("cuCtxCreate_v3")]),
    written(&["cuMemPrefetchAsync"], &[Legacy("cuMemPrefetchAsync", 12)]),
    written(&["cuMemAdvise"], &[Legacy("cuMemAdvise", 12)]),
    written(&["cuGraphExecUpdate"], &[Legacy("cuGraphExecUpdate", 11)]),
    written(&["cuGetProcAddress"], &[Legacy("cuGetProcAddress", 11)]),
    written(&["cuStreamGetCtx_v2"], &[Bound("cuStreamGetCtx")]),
    row(&["cuGraphAddDependencies"], &[Legacy("cuGraphAddDependencies", 12)], TAKES_EDGES),
    row(&["cuGraphRemoveDependencies"], &[Legacy("cuGraphRemoveDependencies", 12)], TAKES_EDGES),
    row(&["cuGraphAddNode"], &[Legacy("cuGraphAddNode", 12)], TAKES_DEPENDENCIES),
    row(&["cuStreamUpdateCaptureDependencies"], &[Legacy("cuStreamUpdateCaptureDependencies", 12)], TAKES_DEPENDENCIES),
    row(&["cuGraphGetEdges"], &[Legacy("cuGraphGetEdges", 12)], RETURNS_EDGES),
    row(&["cuGraphNodeGetDependencies"], &[Legacy("cuGraphNodeGetDependencies", 12)],
        "with_edge_data_output(edgeData, dependencies, numDependencies, || $)"),
    row(&["cuGraphNodeGetDependentNodes"], &[Legacy("cuGraphNodeGetDependentNodes", 12)],
        "with_edge_data_output(edgeData, dependentNodes, numDependentNodes, || $)"),
    row(&["cuStreamGetCaptureInfo"], &[Bound("cuStreamGetCaptureInfo_v2")], GIVES_CAPTURE),
    row(&["cuMemcpyBatchAsync"], &[Legacy("cuMemcpyBatchAsync", 12)], IGNORES_FAIL_INDEX),
    row(&["cuMemcpy3DBatchAsync"], &[Legacy("cuMemcpy3DBatchAsync", 12)], IGNORES_FAIL_INDEX),
    row(&["cuLaunchHostFunc_v2"], &[Bound("cuLaunchHostFunc")], BLOCKS),
    row(&["cuCtxGetDevice_v2"], &[Bound("cuCtxGetDevice")], "in_context(ctx, || $)"),
    row(&["cuCtxSynchronize_v2"], &[Bound("cuCtxSynchronize")], "in_context(ctx, || $)"),
];

/// Functions that run code from `adapters.rs` on every release. `$` expands to the wrapped call.
#[rustfmt::skip]
pub const WRAPPERS: &[(&str, &str)] = &[
    ("cudaGetLastError", "last_error::take(|| $)"),
    ("cudaPeekAtLastError", "last_error::peek(|| $)"),
    ("cudaFuncGetAttributes", "newer_fields::fill_function_attributes(attr, func, || $)"),
    ("cudaPointerGetAttributes", "newer_fields::fill_pointer_attributes(attributes, ptr, || $)"),
    ("cudaGetTextureObjectTextureDesc", "newer_fields::fill_border_color(pTexDesc, texObject, || $)"),
    ("cudaGetDriverEntryPoint",
        "capped_at_driver_version(|| $, |version| cudaGetDriverEntryPointByVersion(symbol, funcPtr, version, flags, driverStatus))"),
    ("cudaGetSurfaceObjectResourceDesc", "with_zeroed_output(pResDesc, || $)"),
    ("cudaGetTextureObjectResourceDesc", "with_zeroed_output(pResDesc, || $)"),
    ("cudaGetTextureObjectResourceViewDesc", "with_zeroed_output(pResViewDesc, || $)"),
    ("cudaGraphNodeGetParams", "with_zeroed_output(nodeParams, || $)"),
    ("cuGraphNodeGetParams", "with_zeroed_output(nodeParams, || $)"),
    ("cuGraphKernelNodeGetParams", "with_zeroed_output(nodeParams, || $)"),
    ("cuDeviceGetDevResource", "resources::with_sizes(resource, || $)"),
    ("cuCtxGetDevResource", "resources::with_sizes(resource, || $)"),
    ("cuGreenCtxGetDevResource", "resources::with_sizes(resource, || $)"),
    ("cuDevSmResourceSplitByCount", "resources::without_sizes(result, nbGroups, remainder, || $)"),
];

pub fn wrapper(function: &str) -> Option<&'static str> {
    WRAPPERS.iter().find(|(name, _)| *name == function).map(|(_, code)| *code)
}

impl Call {
    /// Returns the Rust name by which the adapter calls this function.
    pub fn name(&self) -> String {
        match self {
            Bound(name) => (*name).to_owned(),
            Legacy(symbol, major) => format!("{symbol}_of_{major}"),
        }
    }
}

/// Returns the C name of a legacy item, which lacks the `_of_<major version>` suffix.
pub fn c_name(legacy: &str) -> &str {
    legacy.rsplit_once("_of_").map_or(legacy, |(name, _)| name)
}

/// Returns the legacy functions, and the structs they use that differ from the bound structs.
pub fn legacy_items(
    adapters: &[Adapter],
    bound: &Api,
    parsed_releases: &[ParsedRelease],
) -> Result<BTreeMap<String, Shape>> {
    let mut items: BTreeMap<String, Shape> = BTreeMap::new();
    for call in adapters.iter().flat_map(|adapter| adapter.calls) {
        let Legacy(symbol, major) = call else { continue };
        let parsed = parsed_releases.iter().rfind(|parsed| parsed.major() == *major);
        let old: &Api =
            &parsed.with_context(|| format!("no release of CUDA {major} is pinned"))?.api;
        old.shape(symbol)
            .with_context(|| format!("CUDA {major} has no {symbol} for its adapter"))?;
        let mut own = vec![*symbol];
        for name in old.items[*symbol].dependencies() {
            let ty = Type::called(name);
            if !Comparison::new(bound, old).types(&ty, &ty, false) {
                own.push(name);
            }
        }
        for name in &own {
            let mut shape: Shape = old.items[*name].clone();
            shape.replace_names(&|name| {
                own.contains(&name).then(|| Type::Named(format!("{name}_of_{major}")))
            });
            items.insert(format!("{name}_of_{major}"), shape);
        }
    }
    Ok(items)
}

/// Returns the adapters for the family's functions.
pub fn of(family: Family) -> Vec<Adapter> {
    ADAPTERS.iter().copied().filter(|adapter| family.has_prefix_of(adapter.serves[0])).collect()
}
