//! The headers that kernels include.

use std::format;
use std::path::{Path, PathBuf};
use std::vec::Vec;

use locate::catalog::CUDART;
use locate::files::{self, Disk, Failure, FileKind, Layout, Target, release};
use locate::locations::LINK_DIR_MARKER;

use crate::{LoadError, LoadErrorKind};

/// A directory is useful to kernels if it has one of these headers, which come in four packages.
const FOR_KERNELS: [&str; 4] = ["cuda_fp16.h", "curand_kernel.h", "crt/mma.h", "nv/target"];

/// Returns the directories to give NVRTC as `-I`, so that a kernel can include `cuda_fp16.h`, `curand_kernel.h`
/// or CCCL.
///
/// They are those of the loaded NVRTC's own install, which need not be the one that the program was
/// built with. In `static` mode that install is where the build found the archive. On Windows a path
/// with letters outside ASCII is given by its short names, which NVRTC can read.
///
/// ```
/// use std::ffi::CString;
///
/// let mut options: Vec<CString> = vec![c"-arch=sm_80".into()];
/// for dir in gpu_compute_sys::nvrtc::include_dirs()? {
///     options.push(CString::new([b"-I", dir.as_os_str().as_encoded_bytes()].concat())?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails as [`load`](super::load) does. If the install lacks the runtime's headers of NVRTC's major
/// version, the error is `NotInstalled` and names the packages. The other headers may be missing.
pub fn include_dirs() -> Result<Vec<PathBuf>, LoadError> {
    let (nvrtc, disk) = (super::load()?, &Disk::default());
    let major = nvrtc.version().map(|version| version.major);
    // Under Cargo a linked NVRTC comes from the build's directory of links.
    let is_as_built =
        cfg!(resolved_by_build = "nvrtc") || nvrtc.path().with_file_name(LINK_DIR_MARKER).exists();
    let file = match include_str!(concat!(env!("OUT_DIR"), "/nvrtc.linked")) {
        linked if is_as_built && !linked.is_empty() => Path::new(linked),
        _ => nvrtc.path(),
    };
    let is_the_runtimes = |dir: &PathBuf| {
        dir.join(FOR_KERNELS[0]).is_file()
            && release::in_header(disk, &CUDART, dir).is_some_and(|[own, ..]| Some(own) == major)
    };
    // A link may lead into an install, as `/lib` does, or out of one, into a cache of wheels.
    let installs = [file, &files::real(file)].map(|file| headers_installed_with(disk, file));
    installs.into_iter().find(|dirs| dirs.iter().any(is_the_runtimes)).ok_or_else(|| {
        let major: u32 = major.unwrap_or_default();
        let crt: &str = if major < 13 { "nvcc" } else { "crt" };
        let cause = format!("the install of {file:?} has no cuda_fp16.h of CUDA {major}");
        let failure = Failure::new(LoadErrorKind::NotInstalled, cause)
            .help(&format!("with pip, install 'cuda-toolkit[cudart,curand,cccl,{crt}]', in NVRTC's own release"))
            .help("with conda, install cuda-cudart-dev, libcurand-dev, cuda-cccl and cuda-crt")
            .help(&format!("with a system package manager, install cuda-toolkit-{major} (NVIDIA's) or nvidia-cuda-dev (Debian's)"));
        LoadError::new("find the headers for kernels", &failure)
    })
}

fn headers_installed_with(disk: &Disk, library: &Path) -> Vec<PathBuf> {
    let layout = |kind: FileKind| Layout { disk, target: Target::HOST, kind };
    let root = layout(FileKind::Shared).alone(files::parent(library)).root;
    let dirs = layout(FileKind::Header).at(&root).dirs.into_iter();
    #[cfg(windows)]
    let dirs = dirs.map(in_ascii);
    // From CUDA 13 on, CCCL has a directory of its own.
    let dirs = dirs.flat_map(|dir| [dir.clone(), dir.join("cccl")]);
    dirs.filter(|dir| FOR_KERNELS.iter().any(|header| dir.join(header).is_file())).collect()
}

/// NVRTC reads options in the ANSI code page, which agrees with UTF-8 only on a directory's short name.
#[cfg(windows)]
fn in_ascii(dir: PathBuf) -> PathBuf {
    use std::os::windows::ffi::{OsStrExt, OsStringExt};
    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    if dir.as_os_str().is_ascii() {
        return dir;
    }
    let long: Vec<u16> = dir.as_os_str().encode_wide().chain([0]).collect();
    let mut short = std::vec![0; 32768];
    // SAFETY: `long` ends in a NUL, and `short` holds the stated number of characters.
    match unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) } {
        0 => dir,
        length => std::ffi::OsString::from_wide(&short[..length as usize]).into(),
    }
}
