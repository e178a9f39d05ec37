//! The libraries. The build script, the loader, the generator and xtask all read this one list.

/// One shared library.
pub struct Entry {
    pub title: &'static str,
    /// The file name without prefix, version and extension.
    pub stem: &'static str,
    /// The Cargo feature that turns it on.
    pub feature: &'static str,
    /// The extra of NVIDIA's `cuda-toolkit` wheel that brings it.
    pub wheel: Option<&'static str>,
    pub is_routed: bool,
    pub modules: &'static [Module],
    /// `None` for OpenCL, whose statuses are plain integers.
    pub status: Option<Status>,
}

/// A module of this crate.
pub struct Module {
    pub name: &'static str,
    /// The headers whose items it defines. The first is the one that C programs include.
    pub headers: &'static [&'static str],
    /// How the names of its items start. The longest match of all modules counts.
    pub prefixes: &'static [&'static str],
}

/// The enum that a library's functions return, and its values that this crate gives itself.
pub struct Status {
    pub name: &'static str,
    pub library_missing: &'static str,
    pub function_missing: &'static str,
}

pub static LIBRARIES: [&Entry; 7] =
    [&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART, &NVRTC, &DRIVER, &OPENCL];

pub static CUDART: Entry = Entry {
    title: "the CUDA runtime",
    stem: "cudart",
    is_routed: true,
    feature: "cudart",
    wheel: Some("cudart"),
    modules: &[Module {
        name: "cudart",
        prefixes: &[
            "cuda",
            "CUDART_",
            "CUDA_IPC_HANDLE_SIZE",
            "cuComplex",
            "cuDoubleComplex",
            "cuFloatComplex",
            "libraryPropertyType",
            "__half",
            "__nv_bfloat16",
        ],
        headers: &[
            "cuda_runtime_api.h",
            "driver_types.h",
            "texture_types.h",
            "surface_types.h",
            "library_types.h",
        ],
    }],
    status: Some(Status {
        name: "cudaError",
        library_missing: "cudaErrorSharedObjectInitFailed",
        function_missing: "cudaErrorSharedObjectSymbolNotFound",
    }),
};

pub static CURAND: Entry = Entry {
    title: "cuRAND",
    stem: "curand",
    is_routed: false,
    feature: "curand",
    wheel: Some("curand"),
    modules: &[Module { name: "curand", prefixes: &["curand", "CURAND"], headers: &["curand.h"] }],
    status: Some(Status {
        name: "curandStatus",
        library_missing: "CURAND_STATUS_INITIALIZATION_FAILED",
        function_missing: "CURAND_STATUS_VERSION_MISMATCH",
    }),
};

const CUBLAS_STATUS: Status = Status {
    name: "cublasStatus_t",
    library_missing: "CUBLAS_STATUS_NOT_INITIALIZED",
    function_missing: "CUBLAS_STATUS_NOT_SUPPORTED",
};

pub static CUBLAS: Entry = Entry {
    title: "cuBLAS",
    stem: "cublas",
    is_routed: false,
    feature: "cublas",
    wheel: Some("cublas"),
    modules: &[
        Module {
            name: "cublas",
            prefixes: &["cublas", "CUBLAS"],
            headers: &["cublas_v2.h", "cublas_api.h"],
        },
        Module { name: "cublas_xt", prefixes: &["cublasXt", "CUBLASXT"], headers: &["cublasXt.h"] },
    ],
    status: Some(CUBLAS_STATUS),
};

pub static CUBLAS_LT: Entry = Entry {
    title: "cuBLASLt",
    stem: "cublasLt",
    is_routed: false,
    feature: "cublas",
    wheel: Some("cublas"),
    modules: &[Module {
        name: "cublas_lt",
        prefixes: &["cublasLt", "CUBLASLT"],
        headers: &["cublasLt.h"],
    }],
    status: Some(CUBLAS_STATUS),
};

pub static NVRTC: Entry = Entry {
    title: "NVRTC",
    stem: "nvrtc",
    is_routed: true,
    feature: "nvrtc",
    wheel: Some("nvrtc"),
    modules: &[Module { name: "nvrtc", prefixes: &["nvrtc", "NVRTC"], headers: &["nvrtc.h"] }],
    status: Some(Status {
        name: "nvrtcResult",
        library_missing: "NVRTC_ERROR_INTERNAL_ERROR",
        function_missing: "NVRTC_ERROR_INTERNAL_ERROR",
    }),
};

pub static DRIVER: Entry = Entry {
    title: "the CUDA driver",
    stem: "cuda",
    is_routed: true,
    feature: "driver",
    wheel: None,
    modules: &[Module {
        name: "driver",
        prefixes: &["cu", "CU", "cudaError_enum"],
        headers: &["cuda.h"],
    }],
    status: Some(Status {
        name: "cudaError_enum",
        library_missing: "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED",
        function_missing: "CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND",
    }),
};

pub static OPENCL: Entry = Entry {
    title: "OpenCL",
    stem: "OpenCL",
    is_routed: false,
    feature: "opencl",
    wheel: None,
    modules: &[Module {
        name: "opencl",
        prefixes: &["cl", "CL"],
        headers: &[
            "CL/cl.h",
            "CL/cl_platform.h",
            "CL/cl_gl.h",
            "CL/cl_egl.h",
            "CL/cl_ext.h",
            "CL/cl_va_api_media_sharing_intel.h",
            "CL/cl_d3d10.h",
            "CL/cl_d3d11.h",
            "CL/cl_dx9_media_sharing.h",
        ],
    }],
    status: None,
};
