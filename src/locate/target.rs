//! The machine that will run the program, and where installs keep its files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// It lives in dyld's shared cache, and not on the disk.
pub const OPENCL_FRAMEWORK: &str = "/System/Library/Frameworks/OpenCL.framework/OpenCL";

#[derive(Clone, Copy, PartialEq)]
pub enum Os {
    Windows,
    Apple,
    /// Linux, and the systems that name libraries as it does.
    Elf,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub os: Os,
    /// Longer ones first, so that the first that ends a path is the one to strip from it.
    pub lib_subdirs: &'static [&'static str],
    pub include_subdirs: &'static [&'static str],
    /// Where the HPC SDK keeps its releases.
    pub hpc_sdk: &'static str,
    /// `e_machine`, or 0 if unknown.
    elf_machine: u8,
}

/// `$toolkit` are the processor's folders under a toolkit's `targets/`.
macro_rules! linux {
    ($machine:literal, $multiarch:literal, $sdk:literal $(, $toolkit:literal)*) => {
        Target {
            os: Os::Elf,
            lib_subdirs: &[
                $(concat!("targets/", $toolkit, "-linux/lib"),)*
                concat!("lib/", $multiarch),
                concat!($multiarch, "/lib"),
                "lib64",
                "lib",
            ],
            include_subdirs: &[$(concat!("targets/", $toolkit, "-linux/include"),)* "include"],
            hpc_sdk: concat!("opt/nvidia/hpc_sdk/Linux_", $sdk),
            elf_machine: $machine,
        }
    };
}

impl Target {
    /// Takes the words of `target_os` and `target_arch`.
    pub const fn new(os: &str, arch: &str) -> Target {
        let (os, lib_subdirs): (Os, &[&str]) = match (os.as_bytes(), arch.as_bytes()) {
            (b"windows", b"aarch64") => (Os::Windows, &["lib/arm64", "bin/arm64", "bin", "lib"]),
            (b"windows", b"x86") => (Os::Windows, &["lib/Win32", "bin", "lib"]),
            (b"windows", _) => (Os::Windows, &["lib/x64", "bin/x64", "bin/x86_64", "bin", "lib"]),
            (b"macos", _) => (Os::Apple, &["lib"]),
            (_, b"x86_64") => return linux!(62, "x86_64-linux-gnu", "x86_64", "x86_64"),
            // Jetson, then servers.
            (_, b"aarch64") => {
                return linux!(183, "aarch64-linux-gnu", "aarch64", "aarch64", "sbsa");
            }
            (_, b"powerpc64") => return linux!(21, "powerpc64le-linux-gnu", "ppc64le", "ppc64le"),
            (_, b"x86") => return linux!(3, "i386-linux-gnu", "x86"),
            (_, b"arm") => return linux!(40, "arm-linux-gnueabihf", "arm"),
            (_, b"riscv64") => return linux!(243, "riscv64-linux-gnu", "riscv64"),
            _ => (Os::Elf, &["lib64", "lib"]),
        };
        Target {
            os,
            lib_subdirs,
            include_subdirs: &["include"],
            hpc_sdk: "opt/nvidia/hpc_sdk",
            elf_machine: 0,
        }
    }

    /// Whether the file exists, and is not an ELF file for another processor.
    pub fn can_use(&self, file: &Path) -> bool {
        if !file.is_file() {
            return self.os == Os::Apple && file == Path::new(OPENCL_FRAMEWORK);
        }
        let mut header = [0; 20];
        if let Ok(mut file) = File::open(file) {
            let _ = file.read(&mut header);
        }
        match header {
            // Two bytes in the file's own byte order, and one of them is zero.
            [0x7F, b'E', b'L', b'F', .., a, b] => {
                self.elf_machine == 0 || a | b == self.elf_machine
            }
            _ => true,
        }
    }
}
