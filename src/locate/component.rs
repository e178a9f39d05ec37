//! The libraries, and what their files are called on each target.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::releases::{CUBLAS_MAJORS, CUDART_MAJORS, CURAND_MAJORS};

/// It lives in dyld's shared cache, and not on the disk.
pub const OPENCL_FRAMEWORK: &str = "/System/Library/Frameworks/OpenCL.framework";

#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    Cudart,
    Curand,
    Cublas,
    CublasLt,
    OpenCl,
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

/// The machine that will run the program, in the words of `target_os` and `target_arch`.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub os: &'a str,
    pub arch: &'a str,
}

impl Component {
    /// The file name without prefix, version and extension.
    pub fn stem(self) -> &'static str {
        ["cudart", "curand", "cublas", "cublasLt", "OpenCL"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["the CUDA runtime", "cuRAND", "cuBLAS", "cuBLASLt", "OpenCL"][self as usize]
    }

    /// How its variables start.
    pub fn prefix(self) -> &'static str {
        ["CUDART", "CURAND", "CUBLAS", "CUBLAS", "OPENCL"][self as usize]
    }

    pub fn header(self) -> &'static str {
        ["cuda_runtime_api.h", "curand.h", "cublas_api.h", "cublasLt.h", "CL/cl.h"][self as usize]
    }

    /// A function that every release has.
    pub fn entry_point(self) -> &'static str {
        ["cudaMalloc", "curandGetVersion", "cublasCreate_v2", "cublasLtCreate", "clGetPlatformIDs"]
            [self as usize]
    }

    /// The variable that names the folder of this form.
    pub fn variable(self, form: Form) -> String {
        format!("{}_{}_DIR", self.prefix(), if form == Form::Header { "INCLUDE" } else { "LIB" })
    }

    /// The names that the supported releases use, newest first.
    pub fn file_names(self, form: Form, target: Target) -> Vec<String> {
        let stem = self.stem();
        let majors = match (form, self, target.os) {
            (Form::Header, ..) => return vec![self.header().into()],
            (Form::Import, ..) => return vec![format!("{stem}.lib")],
            (Form::Static, _, "windows") => return vec![format!("{stem}_static.lib")],
            (Form::Static, ..) => return vec![format!("lib{stem}_static.a")],
            (_, Self::OpenCl, "windows") => return vec!["OpenCL.dll".into()],
            (_, Self::OpenCl, "macos") => return vec!["libOpenCL.dylib".into(), "OpenCL".into()],
            (_, Self::OpenCl, _) => return vec!["libOpenCL.so.1".into(), "libOpenCL.so".into()],
            (_, Self::Cudart, _) => CUDART_MAJORS,
            (_, Self::Curand, _) => CURAND_MAJORS,
            (_, Self::Cublas | Self::CublasLt, _) => CUBLAS_MAJORS,
        };
        let mut names = Vec::new();
        for &major in majors {
            names.push(match (self == Self::Cudart && major == 11, target.is_windows()) {
                (true, true) => "cudart64_110.dll".into(),
                (true, false) => "libcudart.so.11.0".into(),
                (false, true) => format!("{stem}64_{major}.dll"),
                (false, false) => format!("lib{stem}.so.{major}"),
            });
        }
        names
    }

    /// Whether the file is named like this shared library, of any release.
    pub fn is_file(self, target: Target, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
        let name = name.strip_prefix(b"lib").unwrap_or(&name);
        let Some(rest) = name.strip_prefix(self.stem().to_ascii_lowercase().as_bytes()) else {
            return false;
        };
        match target.os {
            "windows" => rest == b".dll" || (rest.starts_with(b"64_") && rest.ends_with(b".dll")),
            "macos" => rest.is_empty() || rest.ends_with(b".dylib"),
            _ => rest == b".so" || rest.starts_with(b".so."),
        }
    }
}

impl Target<'_> {
    pub fn is_windows(self) -> bool {
        self.os == "windows"
    }

    /// Debian's name for the target's library folders.
    pub fn multiarch(self) -> String {
        match self.arch {
            "x86" => "i386-linux-gnu".into(),
            "arm" => "arm-linux-gnueabihf".into(),
            "powerpc64" => "powerpc64le-linux-gnu".into(),
            arch => format!("{arch}-linux-gnu"),
        }
    }

    /// Whether the file exists, and is not an ELF file for another processor.
    pub fn can_use(self, file: &Path) -> bool {
        if !file.is_file() {
            return self.os == "macos" && file == Path::new(OPENCL_FRAMEWORK).join("OpenCL");
        }
        let machine = match self.arch {
            "x86" => 3,
            "powerpc64" => 21,
            "arm" => 40,
            "x86_64" => 62,
            "aarch64" => 183,
            "riscv64" => 243,
            _ => return true,
        };
        let mut header = [0; 20];
        let is_read = File::open(file).and_then(|mut file| file.read_exact(&mut header)).is_ok();
        // Two bytes in the file's own byte order, and one of them is zero.
        !is_read || !header.starts_with(b"\x7fELF") || header[18] | header[19] == machine
    }
}
