//! Looks at the files of one place, and makes a candidate of each CUDA major there.

use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

use super::choose::Candidate;
use super::elf::Elf;
use super::files::{self, name, parent};
use super::layout::Layout;
use super::names::{self, Form};
use super::places::{Flaw, Flawed, Place};
use super::release::{self, Release, Version};
use super::target::{OPENCL_FRAMEWORK, Os};
use crate::catalog::{CUDART, Entry, Family};

pub struct Scan<'a> {
    pub layout: Layout,
    pub place: &'a mut Place,
    /// Whether releases that are not supported count too.
    pub is_forced: bool,
    pub files: Vec<Usable>,
}

pub struct Usable {
    library: &'static Entry,
    file: PathBuf,
    release: Release,
}

impl Scan<'_> {
    /// Looks for `library` by the names that it is known to have.
    pub fn look_for(&mut self, library: &'static Entry) -> bool {
        let Layout { target, form } = self.layout;
        self.try_names(library, &names::supported(library, form, target.os))
            || (form == Form::Shared && self.try_names(library, &names::others(library, target.os)))
    }

    /// Says whether any of them is usable.
    pub fn try_names(&mut self, library: &'static Entry, names: &[String]) -> bool {
        let before: usize = self.files.len();
        for name in names {
            for dir in &self.place.install.dirs {
                let file: PathBuf = dir.join(name);
                if !file.is_file() && file != Path::new(OPENCL_FRAMEWORK) {
                    continue;
                }
                match self.inspect(library, &file) {
                    Ok(release) => {
                        self.files.push(Usable { library, file, release });
                        break;
                    }
                    Err(flaw) => self.place.flaws.push(Flawed { library, file, flaw }),
                }
            }
        }
        self.files.len() > before
    }

    fn inspect(&self, library: &Entry, file: &Path) -> Result<Release, Flaw> {
        let release: Release = match self.layout.form {
            Form::Header => Release::UNKNOWN,
            Form::Shared => inspect_shared(self.layout, library, file, self.is_forced)?,
            Form::Import if library.family == Family::Toolkit => self.release_of_dll(library)?,
            Form::Import | Form::Static => by_header(self.layout, library, file),
        };
        if release.is_supported || self.is_forced { Ok(release) } else { Err(Flaw::Unsupported) }
    }

    /// An import library has no version in its name, so its DLL vouches for it.
    fn release_of_dll(&self, library: &Entry) -> Result<Release, Flaw> {
        for name in library.files.dlls {
            if let Some(dll) = self.place.install.file(name) {
                return inspect_shared(self.layout, library, &dll, false);
            }
        }
        Ok(Release { is_supported: false, ..Release::UNKNOWN })
    }

    /// The candidates, of which `template` has all but the files and the versions.
    pub fn finish(mut self, template: &Candidate) -> Vec<Candidate> {
        if !self.files.iter().any(|usable| usable.release.cuda_major.is_some()) {
            self.ask_headers();
        }
        let mut candidates: Vec<Candidate> = Vec::new();
        for Usable { release, .. } in &self.files {
            let is_new = !candidates.iter().any(|it| it.cuda_major == release.cuda_major);
            if is_new && release.cuda_major.is_some() {
                candidates.push(Candidate { cuda_major: release.cuda_major, ..template.clone() });
            }
        }
        if candidates.is_empty() && !self.files.is_empty() {
            candidates.push(template.clone());
        }
        for candidate in &mut candidates {
            for Usable { library, file, release } in &self.files {
                // A file that does not tell its major is taken to be of its neighbours'.
                if release.cuda_major.is_none() || release.cuda_major == candidate.cuda_major {
                    candidate.files.push((library, file.clone()));
                    if *library == &CUDART {
                        candidate.version = release.version.unwrap_or(template.version);
                    }
                }
            }
        }
        candidates
    }

    /// cuRAND has one soname for all majors. With no neighbour, only its header can tell.
    fn ask_headers(&mut self) {
        for mut usable in core::mem::take(&mut self.files) {
            if self.layout.form != Form::Header && usable.release.version.is_none() {
                usable.release = by_header(self.layout, usable.library, &usable.file);
            }
            if usable.release.is_supported || self.is_forced {
                self.files.push(usable);
            } else {
                let Usable { library, file, .. } = usable;
                self.place.flaws.push(Flawed { library, file, flaw: Flaw::Unsupported });
            }
        }
    }
}

/// Checks a shared library, and reads its release from its names.
pub fn inspect_shared(
    layout: Layout,
    library: &Entry,
    file: &Path,
    may_be_stub: bool,
) -> Result<Release, Flaw> {
    let os: Os = layout.target.os;
    let elf: Option<Elf> = match os {
        Os::Elf => Elf::open(file).map_err(|error| Flaw::DoesNotLoad(error.to_string()))?,
        Os::Windows | Os::Apple => None,
    };
    if let (Some(elf), Some(machine)) = (&elf, layout.target.elf_machine) {
        if elf.machine() != machine {
            return Err(Flaw::OtherProcessor);
        }
    }
    // Resolving a path takes a system call for each of its parts, so only links are resolved.
    let is_link: bool = file.is_symlink() || parent(file).is_symlink();
    let real: PathBuf = if is_link { files::real(file) } else { file.to_path_buf() };
    if name(parent(&real)) == "stubs" && !may_be_stub {
        return Err(Flaw::Stub);
    }
    if library.family != Family::Toolkit {
        return Ok(Release::UNKNOWN);
    }
    let in_name = |name: &str| -> Option<Release> {
        let version: &str = names::version_in(name, library, os).filter(|it| !it.is_empty())?;
        Some(Release::in_name(library, version))
    };
    let named = in_name(name(&real)).or(in_name(name(file))).or_else(|| in_name(&elf?.soname()?));
    Ok(match named {
        Some(release) if release.is_in_doubt(library) => {
            settle_doubt(layout, library, &real, release)
        }
        Some(release) => release,
        None => Release { is_supported: false, ..Release::UNKNOWN },
    })
}

/// Wheels and DLLs have no minor version in their names, but a header or the builtins have.
fn settle_doubt(layout: Layout, library: &Entry, file: &Path, named: Release) -> Release {
    let major: u32 = named.cuda_major.unwrap_or_default();
    let settled: Release = match names::builtins(library, file, major, layout.target.os) {
        Some((_, minor)) => Release::of(library, [major, minor, 0]),
        None => by_header(layout, library, file),
    };
    // The wheels of two majors overwrite each other's headers.
    if settled.cuda_major == named.cuda_major { settled } else { named }
}

fn by_header(layout: Layout, library: &Entry, file: &Path) -> Release {
    if library.family == Family::Toolkit {
        let root: &Path = layout.root_of(parent(file));
        for subdir in layout.target.include_subdirs {
            if let Some(version) = release::in_header(library, &root.join(subdir)) {
                return Release::of(library, version);
            }
        }
    }
    Release::UNKNOWN
}

/// The version in a folder's name such as `cuda-12.5`, `12.5` or `v12.5`, perhaps behind a link.
pub fn version_of_root(root: &Path) -> Version {
    let root: PathBuf = files::real(root);
    match name(&root).as_bytes() {
        [b'c', b'u', b'd', b'a', ..] | [b'v' | b'1', ..] => release::numbers(name(&root)).0,
        _ => Version::default(),
    }
}
