//! The OpenCL drivers and ICD loaders that run without a GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use testkit::process::{Run, work_dir};
use testkit::releases::{INTEL, TBB};
use testkit::setup::{cache, conda, wheels};

const NVIDIAS_LOADER: &str = "12.9.19";

pub struct Driver {
    pub name: &'static str,
    library: PathBuf,
    /// The directories of the driver's dependencies, if the system does not have them.
    needs: Vec<PathBuf>,
}

impl Driver {
    pub fn new(name: &'static str, library: impl Into<PathBuf>) -> Driver {
        Driver { name, library: library.into(), needs: Vec::new() }
    }

    pub fn debians_pocl() -> Driver {
        Driver::new("debian-pocl", "libpocl.so.2")
    }

    pub fn pocl_7() -> Result<Driver> {
        let packages = "pocl-core=7.1 pocl-cpu=7.1 pocl-cpu-minimal=7.1 libllvm19 libclang-cpp19.1 \
            libllvmspirv19 llvm-spirv-19 spirv-tools libhwloc libjpeg-turbo libxml2-16 libiconv icu \
            libzlib zstd libstdcxx libgcc libgomp";
        let packages: Vec<String> = packages.split(' ').map(String::from).collect();
        Ok(Driver::new("pocl-7.1", conda::unpack("pocl-7.1", &packages)?.join("lib/libpocl.so.2")))
    }

    pub fn intel() -> Result<Driver> {
        let needs = vec![intels_support()?, intel_wheel("tbb", TBB)?];
        let library = intel_wheel("intel-opencl-rt", INTEL)?.join("libintelocl.so");
        Ok(Driver { name: "intel", library, needs })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loader {
    /// Debian's ICD loader.
    OclIcd,
    /// A build for OpenCL 3.1, which comes with Intel's runtime.
    Khronos,
    /// The CUDA toolkit's ICD loader, which has neither layers nor `cl_loader_info`.
    Nvidia,
}

impl Loader {
    pub const ALL: [Loader; 3] = [Loader::OclIcd, Loader::Khronos, Loader::Nvidia];

    pub fn dir(self) -> Result<PathBuf> {
        match self {
            Loader::OclIcd => Ok(format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH).into()),
            Loader::Khronos => intel_wheel("intel-opencl-rt", INTEL),
            Loader::Nvidia => {
                let wheel = format!("nvidia-cuda-opencl-cu12=={NVIDIAS_LOADER}");
                let prefix = cache::entry(&format!("opencl-loader-{NVIDIAS_LOADER}"), |prefix| {
                    wheels::pip_install(prefix, &wheel)?.run()
                })?;
                Ok(prefix.join(wheels::SITE_PACKAGES).join("nvidia/cuda_opencl/lib"))
            }
        }
    }

    /// Returns a command for `program` that uses this ICD loader and sees only `driver`.
    pub fn command(self, program: &Path, driver: &Driver) -> Result<Command> {
        let vendors = work_dir(&format!("opencl/{}", driver.name))?;
        fs::write(vendors.join("only.icd"), driver.library.as_os_str().as_encoded_bytes())?;
        let mut command = Command::new(program);
        // NVIDIA's ICD loader appends a file name to the directory without adding a slash.
        command.env("OCL_ICD_VENDORS", vendors.join("")).env("OPENCL_LIB_DIR", self.dir()?);
        command.env_remove("OCL_ICD_FILENAMES").env_remove("OPENCL_LAYERS");
        let mut needs: Vec<PathBuf> = driver.needs.clone();
        if self == Loader::Khronos {
            needs.push(intels_support()?);
        }
        // A program that links its ICD loader finds it only through `LD_LIBRARY_PATH`. The system
        // directory is left out, because it would hide the libraries that a driver bundles.
        if self != Loader::OclIcd {
            needs.push(self.dir()?);
        }
        command.env("LD_LIBRARY_PATH", std::env::join_paths(needs)?);
        Ok(command)
    }
}

/// Returns the directory of the libraries that Intel's driver and ICD loader need.
pub fn intels_support() -> Result<PathBuf> {
    intel_wheel("intel-cmplr-lib-rt", INTEL)
}

fn intel_wheel(name: &str, version: &str) -> Result<PathBuf> {
    Ok(wheels::data_of(name, version, None)?.join("lib"))
}
