//! The libraries. The build script, the loader, the generator and xtask all read this one list.

/// The first three numbers of a version, with zeros for those that are not given.
pub type Version = [u32; 3];

pub const SUPPORTED: &str = "CUDA 11.8 to 13.x";

/// The major versions of CUDA that the bindings know, newest first.
pub const CUDA_MAJORS: [u32; 3] = [13, 12, 11];

/// The first CUDA major that drops the GPUs below this compute capability.
pub const LOWEST_CAPABILITY: (u32, [u32; 2]) = (13, [7, 5]);

/// One shared library.
pub struct Entry {
    pub title: &'static str,
    /// The file name without prefix, version and extension.
    pub stem: &'static str,
    /// The Cargo feature that turns it on.
    pub feature: &'static str,
    /// The extra of NVIDIA's `cuda-toolkit` wheel that brings it.
    pub wheel: Option<&'static str>,
    pub modules: &'static [Module],
    /// `None` for OpenCL, whose statuses are plain integers.
    pub status: Option<Status>,
    /// Whether releases differ in their functions' symbols or signatures, so that a call picks its
    /// way by the library in use.
    pub is_routed: bool,
    /// Whether it is of no use where the driver or the GPU is too old for its release.
    pub needs_gpu: bool,
    pub provider: Provider,
    /// How its `DEP_*` values start.
    pub prefix: &'static str,
    /// The variables that name the folder of the library, and of its header.
    pub variables: [&'static str; 2],
    /// A function that every release has.
    pub entry_point: &'static str,
    pub files: Files,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.stem == other.stem
    }
}

impl Entry {
    /// Whether it is a part of another library, as cuBLASLt is of cuBLAS.
    pub fn is_part(&self) -> bool {
        LIBRARIES.iter().flat_map(|it| it.files.parts).any(|part| part.stem == self.stem)
    }
}

/// Who installs a library. Those of one provider are sought together.
#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Toolkit,
    Driver,
    OpenCl,
}

/// What a library looks like on a disk. Lists have the newest first.
pub struct Files {
    pub sonames: &'static [&'static str],
    pub dlls: &'static [&'static str],
    /// If it is not numbered after the toolkit: its first version in each of [`CUDA_MAJORS`].
    pub own_numbering: Option<[Version; CUDA_MAJORS.len()]>,
    /// Its version in the oldest release that the ABI check covers.
    pub oldest_checked: Version,
    /// Functions that tell a file's version, each with the first version that has it.
    pub version_symbols: &'static [(Version, &'static str)],
    /// The header that stands for all, and states the version if one does.
    pub header: &'static str,
    /// Those in that header, in its order: one for 1000 × major + 10 × minor, or one for each part.
    pub version_macros: &'static [&'static str],
    /// Its folder under `nvidia/` in the wheels before CUDA 13.
    pub wheel_folder: Option<&'static str>,
    /// The other files without which it does not work, in the order to open them.
    pub parts: &'static [Part],
    /// The libraries that it opens by name for some calls, and can do without.
    pub helpers: &'static [&'static Entry],
    /// The stems of the other archives that its own archive needs.
    pub archives: &'static [&'static str],
    pub has_windows_archive: bool,
}

/// A file that must come from the same install as its library.
pub struct Part {
    pub stem: &'static str,
    /// Whether the library opens it by a name with the minor version, and is not linked to it.
    pub has_minor: bool,
}

const NO_FILES: Files = Files {
    sonames: &[],
    dlls: &[],
    own_numbering: None,
    oldest_checked: [0; 3],
    version_symbols: &[],
    header: "",
    version_macros: &[],
    wheel_folder: None,
    parts: &[],
    helpers: &[],
    archives: &[],
    has_windows_archive: false,
};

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

/// In link order: each before those that it needs.
pub static LIBRARIES: &[&Entry] =
    &[&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART, &NVRTC, &DRIVER, &OPENCL];

/// The library and module whose prefix fits the name best, with the rest of the name.
pub fn owner(name: &str) -> Option<(&'static Entry, &'static Module, &str)> {
    let mut best: Option<(&Entry, &Module, &str)> = None;
    for library in LIBRARIES {
        for module in library.modules {
            for rest in module.prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix)) {
                if best.is_none_or(|(.., longer)| rest.len() < longer.len()) {
                    best = Some((library, module, rest));
                }
            }
        }
    }
    best
}

/// Whether it is named like a function of one of the libraries, as `close` is not.
pub fn is_function(name: &str) -> bool {
    owner(name).is_some_and(|(.., rest)| rest.starts_with(|it: char| it.is_ascii_uppercase()))
}

/// Whether the macro tells which headers were read, as `CUBLAS_VER_BUILD` and `CUBLAS_VERSION` do.
pub fn is_version_macro(name: &str) -> bool {
    let mut listed = LIBRARIES.iter().flat_map(|library| library.files.version_macros);
    let start = |name| str::split_once(name, "_VER").map(|(start, _)| start);
    start(name).is_some() && listed.any(|it| start(it) == start(name))
}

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
        wheel_folder: Some("cuda_runtime"),
        has_windows_archive: true,
        ..NO_FILES
    },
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
        wheel_folder: Some("curand"),
        archives: &["culibos"],
        ..NO_FILES
    },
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
        wheel_folder: Some("cublas"),
        parts: &[Part { stem: "cublasLt", has_minor: false }],
        helpers: &[&NVRTC],
        archives: &["culibos"],
        ..NO_FILES
    },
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
        helpers: &[&NVRTC],
        ..NO_FILES
    },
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
        wheel_folder: Some("cuda_nvrtc"),
        parts: &[Part { stem: "nvrtc-builtins", has_minor: true }],
        archives: &["nvrtc-builtins_static", "nvptxcompiler_static"],
        has_windows_archive: true,
        ..NO_FILES
    },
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
};
