//! What to take from the CUDA headers.

use super::api::{Api, Family, Kind};
use super::clang::{Headers, Request};
use super::defines::{Define, integer_literal, join_continued_lines};
use super::docs;
use super::translate::{Translation, Value, translate};

/// The runtime's subset. Each has one signature, and reaches the same structs, in every release.
const RUNTIME_FUNCTIONS: &str = "
    cudaDriverGetVersion cudaRuntimeGetVersion
    cudaGetErrorName cudaGetErrorString cudaGetLastError cudaPeekAtLastError
    cudaGetDevice cudaGetDeviceCount cudaGetDeviceFlags cudaSetDevice cudaSetDeviceFlags
    cudaDeviceGetAttribute cudaDeviceGetByPCIBusId cudaDeviceGetPCIBusId cudaDeviceGetLimit
    cudaDeviceSetLimit cudaDeviceReset cudaDeviceSynchronize cudaDeviceCanAccessPeer
    cudaDeviceDisablePeerAccess cudaDeviceEnablePeerAccess cudaDeviceGetP2PAttribute
    cudaFree cudaMalloc cudaMallocPitch cudaMemGetInfo
    cudaFreeHost cudaHostAlloc cudaHostGetDevicePointer cudaHostGetFlags cudaHostRegister
    cudaHostUnregister cudaMallocHost
    cudaMallocManaged cudaStreamAttachMemAsync
    cudaFreeAsync cudaMallocAsync cudaMallocFromPoolAsync cudaDeviceGetDefaultMemPool
    cudaDeviceGetMemPool cudaDeviceSetMemPool cudaMemPoolGetAttribute cudaMemPoolSetAttribute
    cudaMemPoolTrimTo
    cudaMemcpy cudaMemcpyAsync cudaMemcpy2D cudaMemcpy2DAsync cudaMemcpyPeer cudaMemcpyPeerAsync
    cudaMemset cudaMemsetAsync cudaMemset2D cudaMemset2DAsync
    cudaDeviceGetStreamPriorityRange cudaStreamCreate cudaStreamCreateWithFlags
    cudaStreamCreateWithPriority cudaStreamDestroy cudaStreamGetFlags cudaStreamGetPriority
    cudaStreamQuery cudaStreamSynchronize cudaStreamWaitEvent
    cudaEventCreate cudaEventCreateWithFlags cudaEventDestroy cudaEventElapsedTime cudaEventQuery
    cudaEventRecord cudaEventRecordWithFlags cudaEventSynchronize
    cudaLaunchHostFunc cudaStreamAddCallback
    cudaStreamBeginCapture cudaStreamEndCapture cudaStreamIsCapturing
    cudaThreadExchangeStreamCaptureMode
    cudaGraphDestroy cudaGraphExecDestroy cudaGraphInstantiateWithFlags cudaGraphLaunch
    cudaGraphUpload";

/// Types that `cudart` defines for the libraries, whether or not a function of its own uses them.
const SHARED_TYPES: [&str; 7] = [
    "cuComplex",
    "cuDoubleComplex",
    "__half",
    "__nv_bfloat16",
    "cudaDataType",
    "libraryPropertyType",
    "cudaEmulationStrategy",
];

/// Declared, but exported by no release.
const NEVER_EXPORTED: [&str; 3] = [
    "curandGenerateBinomial",
    "curandGenerateBinomialMethod",
    "cublasLtDisableCpuInstructionsSetMask",
];

/// The macros to bind, by the start of their names, and their types. The first match counts.
const MACRO_TYPES: [(&str, &str); 17] = [
    ("CUBLASLT_NUMERICAL_IMPL_FLAGS_", "cublasLtNumericalImplFlags_t"),
    ("CUBLAS", "c_int"),
    ("CURAND_", "c_int"),
    ("CUDART_VERSION", "c_int"),
    ("cudaStreamLegacy", "cudaStream_t"),
    ("cudaStreamPerThread", "cudaStream_t"),
    ("cudaStreamDefault", "c_uint"),
    ("cudaStreamNonBlocking", "c_uint"),
    ("cudaDeviceSchedule", "c_uint"),
    ("cudaDeviceMapHost", "c_uint"),
    ("cudaDeviceLmemResizeToMax", "c_uint"),
    ("cudaDeviceSyncMemops", "c_uint"),
    ("cudaEvent", "c_uint"),
    ("cudaHostAlloc", "c_uint"),
    ("cudaHostRegister", "c_uint"),
    ("cudaMemAttach", "c_uint"),
    ("cudaPeerAccessDefault", "c_uint"),
];

/// The headers that `wrapper.h` reaches and that hold macros to bind.
pub const HEADERS: [&str; 7] = [
    "cuda_runtime_api.h",
    "driver_types.h",
    "curand.h",
    "cublas_api.h",
    "cublas_v2.h",
    "cublasLt.h",
    "cublasXt.h",
];

/// Reads `libraries` (`cudart`, and any of `curand` and `cublas`) from one release's headers.
/// Also gives the names that have no Rust form.
pub fn read(headers: &Headers, libraries: &[&str]) -> Result<(Api, Vec<String>), String> {
    let texts = HEADERS.map(|header| join_continued_lines(&headers.text(header)));
    let lines = texts.iter().flat_map(|text| text.lines());
    let defines: Vec<Define> = lines.filter_map(Define::parse).collect();
    let mut macros: Vec<&str> = Vec::new();
    for define in defines.iter().filter(|define| macro_type(define.name).is_some()) {
        if define.is_value(|word| macros.contains(&word)) && !macros.contains(&define.name) {
            macros.push(define.name);
        }
    }
    let listed: Vec<&str> = RUNTIME_FUNCTIONS.split_whitespace().chain(SHARED_TYPES).collect();
    let wanted = |name: &str| {
        name.starts_with("cublas") || name.starts_with("curand") || listed.contains(&name)
    };
    let request = Request { libraries, macros, macro_type: "long long" };
    let Translation { mut api, values, unsupported } =
        translate(&headers.run_bindgen(&request)?, Family::Cuda, &wanted);

    for name in NEVER_EXPORTED {
        api.items.remove(name);
    }
    for (name, value) in values {
        if let (Some(ty), Value::Integer(value)) = (macro_type(&name), value) {
            let value = integer_literal(value, ty, api.resolve(ty));
            api.insert(&name, String::new(), Kind::Constant { ty: ty.to_owned(), value });
        }
    }
    for Define { name, body } in defines {
        if name.starts_with("cublas") && matches!(api.kind(body), Some(Kind::Function(_))) {
            api.insert(name, String::new(), Kind::Alias(body.to_owned()));
        }
    }
    api.tidy_enums();
    let (major, minor) = release(&api).ok_or("cuda_runtime_api.h defines no CUDART_VERSION")?;
    docs::document_cuda(&mut api, &|_, _| format!("CUDA {major}.{minor}, the installed release"));
    Ok((api, unsupported))
}

/// The toolkit's major and minor version.
pub fn release(api: &Api) -> Option<(u64, u64)> {
    api.number("CUDART_VERSION").map(|version| (version / 1000, version % 1000 / 10))
}

/// Whether the constant tells which headers were read.
pub fn is_version_macro(name: &str) -> bool {
    ["CUBLAS_VER", "CURAND_VER", "CUDART_VER"].iter().any(|start| name.starts_with(start))
}

fn macro_type(name: &str) -> Option<&'static str> {
    MACRO_TYPES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, ty)| *ty)
}
