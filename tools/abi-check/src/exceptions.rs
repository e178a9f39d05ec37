//! Every place where the check asks for less than equality, and why.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Only Rust has the item. It is named by its path or by its source file.
    Written,
    /// Only C has the item.
    Unbound,
    /// Only C has the item, and only on Windows.
    UnboundOnWindows,
    /// The item need agree with only one of the releases that have it.
    Varies,
    /// A pointer to the struct may go to a library that knows only the struct's first fields.
    Grew,
    /// Older headers name the function's parameters in another order.
    Misnamed,
    /// A release may export the function without declaring it, which leaves no signature to compare.
    Undeclared,
    /// Rust shows only the first member of a union.
    FirstMember,
    /// Rust has an integer for this enum. Only other targets need it.
    Integer,
    /// The C enum may be bound as a Rust enum.
    RustEnum,
}

pub struct Exception {
    pub rule: Rule,
    /// Separated by spaces. A `*` is any text, and `<version>` any version macro of the catalog.
    names: &'static str,
    pub reason: &'static str,
}

pub const ALL: &[Exception] = &[
    Exception {
        rule: Rule::Written,
        names: "Library LoadError LoadErrorKind UnknownEnumValue Version
            *::FILE *::load *::load_from nvrtc::include_dirs status::Check opencl::FPConfig* opencl::ParseFPConfigError
            opencl::ExtensionError opencl::error_name",
        reason: "the crate's own items, which C does not have",
    },
    Exception {
        rule: Rule::Written,
        names: "src/opencl/version.rs src/cudnn/status_codes.rs",
        reason: "functions for C's macros with parameters, which the crate's tests cover",
    },
    Exception {
        rule: Rule::Written,
        names: "src/opencl/vendor.rs",
        reason: "vendors' constants and types that Khronos's headers lack",
    },
    Exception {
        rule: Rule::Unbound,
        names: "cl_* __CL_* CL_HAS_* CL_VERSION_1_* CL_VERSION_2_* CL_VERSION_3_*
            CL_TARGET_OPENCL_VERSION CL_PROGRAM_STRING_DEBUG_INFO __CUDART_API_VERSION RESOURCE_ABI_*
            MAX_PLANES",
        reason: "macros that configure the headers, and are not values of the API",
    },
    Exception {
        rule: Rule::Unbound,
        names: "cufftXtSetDistribution",
        reason: "a function of cuFFTMp, which has two signatures under one soname",
    },
    Exception {
        rule: Rule::Unbound,
        names: "clGetLayerInfo clInitLayer* clDeinitLayer",
        reason: "functions that an OpenCL layer exports, and no program calls",
    },
    Exception {
        rule: Rule::Unbound,
        names: "cublasMigrateComputeType cudaDevicePropDontCare cudaDevAttrMax",
        reason: "a C++ helper, an initialiser, and a Rust enum's count",
    },
    Exception {
        rule: Rule::UnboundOnWindows,
        names: "cudaWGLGetDevice",
        reason: "a function that only Windows has",
    },
    Exception {
        rule: Rule::Varies,
        names: "<version> *_EXTENSION_VERSION *_INITIALIZER",
        reason: "version macros, and the initialisers that hold one",
    },
    Exception {
        rule: Rule::Varies,
        names: "CUBLASLT_*_END CU_DEVICE_ATTRIBUTE_MAX CU_FUNC_ATTRIBUTE_MAX CU_LIMIT_MAX
            CU_JIT_NUM_OPTIONS cudaFuncAttributeMax cudaGraphNodeTypeCount CU_CTX_FLAGS_MASK cudaDeviceMask
            CU_COREDUMP_MAX CU_COREDUMP_LIGHTWEIGHT_FLAGS CU_EGL_COLOR_FORMAT_MAX ncclNumResults ncclNumTypes
            CUDNN_*_TYPE_COUNT* MAX_CUFFT_ERROR",
        reason: "counts and masks, which grow with their enums",
    },
    Exception {
        rule: Rule::Varies,
        names: "CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
            CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR CUDNN_ATTR_KERNEL_CACHE_IS_ENGINECFG_KERNEL_CACHED
            CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR CUDNN_BACKEND_OPERATION_BLOCK_SCALE_* CUDNN_BACKEND_OPERATION_*_BAND_MATRIX_*",
        reason: "values that a release renumbered",
    },
    Exception {
        rule: Rule::Varies,
        names: "NVJITLINK_ERROR_NULL_INPUT NVJITLINK_ERROR_INCORRECT_INPUT_TYPE NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS NVJITLINK_ERROR_ARCH_MISMATCH
            NVJITLINK_ERROR_OUTDATED_LIBRARY NVJITLINK_ERROR_MISSING_FATBIN",
        reason: "statuses of CUDA 13, whose names are macros for other statuses in CUDA 12",
    },
    Exception {
        rule: Rule::Grew,
        names: "cublasLt*Opaque_t CUDA_KERNEL_NODE_PARAMS_v2_st cudaFuncAttributes cudaPointerAttributes
            cudaExternalMemory*Desc cudaExternalSemaphoreHandleDesc cudaResourceDesc
            cudaResourceViewDesc cudaTextureDesc cudnnGnnCscGraph_t ncclConfig_t ncclCollConfig_t",
        reason: "structs that grew at their end, and that are never passed as arrays",
    },
    Exception {
        rule: Rule::Misnamed,
        names: "cudaGraphKernelNodeCopyAttributes",
        reason: "a function whose two parameters are misnamed before CUDA 13",
    },
    Exception {
        rule: Rule::Undeclared,
        names: "cudnnBackendUpdateCudaGraph ncclParam* pncclParam*",
        reason: "functions that cuDNN 9.2 and NCCL 2.30.3 export early, with the parameters that were declared later",
    },
    Exception {
        rule: Rule::Integer,
        names: "_D3DFORMAT DXGI_FORMAT",
        reason: "Direct3D's enums, on Windows, which are bound as integers",
    },
    Exception {
        rule: Rule::RustEnum,
        names: "cudaDeviceAttr cudaDeviceP2PAttr cudaLimit cudaMemPoolAttr cudaMemcpyKind
            libraryPropertyType_t curandDirectionVectorSet curandMethod curandOrdering curandRngType
            cublasComputeType_t cublasDiagType_t cublasFillMode_t cublasGemmAlgo_t cublasOperation_t
            cublasSideMode_t cublasLtEmulationDescAttributes_t cublasLtMatmulAlgoCapAttributes_t
            cublasLtMatmulAlgoConfigAttributes_t cublasLtMatmulDescAttributes_t
            cublasLtMatmulPreferenceAttributes_t cublasLtMatrixLayoutAttribute_t
            cublasLtMatrixTransformDescAttributes_t cublasXtBlasOp_t cublasXtOpType_t",
        reason: "Rust enums, which were released as such and which only the caller writes",
    },
    Exception {
        rule: Rule::FirstMember,
        names: "cl_*2 cl_*4 cl_*8 cl_*16",
        reason: "OpenCL's vectors, unions whose other members are views of the first",
    },
];

impl Exception {
    pub fn patterns(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_whitespace()
    }
}

pub fn pattern_for(rule: Rule, name: &str) -> Option<&'static str> {
    let exceptions = ALL.iter().filter(|exception| exception.rule == rule);
    exceptions.flat_map(Exception::patterns).find(|pattern| matches(pattern, name))
}

pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, rest)) => name
            .strip_prefix(start)
            .is_some_and(|name| (0..=name.len()).any(|skipped| matches(rest, &name[skipped..]))),
        None if pattern == "<version>" => locate::catalog::is_version_macro(name),
        None => pattern == name,
    }
}
