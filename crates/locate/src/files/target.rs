//! The machine that will run the program, and where installs keep its files.

/// The path of Apple's OpenCL framework, which is in dyld's shared cache and not on disk.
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
    /// Library subdirectories. Longer ones come first, so that the first that matches the end of a
    /// path is the one to strip from it.
    pub lib_subdirs: &'static [&'static str],
    pub include_subdirs: &'static [&'static str],
    /// The directories under `/` that the dynamic loader searches by default.
    pub loader_dirs: &'static [&'static str],
    /// Where the HPC SDK keeps its releases.
    pub hpc_sdk: &'static str,
    /// The architecture's machine number in an ELF or DLL header, if it is known.
    pub processor: Option<u16>,
}

const OTHER: Target = Target {
    os: Os::Elf,
    lib_subdirs: &["lib64", "lib"],
    include_subdirs: &["include"],
    loader_dirs: &["usr/lib64", "usr/lib"],
    hpc_sdk: "opt/nvidia/hpc_sdk",
    processor: None,
};

/// Builds a Linux `Target`. Each `$toolkit` names a directory under a toolkit's `targets/`.
macro_rules! linux {
    ($processor:literal, $multiarch:literal, $sdk:literal $(, $toolkit:literal)*) => {
        Target {
            os: Os::Elf,
            lib_subdirs: &[
                $(concat!("targets/", $toolkit, "-linux/lib"),)*
                concat!("lib/", $multiarch),
                concat!($multiarch, "/lib"),
                "lib64",
                "lib",
            ],
            include_subdirs: &[$(concat!("targets/", $toolkit, "-linux/include"),)* concat!("include/", $multiarch), "include"],
            loader_dirs: &[concat!("usr/lib/", $multiarch), "usr/lib64", "usr/lib"],
            hpc_sdk: concat!("opt/nvidia/hpc_sdk/Linux_", $sdk),
            processor: Some($processor),
        }
    };
}

impl Target {
    /// The target that this code is running on.
    pub const HOST: Target = Target::new(std::env::consts::OS, std::env::consts::ARCH);

    /// Returns the target for the given values of `target_os` and `target_arch`.
    pub const fn new(os: &str, arch: &str) -> Target {
        let linux = match arch.as_bytes() {
            b"x86_64" => linux!(62, "x86_64-linux-gnu", "x86_64", "x86_64"),
            // Jetson, then servers.
            b"aarch64" => linux!(183, "aarch64-linux-gnu", "aarch64", "aarch64", "sbsa"),
            b"powerpc64" => linux!(21, "powerpc64le-linux-gnu", "ppc64le", "ppc64le"),
            b"x86" => linux!(3, "i386-linux-gnu", "x86"),
            b"arm" => linux!(40, "arm-linux-gnueabihf", "arm"),
            b"riscv64" => linux!(243, "riscv64-linux-gnu", "riscv64"),
            _ => OTHER,
        };
        match (os.as_bytes(), arch.as_bytes()) {
            (b"windows", b"aarch64") => windows(0xAA64, &["lib/arm64", "bin/arm64", "bin", "lib"]),
            (b"windows", b"x86") => windows(0x14C, &["lib/Win32", "bin", "lib"]),
            (b"windows", _) => windows(0x8664, &["lib/x64", "bin/x64", "bin/x86_64", "bin", "lib"]),
            (b"macos", _) => Target { os: Os::Apple, lib_subdirs: &["lib"], ..OTHER },
            (b"android", b"arm" | b"x86") => {
                Target { loader_dirs: &["vendor/lib", "system/vendor/lib", "system/lib"], ..linux }
            }
            (b"android", _) => Target {
                loader_dirs: &["vendor/lib64", "system/vendor/lib64", "system/lib64"],
                ..linux
            },
            _ => linux,
        }
    }

    pub fn runs(&self, processor: u16) -> bool {
        self.processor.is_none_or(|own| own == processor)
    }

    /// Returns the environment variable that adds directories to the dynamic loader's search.
    pub fn loader_variable(&self) -> &'static str {
        match self.os {
            Os::Windows => "PATH",
            Os::Apple => "DYLD_LIBRARY_PATH",
            Os::Elf => "LD_LIBRARY_PATH",
        }
    }
}

const fn windows(processor: u16, lib_subdirs: &'static [&'static str]) -> Target {
    Target { os: Os::Windows, lib_subdirs, loader_dirs: &[], processor: Some(processor), ..OTHER }
}
