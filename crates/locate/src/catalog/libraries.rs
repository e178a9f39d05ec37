//! The catalog's entries, one for each library.

use super::dependency::Dependency;
use super::dependency::Reach::{
    BehindShim, Linked, LinkedByArchive, OpenedByName, OpenedWithMinor, ReadsItsOutput,
};
use super::dependency::Versions::{
    AtLeastSameMinor, HasImportedFunctions, SameCudaMajor, SameInstall,
};
use super::entry::{AddOn, Archive, Entry, Files, Module, Provider, Status};

/// All libraries in link order: each comes before the libraries that it needs.
pub static LIBRARIES: &[&Entry] = &[
    &CUDNN, &NCCL, &CUSOLVER, &CUSPARSE, &CUBLAS, &CUBLAS_LT, &CUFFT, &CURAND, &CUDART, &NVRTC,
    &NVJITLINK, &DRIVER, &OPENCL,
];

const NO_FILES: Files = Files {
    sonames: &[],
    dlls: &[],
    own_numbering: None,
    oldest_checked: [0; 3],
    version_symbols: &[],
    header: "",
    version_macros: &[],
    wheel_dirs: &[],
    archive: ARCHIVE,
};

const ARCHIVE: Archive = Archive {
    suffix: "_static",
    package: "",
    advice: "",
    is_on_windows: false,
    has_ctors_sections: false,
};

const CULIBOS: Dependency = Dependency::archive("culibos");
const PTX_COMPILER: Dependency = Dependency::archive("nvptxcompiler_static");
/// The dependency of a library that compiles kernels while the program runs.
const OPTIONAL_NVRTC: Dependency = Dependency::optional("nvrtc", OpenedByName, SameCudaMajor);
const OPTIONAL_NVJITLINK: Dependency =
    Dependency::optional("nvJitLink", OpenedByName, SameCudaMajor);
const LINKED_NVJITLINK: Dependency =
    Dependency::required("nvJitLink", Linked, HasImportedFunctions);

pub static CUDART: Entry = Entry {
    title: "the CUDA runtime",
    stem: "cudart",
    feature: "cudart",
    wheel: Some("cudart"),
    modules: &[Module {
        name: "cudart",
        headers: &[
            "cuda_runtime_api.h",
            "driver_types.h",
            "texture_types.h",
            "surface_types.h",
            "library_types.h",
            "cuda_profiler_api.h",
            "cuda_gl_interop.h",
            "cuda_egl_interop.h",
            "cuda_vdpau_interop.h",
        ],
        prefixes: &[
            "cuda",
            "CUDART_",
            "CUDA_EGL_MAX_PLANES",
            "CUDA_IPC_HANDLE_SIZE",
            "CUDAlogLevel_enum",
            "CUexternalMemory_st",
            "CUexternalSemaphore_st",
            "cuComplex",
            "cuDoubleComplex",
            "cuFloatComplex",
            "libraryPropertyType",
            "__half",
            "__nv_bfloat16",
        ],
    }],
    status: Some(Status {
        name: "cudaError",
        library_missing: "cudaErrorSharedObjectInitFailed",
        function_missing: "cudaErrorSharedObjectSymbolNotFound",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUDART",
    variables: ["CUDART_LIB_DIR", "CUDART_INCLUDE_DIR"],
    entry_point: "cudaMalloc",
    files: Files {
        sonames: &["libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"],
        dlls: &["cudart64_13.dll", "cudart64_12.dll", "cudart64_110.dll"],
        oldest_checked: [11, 8, 0],
        version_symbols: &[
            ([13, 0, 0], "cudaLogsCurrent"),
            ([12, 0, 0], "cudaGetDeviceProperties_v2"),
            ([11, 8, 0], "cudaLaunchKernelExC"),
        ],
        header: "cuda_runtime_api.h",
        version_macros: &["CUDART_VERSION"],
        wheel_dirs: &["cuda_runtime"],
        archive: Archive {
            package: "cuda-cudart-static_linux-64=12.8.90",
            is_on_windows: true,
            ..ARCHIVE
        },
        ..NO_FILES
    },
    dependencies: &[],
};

pub static CURAND: Entry = Entry {
    title: "cuRAND",
    stem: "curand",
    feature: "curand",
    wheel: Some("curand"),
    modules: &[Module { name: "curand", headers: &["curand.h"], prefixes: &["curand", "CURAND"] }],
    status: Some(Status {
        name: "curandStatus",
        library_missing: "CURAND_STATUS_INITIALIZATION_FAILED",
        function_missing: "CURAND_STATUS_VERSION_MISMATCH",
    }),
    is_routed: false,
    needs_gpu: false,
    provider: Provider::Toolkit,
    prefix: "CURAND",
    variables: ["CURAND_LIB_DIR", "CURAND_INCLUDE_DIR"],
    entry_point: "curandGetVersion",
    files: Files {
        sonames: &["libcurand.so.11", "libcurand.so.10"],
        dlls: &["curand64_11.dll", "curand64_10.dll"],
        own_numbering: Some([[10, 4, 0], [10, 3, 1], [10, 2, 0]]),
        oldest_checked: [10, 3, 0],
        header: "curand.h",
        version_macros: &["CURAND_VER_MAJOR", "CURAND_VER_MINOR", "CURAND_VER_PATCH"],
        wheel_dirs: &["curand"],
        archive: Archive { package: "libcurand-static=10.3.9.90", ..ARCHIVE },
        ..NO_FILES
    },
    dependencies: &[CULIBOS],
};

pub static CUFFT: Entry = Entry {
    title: "cuFFT",
    stem: "cufft",
    feature: "cufft",
    wheel: Some("cufft"),
    modules: &[Module {
        name: "cufft",
        headers: &["cufftXt.h", "cufft.h", "cudalibxt.h"],
        prefixes: &[
            "cufft",
            "CUFFT",
            "cudaLibXt",
            "cudaXt",
            "CUDA_XT_",
            "libFormat",
            "MAX_CUDA_",
            "MAX_CUFFT_",
            "MAX_SHIM_",
        ],
    }],
    status: Some(Status {
        name: "cufftResult_t",
        library_missing: "CUFFT_SETUP_FAILED",
        function_missing: "CUFFT_NOT_SUPPORTED",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUFFT",
    variables: ["CUFFT_LIB_DIR", "CUFFT_INCLUDE_DIR"],
    entry_point: "cufftGetVersion",
    files: Files {
        sonames: &["libcufft.so.12", "libcufft.so.11", "libcufft.so.10"],
        dlls: &["cufft64_12.dll", "cufft64_11.dll", "cufft64_10.dll"],
        own_numbering: Some([[12, 0, 0], [11, 0, 0], [10, 1, 3]]),
        oldest_checked: [10, 9, 0],
        header: "cufft.h",
        version_macros: &["CUFFT_VER_MAJOR", "CUFFT_VER_MINOR", "CUFFT_VER_PATCH"],
        wheel_dirs: &["cufft"],
        archive: Archive {
            suffix: "_static_nocallback",
            package: "libcufft-static=11.3.3.83",
            advice: "with CUDA 13, use `shared` or `runtime` mode, because its only archive, \
                libcufft_static.a, needs a device link by nvcc",
            ..ARCHIVE
        },
        ..NO_FILES
    },
    dependencies: &[OPTIONAL_NVRTC, OPTIONAL_NVJITLINK, CULIBOS],
};

const CUBLAS_STATUS: Status = Status {
    name: "cublasStatus_t",
    library_missing: "CUBLAS_STATUS_NOT_INITIALIZED",
    function_missing: "CUBLAS_STATUS_NOT_SUPPORTED",
};

pub static CUBLAS: Entry = Entry {
    title: "cuBLAS",
    stem: "cublas",
    feature: "cublas",
    wheel: Some("cublas"),
    modules: &[
        Module {
            name: "cublas",
            headers: &["cublas_v2.h", "cublas_api.h"],
            prefixes: &["cublas", "CUBLAS"],
        },
        Module { name: "cublas_xt", headers: &["cublasXt.h"], prefixes: &["cublasXt", "CUBLASXT"] },
    ],
    status: Some(CUBLAS_STATUS),
    is_routed: false,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUBLAS",
    variables: ["CUBLAS_LIB_DIR", "CUBLAS_INCLUDE_DIR"],
    entry_point: "cublasCreate_v2",
    files: Files {
        sonames: &["libcublas.so.13", "libcublas.so.12", "libcublas.so.11"],
        dlls: &["cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"],
        oldest_checked: [11, 11, 0],
        header: "cublas_api.h",
        version_macros: &["CUBLAS_VER_MAJOR", "CUBLAS_VER_MINOR", "CUBLAS_VER_PATCH"],
        wheel_dirs: &["cublas"],
        archive: Archive { package: "libcublas-static=12.8.4.1", ..ARCHIVE },
        ..NO_FILES
    },
    dependencies: &[Dependency::required("cublasLt", Linked, SameInstall), OPTIONAL_NVRTC, CULIBOS],
};

pub static CUBLAS_LT: Entry = Entry {
    title: "cuBLASLt",
    stem: "cublasLt",
    feature: "cublas",
    wheel: Some("cublas"),
    modules: &[Module {
        name: "cublas_lt",
        headers: &["cublasLt.h"],
        prefixes: &["cublasLt", "CUBLASLT"],
    }],
    status: Some(CUBLAS_STATUS),
    is_routed: false,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUBLAS",
    variables: ["CUBLAS_LIB_DIR", "CUBLAS_INCLUDE_DIR"],
    entry_point: "cublasLtCreate",
    files: Files {
        sonames: &["libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so.11"],
        dlls: &["cublasLt64_13.dll", "cublasLt64_12.dll", "cublasLt64_11.dll"],
        oldest_checked: [11, 11, 0],
        header: "cublasLt.h",
        ..NO_FILES
    },
    dependencies: &[OPTIONAL_NVRTC],
};

pub static CUSPARSE: Entry = Entry {
    title: "cuSPARSE",
    stem: "cusparse",
    feature: "cusparse",
    wheel: Some("cusparse"),
    modules: &[Module {
        name: "cusparse",
        headers: &["cusparse.h"],
        prefixes: &["cusparse", "CUSPARSE"],
    }],
    status: Some(Status {
        name: "cusparseStatus_t",
        library_missing: "CUSPARSE_STATUS_NOT_INITIALIZED",
        function_missing: "CUSPARSE_STATUS_NOT_SUPPORTED",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUSPARSE",
    variables: ["CUSPARSE_LIB_DIR", "CUSPARSE_INCLUDE_DIR"],
    entry_point: "cusparseCreate",
    files: Files {
        sonames: &["libcusparse.so.12", "libcusparse.so.11"],
        dlls: &["cusparse64_12.dll", "cusparse64_11.dll"],
        own_numbering: Some([[12, 6, 0], [12, 0, 0], [11, 0, 0]]),
        oldest_checked: [11, 7, 5],
        // An earlier release's CUDA version is read from the nvJitLink that it is linked to.
        version_symbols: &[([12, 8, 1], "cusparseSpGEAM"), ([12, 7, 2], "cusparseSpMVOp")],
        header: "cusparse.h",
        version_macros: &["CUSPARSE_VER_MAJOR", "CUSPARSE_VER_MINOR", "CUSPARSE_VER_PATCH"],
        wheel_dirs: &["cusparse"],
        archive: Archive {
            package: "libcusparse-static=12.5.8.93",
            // The archives that nvJitLink's archive needs.
            has_ctors_sections: true,
            ..ARCHIVE
        },
    },
    dependencies: &[
        // It is linked to nvJitLink from CUDA 12.0 to 13.0, and later opens it by name.
        LINKED_NVJITLINK,
        OPTIONAL_NVJITLINK,
        Dependency::archive("nvJitLink_static").since([12, 0, 0]),
        PTX_COMPILER.since([12, 0, 0]),
        CULIBOS,
    ],
};

pub static CUSOLVER: Entry = Entry {
    title: "cuSOLVER",
    stem: "cusolver",
    feature: "cusolver",
    wheel: Some("cusolver"),
    modules: &[Module {
        name: "cusolver",
        headers: &["cusolverDn.h", "cusolverSp.h", "cusolverRf.h", "cusolver_common.h"],
        prefixes: &["cusolver", "CUSOLVER"],
    }],
    status: Some(Status {
        name: "cusolverStatus_t",
        library_missing: "CUSOLVER_STATUS_NOT_INITIALIZED",
        function_missing: "CUSOLVER_STATUS_NOT_SUPPORTED",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::Toolkit,
    prefix: "CUSOLVER",
    variables: ["CUSOLVER_LIB_DIR", "CUSOLVER_INCLUDE_DIR"],
    entry_point: "cusolverDnCreate",
    files: Files {
        sonames: &["libcusolver.so.12", "libcusolver.so.11"],
        dlls: &["cusolver64_12.dll", "cusolver64_11.dll"],
        own_numbering: Some([[12, 0, 0], [11, 4, 2], [11, 0, 0]]),
        oldest_checked: [11, 4, 1],
        header: "cusolver_common.h",
        version_macros: &["CUSOLVER_VER_MAJOR", "CUSOLVER_VER_MINOR", "CUSOLVER_VER_PATCH"],
        wheel_dirs: &["cusolver"],
        archive: Archive { package: "libcusolver-static=11.7.3.90", ..ARCHIVE },
        ..NO_FILES
    },
    dependencies: &[
        Dependency::required("cublas", Linked, HasImportedFunctions),
        Dependency::required("cusparse", Linked, HasImportedFunctions),
        LINKED_NVJITLINK,
        // This archive and cuSOLVER's own need each other.
        Dependency::archive("cusolver_lapack_static"),
        Dependency::archive("cusolver_static"),
        // A toolkit has METIS under either name, or under both.
        Dependency::optional("cusolver_metis_static", LinkedByArchive, SameCudaMajor),
        Dependency::optional("metis_static", LinkedByArchive, SameCudaMajor),
        CULIBOS,
    ],
};

pub static NVRTC: Entry = Entry {
    title: "NVRTC",
    stem: "nvrtc",
    feature: "nvrtc",
    wheel: Some("nvrtc"),
    modules: &[Module { name: "nvrtc", headers: &["nvrtc.h"], prefixes: &["nvrtc", "NVRTC"] }],
    status: Some(Status {
        name: "nvrtcResult",
        library_missing: "NVRTC_ERROR_INTERNAL_ERROR",
        function_missing: "NVRTC_ERROR_INTERNAL_ERROR",
    }),
    is_routed: true,
    needs_gpu: false,
    provider: Provider::Toolkit,
    prefix: "NVRTC",
    variables: ["NVRTC_LIB_DIR", "NVRTC_INCLUDE_DIR"],
    entry_point: "nvrtcVersion",
    files: Files {
        sonames: &[
            "libnvrtc.so.13",
            "libnvrtc.so.12",
            "libnvrtc.so.11.2",
            "libnvrtc.so.11.1",
            "libnvrtc.so.11.0",
        ],
        dlls: &[
            "nvrtc64_130_0.dll",
            "nvrtc64_120_0.dll",
            "nvrtc64_112_0.dll",
            "nvrtc64_111_0.dll",
            "nvrtc64_110_0.dll",
        ],
        oldest_checked: [11, 8, 0],
        header: "nvrtc.h",
        wheel_dirs: &["cuda_nvrtc"],
        archive: Archive {
            package: "cuda-nvrtc-static=12.8.93",
            is_on_windows: true,
            has_ctors_sections: true,
            ..ARCHIVE
        },
        ..NO_FILES
    },
    dependencies: &[
        Dependency::required("nvrtc-builtins", OpenedWithMinor, SameInstall),
        Dependency::optional("nvJitLink", ReadsItsOutput, AtLeastSameMinor),
        Dependency::archive("nvrtc-builtins_static"),
        PTX_COMPILER,
    ],
};

pub static NVJITLINK: Entry = Entry {
    title: "nvJitLink",
    stem: "nvJitLink",
    feature: "nvjitlink",
    wheel: Some("nvjitlink"),
    modules: &[Module {
        name: "nvjitlink",
        headers: &["nvJitLink.h"],
        prefixes: &["nvJitLink", "NVJITLINK"],
    }],
    status: Some(Status {
        name: "nvJitLinkResult",
        library_missing: "NVJITLINK_ERROR_INTERNAL",
        function_missing: "NVJITLINK_ERROR_INTERNAL",
    }),
    is_routed: true,
    needs_gpu: false,
    provider: Provider::Toolkit,
    prefix: "NVJITLINK",
    variables: ["NVJITLINK_LIB_DIR", "NVJITLINK_INCLUDE_DIR"],
    entry_point: "nvJitLinkCreate",
    files: Files {
        sonames: &["libnvJitLink.so.13", "libnvJitLink.so.12"],
        dlls: &["nvJitLink_130_0.dll", "nvJitLink_120_0.dll"],
        oldest_checked: [12, 0, 0],
        version_symbols: &[
            ([13, 0, 0], "__nvJitLinkCreate_13_0"),
            ([12, 0, 0], "__nvJitLinkCreate_12_0"),
        ],
        header: "nvJitLink.h",
        wheel_dirs: &["nvjitlink"],
        archive: Archive {
            package: "libnvjitlink-static=12.8.93",
            is_on_windows: true,
            has_ctors_sections: true,
            ..ARCHIVE
        },
        ..NO_FILES
    },
    dependencies: &[PTX_COMPILER],
};

pub static DRIVER: Entry = Entry {
    title: "the CUDA driver",
    stem: "cuda",
    feature: "driver",
    wheel: None,
    modules: &[Module {
        name: "driver",
        headers: &["cuda.h", "cudaProfiler.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h"],
        prefixes: &["cu", "CU", "cudaError_enum", "cl_context_flags", "cl_event_flags"],
    }],
    status: Some(Status {
        name: "cudaError_enum",
        library_missing: "CUDA_ERROR_SHARED_OBJECT_INIT_FAILED",
        function_missing: "CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::Driver,
    prefix: "CUDA_DRIVER",
    variables: ["CUDA_DRIVER_LIB_DIR", "CUDA_DRIVER_INCLUDE_DIR"],
    entry_point: "cuDriverGetVersion",
    files: Files {
        sonames: &["libcuda.so.1"],
        dlls: &["nvcuda.dll"],
        header: "cuda.h",
        version_macros: &["CUDA_VERSION"],
        ..NO_FILES
    },
    dependencies: &[],
};

pub static OPENCL: Entry = Entry {
    title: "OpenCL",
    stem: "OpenCL",
    feature: "opencl",
    wheel: None,
    modules: &[Module {
        name: "opencl",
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
            "CL/cl_function_types.h",
            "CL/cl_icd.h",
            "CL/cl_layer.h",
        ],
        prefixes: &["cl", "CL", "pfn_cl"],
    }],
    status: None,
    is_routed: false,
    needs_gpu: false,
    provider: Provider::OpenCl,
    prefix: "OPENCL",
    variables: ["OPENCL_LIB_DIR", "OPENCL_INCLUDE_DIR"],
    entry_point: "clGetPlatformIDs",
    files: Files {
        sonames: &["libOpenCL.so.1", "libOpenCL.so"],
        dlls: &["OpenCL.dll"],
        header: "CL/cl.h",
        ..NO_FILES
    },
    dependencies: &[],
};

pub static NCCL: Entry = Entry {
    title: "NCCL",
    stem: "nccl",
    feature: "nccl",
    wheel: Some("nvidia-nccl"),
    modules: &[Module { name: "nccl", headers: &["nccl.h"], prefixes: &["nccl", "NCCL", "pnccl"] }],
    status: Some(Status {
        name: "ncclResult_t",
        library_missing: "ncclSystemError",
        function_missing: "ncclInvalidUsage",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::AddOn(&AddOn {
        releases: "cu12 2.18.1 2.18.3 2.19.3 2.20.5 2.21.5 2.22.3 2.23.4 2.24.3 2.25.1 2.26.5 cu13 2.27.7 \
            2.28.3 2.28.7 2.28.9 2.29.2 2.29.7 2.30.3 2.30.4 2.30.7 2.31.2 2.32.7",
        other_packages: "conda-forge's nccl or NVIDIA's libnccl2",
        roots: &["NCCL_HOME", "NCCL_ROOT"],
        subdirs: &["build"],
        windows_dir: None,
        version_file: "nccl",
        version_markers: ["+cuda"; 2],
        required_defines: &["NCCL_OS_LINUX"],
    }),
    prefix: "NCCL",
    variables: ["NCCL_LIB_DIR", "NCCL_INCLUDE_DIR"],
    entry_point: "ncclGetVersion",
    files: Files {
        sonames: &["libnccl.so.2"],
        oldest_checked: [2, 18, 0],
        header: "nccl.h",
        version_macros: &["NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"],
        wheel_dirs: &["nccl"],
        ..NO_FILES
    },
    dependencies: &[],
};

/// The sub-library of cuDNN that its JIT package lacks, and that brings in most of the others.
pub const PRECOMPILED: &str = "cudnn_engines_precompiled";

pub static CUDNN: Entry = Entry {
    title: "cuDNN",
    stem: "cudnn",
    feature: "cudnn",
    wheel: Some("nvidia-cudnn"),
    modules: &[Module {
        name: "cudnn",
        headers: &[
            "cudnn.h",
            "cudnn_version.h",
            "cudnn_graph.h",
            "cudnn_ops.h",
            "cudnn_adv.h",
            "cudnn_cnn.h",
            "cudnn_subquadratic_ops.h",
            "cudnn_gnn_ops.h",
        ],
        prefixes: &["cudnn", "CUDNN"],
    }],
    status: Some(Status {
        name: "cudnnStatus_t",
        library_missing: "CUDNN_STATUS_NOT_INITIALIZED",
        function_missing: "CUDNN_STATUS_NOT_SUPPORTED",
    }),
    is_routed: true,
    needs_gpu: true,
    provider: Provider::AddOn(&AddOn {
        releases: "cu12 9.0.0.312 9.1.0.70 9.2.0.82 9.3.0.75 9.4.0.58 9.5.0.50 9.6.0.74 9.7.0.66 \
            9.8.0.87 9.9.0.52 9.10.0.56 9.10.1.4 9.11.0.98 9.13.0.50 9.14.0.64 9.15.0.57 9.17.0.29 \
            9.18.0.77 9.20.0.48 9.21.0.82 9.22.0.52 9.23.0.39 9.24.0.43 9.25.1.1 9.26.0.51 9.27.0.42 \
            cu13 9.28.0.42 9.29.0.40",
        other_packages: "conda-forge's cudnn or NVIDIA's libcudnn9",
        roots: &["CUDNN_PATH", "CUDNN_HOME", "CUDNN_ROOT"],
        subdirs: &[],
        windows_dir: Some("CUDNN"),
        // The end of the name of the cuBLASLt that cuDNN opens. The scan for it stops at each occurrence
        // of its first letter, so it starts at a letter that is rare in machine code.
        version_file: "cudnn_adv",
        version_markers: ["lasLt.so.", "lasLt64_"],
        required_defines: &[],
    }),
    prefix: "CUDNN",
    variables: ["CUDNN_LIB_DIR", "CUDNN_INCLUDE_DIR"],
    entry_point: "cudnnGetVersion",
    files: Files {
        sonames: &["libcudnn.so.9"],
        dlls: &["cudnn64_9.dll"],
        oldest_checked: [9, 0, 0],
        version_symbols: &[([9, 22, 0], "cudnnCausalConv1dForward")],
        header: "cudnn_version.h",
        version_macros: &["CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"],
        wheel_dirs: &["cudnn", "cudnn_jit"],
        ..NO_FILES
    },
    dependencies: &[
        Dependency::required("cudnn_graph", BehindShim, SameInstall),
        Dependency::optional("cudnn_ops", BehindShim, SameInstall),
        Dependency::optional("cudnn_cnn", BehindShim, SameInstall),
        Dependency::optional("cudnn_adv", BehindShim, SameInstall),
        Dependency::optional("cudnn_ext", BehindShim, SameInstall).since([9, 22, 0]),
        Dependency::optional(PRECOMPILED, OpenedByName, SameInstall),
        Dependency::optional("cudnn_heuristic", OpenedByName, SameInstall)
            .needed_by(&[PRECOMPILED]),
        Dependency::optional("cudnn_engines_runtime_compiled", OpenedByName, SameInstall),
        Dependency::optional("cudnn_engines_tensor_ir", OpenedByName, SameInstall)
            .since([9, 21, 0])
            .needed_by(&[PRECOMPILED]),
        Dependency::required("cublasLt", OpenedByName, SameCudaMajor)
            .needed_by(&[PRECOMPILED, "cudnn_adv"]),
        OPTIONAL_NVRTC,
    ],
};
