//! What each adapter must do on a release that has no symbol with the function's own signature.

use crate::c::{Declared, unversioned};
use Outcome::{Calls, ReturnsError};

pub struct Case {
    functions: &'static [&'static str],
    /// Parameter names, each with a Rust expression for the value to pass. Other parameters get
    /// arbitrary values. A leading `*` in a name matches any prefix.
    pub given: &'static [(&'static str, &'static str)],
    pub outcome: Outcome,
}

pub enum Outcome {
    /// The adapter calls the first of these symbols that the release exports, with these arguments.
    /// No symbols means the function's unversioned name. No arguments means that parameters are
    /// forwarded by name. Each argument is one of:
    ///
    /// - a number, or the name of a parameter;
    /// - `parameter.field`: that field's address. Fields that are not passed must become zero;
    /// - `*parameter`: the older release's struct, then copied to the parameter field by field;
    /// - `_`: any value.
    Calls(&'static [&'static str], &'static [&'static str]),
    /// The adapter calls nothing, and returns this status.
    ReturnsError(&'static str),
}

const RUNTIME_DEVICE: (&str, &str) = (
    "location",
    "cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeDevice, id: 7 }",
);
const RUNTIME_HOST: (&str, &str) =
    ("location", "cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeHost, id: 7 }");
const RUNTIME_NUMA: (&str, &str) = (
    "location",
    "cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeHostNuma, id: 7 }",
);
const DRIVER_DEVICE: (&str, &str) =
    ("location", "CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: 7 }");
const DRIVER_HOST: (&str, &str) =
    ("location", "CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST, id: 7 }");
const DRIVER_NUMA: (&str, &str) = (
    "location",
    "CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST_NUMA, id: 7 }",
);
const NO_FLAGS: (&str, &str) = ("flags", "0");

#[rustfmt::skip]
const RUNTIME_TAKES_EDGES: &[&str] = &[
    "cudaGraphAddDependencies", "cudaGraphRemoveDependencies", "cudaGraphAddNode", "cudaStreamUpdateCaptureDependencies",
    "cudaGraphAddDependencies_v2", "cudaGraphRemoveDependencies_v2", "cudaGraphAddNode_v2", "cudaStreamUpdateCaptureDependencies_v2",
];
#[rustfmt::skip]
const DRIVER_TAKES_EDGES: &[&str] =
    &["cuGraphAddDependencies", "cuGraphRemoveDependencies", "cuGraphAddNode", "cuStreamUpdateCaptureDependencies"];
#[rustfmt::skip]
const RETURNS_EDGES: &[&str] = &[
    "cudaGraphGetEdges", "cudaGraphNodeGetDependencies", "cudaGraphNodeGetDependentNodes",
    "cudaGraphGetEdges_v2", "cudaGraphNodeGetDependencies_v2", "cudaGraphNodeGetDependentNodes_v2",
    "cuGraphGetEdges", "cuGraphNodeGetDependencies", "cuGraphNodeGetDependentNodes",
];
const NO_EDGES: &[(&str, &str)] = &[("*Data", "null_mut()")];
const DEFAULT_EDGES: &[(&str, &str)] =
    &[("*Data", "[0u64; 3].as_ptr() as _"), ("numDependencies", "3")];
const OTHER_EDGES: &[(&str, &str)] =
    &[("*Data", "[0u64, 1].as_ptr() as _"), ("numDependencies", "2")];
const CAPACITY: &str = "&mut 2usize as *mut _";

const FORWARDS: Outcome = Calls(&[], &[]);
const RUNTIME_REFUSES: Outcome = ReturnsError("cudaErrorNotSupported");
const DRIVER_REFUSES: Outcome = ReturnsError("CUDA_ERROR_NOT_SUPPORTED");

#[rustfmt::skip]
static CASES: &[Case] = &[
    case(&["cudaGetDeviceProperties", "cudaGetDeviceProperties_v2"], &[],
        Calls(&["cudaGetDeviceProperties_v2", "cudaGetDeviceProperties"], &["*prop", "device"])),

    case(&["cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2"], &[RUNTIME_DEVICE, NO_FLAGS],
        Calls(&["cudaMemPrefetchAsync"], &["devPtr", "count", "7", "stream"])),
    case(&["cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2"], &[RUNTIME_HOST, NO_FLAGS],
        Calls(&["cudaMemPrefetchAsync"], &["devPtr", "count", "-1", "stream"])),
    case(&["cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2"], &[RUNTIME_NUMA, NO_FLAGS], RUNTIME_REFUSES),
    case(&["cudaMemPrefetchAsync", "cudaMemPrefetchAsync_v2"], &[RUNTIME_DEVICE], RUNTIME_REFUSES),

    case(&["cudaMemAdvise", "cudaMemAdvise_v2"], &[RUNTIME_DEVICE], Calls(&["cudaMemAdvise"], &["devPtr", "count", "advice", "7"])),
    case(&["cudaMemAdvise", "cudaMemAdvise_v2"], &[RUNTIME_HOST], Calls(&["cudaMemAdvise"], &["devPtr", "count", "advice", "-1"])),
    case(&["cudaMemAdvise", "cudaMemAdvise_v2"], &[RUNTIME_NUMA], RUNTIME_REFUSES),
    case(&["cudaMemAdvise", "cudaMemAdvise_v2"],
        &[("advice", "cudaMemoryAdvise::cudaMemAdviseSetReadMostly"), ("location", "cudaMemLocation::default()")],
        Calls(&["cudaMemAdvise"], &["devPtr", "count", "advice", "-1"])),

    case(&["cudaGraphInstantiate"], &[],
        Calls(&["cudaGraphInstantiateWithFlags"], &["pGraphExec", "graph", "flags"])),
    case(&["cudaGraphExecUpdate", "cuGraphExecUpdate"], &[],
        Calls(&[], &["hGraphExec", "hGraph", "resultInfo.errorNode", "resultInfo.result"])),
    case(&["cudaChooseDevice"], &[], Calls(&[], &["device", "_"])),
    case(&["cudaGetDriverEntryPoint", "cuGetProcAddress"], &[], FORWARDS),
    case(&["cuStreamGetCtx_v2"], &[], Calls(&[], &["hStream", "pCtx"])),
    case(&["cudaMemcpyBatchAsync", "cudaMemcpy3DBatchAsync", "cuMemcpyBatchAsync", "cuMemcpy3DBatchAsync"], &[], FORWARDS),

    case(&["cudaStreamGetCaptureInfo", "cudaStreamGetCaptureInfo_v3"], &[("edgeData_out", "null_mut()")],
        Calls(&["cudaStreamGetCaptureInfo_v2"], &[])),
    case(&["cudaStreamGetCaptureInfo", "cudaStreamGetCaptureInfo_v3"], &[],
        Calls(&["cudaStreamGetCaptureInfo_v2"], &["stream", "captureStatus_out", "id_out", "graph_out", "dependencies_out", "_"])),
    case(&["cudaStreamGetCaptureInfo_v2"], &[],
        Calls(&[], &["stream", "captureStatus_out", "id_out", "graph_out", "dependencies_out", "0", "numDependencies_out"])),
    case(&["cuStreamGetCaptureInfo"], &[("edgeData_out", "null_mut()")], Calls(&["cuStreamGetCaptureInfo_v2"], &[])),

    case(RUNTIME_TAKES_EDGES, NO_EDGES, FORWARDS),
    case(RUNTIME_TAKES_EDGES, DEFAULT_EDGES, FORWARDS),
    case(RUNTIME_TAKES_EDGES, OTHER_EDGES, RUNTIME_REFUSES),
    case(DRIVER_TAKES_EDGES, NO_EDGES, FORWARDS),
    case(DRIVER_TAKES_EDGES, DEFAULT_EDGES, FORWARDS),
    case(DRIVER_TAKES_EDGES, OTHER_EDGES, DRIVER_REFUSES),
    case(RETURNS_EDGES, NO_EDGES, FORWARDS),
    case(RETURNS_EDGES, &[("*umEdges", CAPACITY), ("*umDependencies", CAPACITY), ("*umDependentNodes", CAPACITY)], FORWARDS),

    case(&["cudaLaunchHostFunc_v2", "cuLaunchHostFunc_v2"], &[("syncMode", "0")], FORWARDS),
    case(&["cudaLaunchHostFunc_v2", "cudaGraphConditionalHandleCreate_v2"], &[], RUNTIME_REFUSES),
    case(&["cuLaunchHostFunc_v2"], &[], DRIVER_REFUSES),
    case(&["cudaGraphConditionalHandleCreate_v2", "cuCtxGetDevice_v2", "cuCtxSynchronize_v2"], &[("ctx", "null_mut()")], FORWARDS),

    case(&["cuCtxCreate"], &[("ctxCreateParams", "null_mut()")],
        Calls(&["cuCtxCreate_v2"], &["pctx", "flags", "dev"])),
    case(&["cuCtxCreate"],
        &[("ctxCreateParams", "&mut CUctxCreateParams { execAffinityParams: 4096 as _, \
            numExecAffinityParams: 3, ..Default::default() } as *mut _")],
        Calls(&["cuCtxCreate_v3"], &["pctx", "4096", "3", "flags", "dev"])),
    case(&["cuCtxCreate"],
        &[("ctxCreateParams", "&mut CUctxCreateParams { cigParams: 4096 as _, ..Default::default() } as *mut _")],
        DRIVER_REFUSES),
    case(&["cuCtxCreate"], &[], DRIVER_REFUSES),

    case(&["cuMemPrefetchAsync"], &[DRIVER_DEVICE, NO_FLAGS],
        Calls(&["cuMemPrefetchAsync"], &["devPtr", "count", "7", "hStream"])),
    case(&["cuMemPrefetchAsync"], &[DRIVER_HOST, NO_FLAGS],
        Calls(&["cuMemPrefetchAsync"], &["devPtr", "count", "-1", "hStream"])),
    case(&["cuMemPrefetchAsync"], &[DRIVER_NUMA, NO_FLAGS], DRIVER_REFUSES),
    case(&["cuMemPrefetchAsync"], &[DRIVER_DEVICE], DRIVER_REFUSES),

    case(&["cuMemAdvise"], &[DRIVER_DEVICE], Calls(&["cuMemAdvise"], &["devPtr", "count", "advice", "7"])),
    case(&["cuMemAdvise"], &[DRIVER_HOST], Calls(&["cuMemAdvise"], &["devPtr", "count", "advice", "-1"])),
    case(&["cuMemAdvise"], &[DRIVER_NUMA], DRIVER_REFUSES),
];

const fn case(
    functions: &'static [&'static str],
    given: &'static [(&'static str, &'static str)],
    outcome: Outcome,
) -> Case {
    Case { functions, given, outcome }
}

impl Case {
    /// Returns the symbol that the adapter of `function` must call in the release `c`.
    pub fn symbol<'a>(&self, function: &'a str, c: &Declared) -> Option<&'a str> {
        let Calls(symbols, _) = self.outcome else { return None };
        let plain = symbols.is_empty().then(|| unversioned(function));
        symbols.iter().copied().chain(plain).find(|symbol| c.is_exported(symbol))
    }

    /// Returns the position of the struct parameter that the adapter writes to.
    pub fn filled(&self) -> Option<usize> {
        let Calls(_, arguments) = self.outcome else { return None };
        arguments.iter().position(|argument| argument.contains(['*', '.']))
    }
}

pub fn cases(function: &str) -> impl Iterator<Item = &'static Case> {
    CASES.iter().filter(move |case| case.functions.contains(&function))
}

/// Returns the position of the struct parameter that the mock of `symbol` must fill.
pub fn filled_parameter(symbol: &str) -> Option<usize> {
    CASES.iter().find_map(|case| match case.outcome {
        Calls(symbols, arguments) if symbols.contains(&symbol) => {
            arguments.iter().position(|argument| argument.starts_with('*'))
        }
        _ => None,
    })
}
