//! The libraries, and what their files are called.

use std::path::Path;

use super::files::name;
use super::releases::{DLLS, SHARED_OBJECTS};
use super::target::Os;

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    Cudart,
    Curand,
    Cublas,
    CublasLt,
    OpenCl,
    Nvrtc,
    Driver,
}

/// Which of a library's files is sought.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Shared,
    /// What a Windows linker needs in place of the DLL.
    Import,
    Static,
    Header,
}

pub struct Facts {
    pub title: &'static str,
    /// The file name without prefix, version and extension.
    pub stem: &'static str,
    /// How its variables start.
    pub prefix: &'static str,
    pub header: &'static str,
    /// A function that every release has.
    pub entry_point: &'static str,
    lib_dir: &'static str,
    include_dir: &'static str,
    import_library: &'static str,
    archive: &'static str,
    windows_archive: &'static str,
}

macro_rules! facts {
    ($title:literal, $stem:literal, $prefix:literal, $header:literal, $entry_point:literal) => {
        Facts {
            title: $title,
            stem: $stem,
            prefix: $prefix,
            header: $header,
            entry_point: $entry_point,
            lib_dir: concat!($prefix, "_LIB_DIR"),
            include_dir: concat!($prefix, "_INCLUDE_DIR"),
            import_library: concat!($stem, ".lib"),
            archive: concat!("lib", $stem, "_static.a"),
            windows_archive: concat!($stem, "_static.lib"),
        }
    };
}

static FACTS: [Facts; 7] = [
    facts!("the CUDA runtime", "cudart", "CUDART", "cuda_runtime_api.h", "cudaMalloc"),
    facts!("cuRAND", "curand", "CURAND", "curand.h", "curandGetVersion"),
    facts!("cuBLAS", "cublas", "CUBLAS", "cublas_api.h", "cublasCreate_v2"),
    facts!("cuBLASLt", "cublasLt", "CUBLAS", "cublasLt.h", "cublasLtCreate"),
    facts!("OpenCL", "OpenCL", "OPENCL", "CL/cl.h", "clGetPlatformIDs"),
    facts!("NVRTC", "nvrtc", "NVRTC", "nvrtc.h", "nvrtcVersion"),
    facts!("the CUDA driver", "cuda", "CUDA_DRIVER", "cuda.h", "cuInit"),
];

impl Component {
    pub const fn of(entry: &crate::catalog::Entry) -> Component {
        match entry.stem.as_bytes() {
            b"cudart" => Self::Cudart,
            b"curand" => Self::Curand,
            b"cublas" => Self::Cublas,
            b"cublasLt" => Self::CublasLt,
            b"nvrtc" => Self::Nvrtc,
            b"cuda" => Self::Driver,
            _ => Self::OpenCl,
        }
    }

    pub fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    /// The variable that names the folder of this form.
    pub fn variable(self, form: Form) -> &'static str {
        if form == Form::Header { self.facts().include_dir } else { self.facts().lib_dir }
    }

    /// The names that the supported releases use, newest first.
    pub fn file_names(self, form: Form, os: Os) -> &'static [&'static str] {
        let facts = self.facts();
        core::slice::from_ref(match (form, self, os) {
            (Form::Header, ..) => &facts.header,
            (Form::Import, ..) => &facts.import_library,
            (Form::Static, _, Os::Windows) => &facts.windows_archive,
            (Form::Static, ..) => &facts.archive,
            (Form::Shared, Self::OpenCl, Os::Windows) => &"OpenCL.dll",
            (Form::Shared, Self::OpenCl, Os::Apple) => return &["libOpenCL.dylib", "OpenCL"],
            (Form::Shared, Self::OpenCl, Os::Elf) => return &["libOpenCL.so.1", "libOpenCL.so"],
            (Form::Shared, Self::Driver, _) => &"libcuda.so.1",
            (Form::Shared, Self::Nvrtc, _) => {
                return &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"];
            }
            (Form::Shared, _, Os::Windows) => return DLLS[self as usize],
            (Form::Shared, ..) => return SHARED_OBJECTS[self as usize],
        })
    }

    /// Whether the file is named like this shared library, of any release.
    pub fn is_file(self, os: Os, file: &Path) -> bool {
        let ([b'l', b'i', b'b', name @ ..] | name) = name(file);
        let stem = self.facts().stem.as_bytes();
        match (name.split_at_checked(stem.len()), os) {
            (Some((start, _)), _) if !start.eq_ignore_ascii_case(stem) => false,
            (Some((_, [b'.', ..] | [b'6', b'4', b'_', ..])), Os::Windows) => {
                name.ends_with(b".dll") || name.ends_with(b".DLL")
            }
            (Some((_, rest)), Os::Apple) => rest.is_empty() || rest.ends_with(b".dylib"),
            (Some((_, b".so" | [b'.', b's', b'o', b'.', ..])), Os::Elf) => true,
            _ => false,
        }
    }
}
