//! The types that describe a library in the catalog.

use super::dependency::Dependency;

/// The first three numbers of a version, with zeros for those that are not given.
pub type Version = [u32; 3];

/// The CUDA major versions that the bindings support, newest first.
pub const CUDA_MAJORS: [u32; 3] = [13, 12, 11];

/// A CUDA major version and a compute capability: that version and later ones do not support GPUs
/// below that capability.
pub const LOWEST_CAPABILITY: (u32, [u32; 2]) = (13, [7, 5]);

/// One shared library.
pub struct Entry {
    pub title: &'static str,
    /// The file name without prefix, version and extension.
    pub stem: &'static str,
    /// The Cargo feature that enables the library.
    pub feature: &'static str,
    /// The extra of NVIDIA's `cuda-toolkit` wheel that installs the library. For an add-on, the
    /// name of its own wheel without the `-cu13` suffix.
    pub wheel: Option<&'static str>,
    pub modules: &'static [Module],
    /// `None` for OpenCL, whose statuses are plain integers.
    pub status: Option<Status>,
    /// Whether symbols or signatures differ between releases, so that a call must choose its symbol
    /// according to the release in use.
    pub is_routed: bool,
    /// Whether the library is unusable if the driver or the GPU is too old for its release.
    pub needs_gpu: bool,
    pub provider: Provider,
    /// The prefix of the library's `DEP_*` metadata keys.
    pub prefix: &'static str,
    /// The environment variables that name the library's directory and its header's directory.
    pub variables: [&'static str; 2],
    /// A function that every release has.
    pub entry_point: &'static str,
    pub files: Files,
    /// Sub-libraries come first, starting with the most needed.
    pub dependencies: &'static [Dependency],
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.stem == other.stem
    }
}

impl Entry {
    pub fn add_on(&self) -> Option<&'static AddOn> {
        match self.provider {
            Provider::AddOn(add_on) => Some(add_on),
            _ => None,
        }
    }

    /// Whether the library is built for a specific CUDA release, and has its own major version in
    /// its file names.
    pub fn is_built_on_cuda(&self) -> bool {
        matches!(self.provider, Provider::Toolkit | Provider::AddOn(_))
    }
}

/// What installs a library. Libraries with the same provider are searched for together.
#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Toolkit,
    AddOn(&'static AddOn),
    Driver,
    OpenCl,
}

/// A library that is installed apart from the toolkit, and has versions of its own.
pub struct AddOn {
    /// The pinned versions of the add-on's wheel, oldest first. A word such as `cu12` selects the
    /// CUDA major version for the versions that follow it.
    pub releases: &'static str,
    /// The packages other than the wheel that install the add-on.
    pub other_packages: &'static str,
    /// The environment variables that name the root of an install, highest priority first.
    pub roots: &'static [&'static str],
    /// Subdirectories of such a root that may contain the install, as in a build from source.
    pub subdirs: &'static [&'static str],
    /// The Windows installer's directory under `Program Files/NVIDIA`, if there is one.
    pub windows_dir: Option<&'static str>,
    /// The stem of the file whose contents show which CUDA version the add-on was built for.
    pub version_file: &'static str,
    /// The text that precedes the CUDA version in `version_file`, on Linux and on Windows. The
    /// add-on's own version may come just before this text.
    pub version_markers: [&'static str; 2],
    /// The macros that must be defined for the headers to declare all functions.
    pub required_defines: &'static [&'static str],
}

impl PartialEq for AddOn {
    fn eq(&self, other: &AddOn) -> bool {
        core::ptr::eq(self, other)
    }
}

/// Describes a library's files on disk. Lists are ordered newest first.
pub struct Files {
    pub sonames: &'static [&'static str],
    /// Empty if the vendor does not support Windows.
    pub dlls: &'static [&'static str],
    /// For a toolkit library whose version does not follow the toolkit's: its first version in each
    /// of [`CUDA_MAJORS`].
    pub own_numbering: Option<[Version; CUDA_MAJORS.len()]>,
    /// The library's version in the oldest release that the ABI check covers.
    pub oldest_checked: Version,
    /// Functions that reveal a file's version, each with the first version that exports it.
    pub version_symbols: &'static [(Version, &'static str)],
    /// The header that represents all of the library's headers. If any states the version, this
    /// does.
    pub header: &'static str,
    /// The version macros in the order that `header` defines them: either a single macro for 1000 ×
    /// major + 10 × minor, or one each for major, minor and patch.
    pub version_macros: &'static [&'static str],
    /// The library's directories under `nvidia/` in the wheels. From CUDA 13 on, the toolkit's
    /// libraries share one directory.
    pub wheel_dirs: &'static [&'static str],
    pub archive: Archive,
}

/// The static archive that `static` mode links.
#[derive(Clone, Copy)]
pub struct Archive {
    /// The text after the library's stem in the archive's name.
    pub suffix: &'static str,
    /// The conda-forge package with the archive, at the version that the tests pin. Empty if none.
    pub package: &'static str,
    /// Extra advice for the error message when the archive is not found.
    pub advice: &'static str,
    pub is_on_windows: bool,
    /// Whether the archive has `.ctors` sections, which some linkers do not run.
    pub has_ctors_sections: bool,
}

/// A module of `gpu-compute-sys`.
pub struct Module {
    pub name: &'static str,
    /// The headers whose items the module defines. The first is the one that C programs include.
    pub headers: &'static [&'static str],
    /// The prefixes of the module's item names. A name belongs to the module with the longest
    /// match.
    pub prefixes: &'static [&'static str],
}

/// The enum that a library's functions return, and the enumerators that the bindings return when
/// the library or a function is missing.
pub struct Status {
    pub name: &'static str,
    pub library_missing: &'static str,
    pub function_missing: &'static str,
}
