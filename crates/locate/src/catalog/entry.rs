//! What the catalog says of a library.

use super::dependency::Dependency;

/// The first three numbers of a version, with zeros for those that are not given.
pub type Version = [u32; 3];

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
    /// The extra of NVIDIA's `cuda-toolkit` wheel that brings it, or an add-on's own wheel without
    /// the `-cu13` that ends its name.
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
    /// Sub-libraries come first, the most needed at the top.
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

    /// Whether its files are built for a release of CUDA, and have their major version in their
    /// names.
    pub fn is_built_on_cuda(&self) -> bool {
        matches!(self.provider, Provider::Toolkit | Provider::AddOn(_))
    }
}

/// Who installs a library. Those of one provider are sought together.
#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Toolkit,
    AddOn(&'static AddOn),
    Driver,
    OpenCl,
}

/// A library that is installed apart from the toolkit, and has versions of its own.
pub struct AddOn {
    /// The pinned versions of its wheel, oldest first, after the CUDA that they are taken for.
    pub releases: &'static str,
    /// What brings it besides the wheel.
    pub other_packages: &'static str,
    /// The variables that name an install of it, strongest first.
    pub roots: &'static [&'static str],
    /// The folders in such an install that may hold the rest, as in a build from the source.
    pub subdirs: &'static [&'static str],
    /// Its installer's folder under `Program Files/NVIDIA`, if it has one.
    pub windows_dir: Option<&'static str>,
    /// The stem of the file that tells which CUDA it was built for.
    pub marked_file: &'static str,
    /// The text just before CUDA's version there, on Linux and on Windows. Its own may precede
    /// that.
    pub version_marks: [&'static str; 2],
    /// The macros without which its headers hide a function.
    pub switches: &'static [&'static str],
}

impl PartialEq for AddOn {
    fn eq(&self, other: &AddOn) -> bool {
        core::ptr::eq(self, other)
    }
}

/// What a library looks like on a disk. Lists have the newest first.
pub struct Files {
    pub sonames: &'static [&'static str],
    /// None if the vendor does not serve Windows.
    pub dlls: &'static [&'static str],
    /// For a toolkit's library that is not numbered after it: its first version in each of
    /// [`CUDA_MAJORS`].
    pub own_numbering: Option<[Version; CUDA_MAJORS.len()]>,
    /// Its version in the oldest release that the ABI check covers.
    pub oldest_checked: Version,
    /// Functions that tell a file's version, each with the first version that has it.
    pub version_symbols: &'static [(Version, &'static str)],
    /// The header that stands for all, and states the version if one does.
    pub header: &'static str,
    /// Those in that header, in its order: one for 1000 × major + 10 × minor, or one for each part.
    pub version_macros: &'static [&'static str],
    /// Its directories under `nvidia/` in the wheels. The toolkit's share one from CUDA 13 on.
    pub wheel_dirs: &'static [&'static str],
    pub archive: Archive,
}

/// What `static` mode links.
#[derive(Clone, Copy)]
pub struct Archive {
    /// What follows the library's stem in its name.
    pub suffix: &'static str,
    /// conda-forge's package with it, if there is one, as the tests pin it.
    pub package: &'static str,
    /// What else a user who lacks it should know.
    pub advice: &'static str,
    pub is_on_windows: bool,
    /// Whether it has `.ctors` sections, which not every linker sees to.
    pub has_old_constructors: bool,
}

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
