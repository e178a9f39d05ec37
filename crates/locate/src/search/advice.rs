//! Tells a user how to install a library.

use super::report::Report;
use crate::catalog::{AddOn, CUDA_MAJORS, Entry, Provider};
use crate::files::{FileKind, Os};

/// Returns a `help` line. `cuda_major` is the CUDA major version to install, if that matters.
pub(super) fn how_to_install(report: &Report, cuda_major: Option<u32>) -> String {
    let (library, is_windows) = (report.library, report.environment().target.os == Os::Windows);
    let version: String = cuda_major.map_or(String::new(), |major| format!(" {major}"));
    match (library.provider, report.kind()) {
        (Provider::AddOn(add_on), FileKind::Static) => {
            let (root, build) = (add_on.roots[0], cuda_major.unwrap_or(CUDA_MAJORS[0]));
            format!("set {root} to an install for CUDA {build} that has the archive (NVIDIA's wheels do not)")
        }
        (Provider::AddOn(AddOn { other_packages, roots, .. }), _) => format!(
            "run `pip install {}-cu{}`, install {other_packages}, or set {} to an install of {}",
            library.wheel.unwrap_or_default(),
            cuda_major.unwrap_or(CUDA_MAJORS[0]),
            roots[0],
            library.title
        ),
        (_, FileKind::Import) if is_windows => "use `auto` or `runtime` mode, which need no import \
            library, or install the CUDA toolkit with NVIDIA's installer (the wheels lack most of them)"
            .into(),
        (Provider::OpenCl, FileKind::Header) => "install them (opencl-headers on Debian)".into(),
        (Provider::OpenCl, _) => "install an ICD loader and an OpenCL driver (on Debian, \
            ocl-icd-libopencl1, and pocl-opencl-icd for a CPU)"
            .into(),
        (Provider::Driver, FileKind::Shared | FileKind::Import) => "install NVIDIA's driver".into(),
        (_, FileKind::Static) => {
            let package = |it: &Entry| it.files.archive.package.split(['_', '=']).next();
            let packages: Vec<&str> = missing(report, cuda_major).filter_map(package).collect();
            format!(
                "install {} from conda-forge, or set CUDA_PATH to a CUDA{version} toolkit that has \
                 static archives (NVIDIA's wheels do not)",
                packages.join(" ")
            )
        }
        (_, kind) => {
            // The driver's header comes with the runtime.
            let wheels = missing(report, cuda_major).map(|it| it.wheel.unwrap_or("cudart"));
            let extras: Vec<&str> = wheels.chain((kind == FileKind::Header).then_some("crt")).collect();
            format!(
                "run `pip install 'cuda-toolkit[{}]{}'`, or set CUDA_PATH to a CUDA{version} toolkit",
                extras.join(","),
                cuda_major.map_or(String::new(), |major| format!("=={major}.*"))
            )
        }
    }
}

/// The program's libraries that are not installed for `cuda_major`, so that one command fixes all.
fn missing(report: &Report, cuda_major: Option<u32>) -> impl Iterator<Item = &'static Entry> {
    let is_installed = move |library: &Entry| {
        let mut copies = report.survey.candidates.iter().filter(|it| it.library == library);
        copies.any(|it| it.release.is_compatible_with(cuda_major))
    };
    // cuBLASLt comes in the package of cuBLAS.
    let packaged = report.survey.locations.wanted.iter().copied().filter(|it| !it.is_sub_library());
    packaged.filter(move |it| it.wheel == report.library.wheel || !is_installed(it))
}
