//! Reads one file, without running it, and turns it into a candidate or a reason to refuse it.

use std::path::Path;

use super::candidate::{Candidate, Presence};
use super::sub_libraries;
use crate::catalog::{Entry, Reach, without_release};
use crate::files::{
    self, Failure, FileKind, Install, Os, Release, binary, name, names, parent, release,
};
use crate::locations::{Environment, Loaded, Step, memory};

/// Inspects the files of one library.
#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    pub environment: &'a Environment<'a>,
    pub library: &'static Entry,
    /// The step that led to the files. Only `LibDir` accepts a stub or an unknown major version.
    pub step: Step,
}

impl Inspector<'_> {
    pub fn file(self, kind: FileKind, file: &Path) -> Result<Candidate, Failure> {
        let (library, layout) = (self.library, self.environment.layout(kind));
        let mut candidate = match (kind, layout.target.os) {
            (FileKind::Shared, _) => {
                self.shared(files::conda_symlink_to(layout.disk, file).as_deref().unwrap_or(file))?
            }
            (FileKind::Import, Os::Windows) => return self.import(file),
            (FileKind::Static, _) => {
                Candidate::new(library, file, "", Release::of(layout, library, file, None))
            }
            _ => return Ok(Candidate::new(library, file, "", Release::default())),
        };
        if candidate.release.is_unknown_major && self.step != Step::LibDir {
            return Err(self.unknown_major(file));
        }
        self.add_sub_libraries(kind, &mut candidate)?;
        let ownership_problem =
            self.environment.process.ownership_problem.filter(|_| self.step == Step::Build);
        let reason = candidate.files().find_map(|file| ownership_problem?(file));
        reason.map_or(Ok(candidate), |reason| {
            Err(Failure::unusable(file, &reason)
                .help("give the program an rpath, or install the library for the whole system"))
        })
    }

    /// Finds the sub-libraries of `owner`, and fails if a required one is missing. A copy that is in
    /// the process is not refused, unless it is a shim: whoever opened it has provided them.
    fn add_sub_libraries(self, kind: FileKind, owner: &mut Candidate) -> Result<(), Failure> {
        let is_taken_as_is = owner.presence != Presence::OnDisk && !self.library.is_a_shim();
        for needed in owner.dependencies().filter(|it| it.is_sub_library()) {
            if is_taken_as_is && needed.reach == Reach::Linked {
                continue;
            }
            // `since` was read from the releases for Linux, and a release that is not known may predate it.
            let is_expected = needed.since == [0; 3]
                || owner.release.version.is_some() && self.environment.target.os == Os::Elf;
            match sub_libraries::find(self.environment, kind, owner, needed) {
                Ok(file) => owner.sub_libraries.extend(file),
                Err(_) if is_taken_as_is || !is_expected => {}
                Err(failure) if needed.is_required || failure.is_temporary => return Err(failure),
                Err(failure) => drop(owner.incomplete.get_or_insert(failure)),
            }
        }
        sub_libraries::ensure_none_is_foreign(self.environment, owner)
    }

    fn shared(self, file: &Path) -> Result<Candidate, Failure> {
        let (library, layout) = (self.library, self.environment.layout(FileKind::Shared));
        let os = layout.target.os;
        let read = binary::shared_library(file, os).map_err(|it| Failure::from_io(file, it))?;
        if read.as_ref().is_some_and(|it| !layout.target.runs(it.processor)) {
            return Err(Failure::wrong_file(file, "is built for another processor"));
        }
        let real = files::symlink_target(file);
        if self.step != Step::LibDir && name(&files::symlink_target(parent(&real))) == "stubs" {
            return Err(Failure::wrong_file(file, "is a stub, which serves only for linking"));
        }
        // Anyone's module can be called `libcublas.so`, and a link can lead to the wrong library.
        let soname = read.and_then(|it| it.soname).unwrap_or_default();
        if names::major_in(&soname, library, os).is_none() {
            self.ensure_entry_point(file)?;
        }
        let is_own = |it: &&str| names::version_in(it, library, os).is_some() && !it.contains('/');
        let own = Some(&*soname).filter(is_own);
        let release = Release::of(layout, library, file, own);
        Ok(Candidate::new(library, file, own.unwrap_or(name(file)), release))
    }

    fn ensure_entry_point(self, file: &Path) -> Result<(), Failure> {
        let wanted = self.library.entry_point;
        match self.environment.disk.ok(file, binary::exports(file)) {
            Some(exports) if !exports.iter().any(|it| without_release(it) == wanted) => {
                Err(Failure::wrong_file(
                    file,
                    &format!("is some other library: it does not export {wanted}"),
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn loaded(self, copy: &Loaded) -> Result<Candidate, Failure> {
        let release = copy.release(self.environment.layout(FileKind::Shared));
        // Only a build whose `*_LIB_DIR` named it links to an unknown major version.
        if release.is_unknown_major && !copy.is_linked {
            return Err(self.unknown_major(&copy.file));
        }
        let mut candidate = Candidate::new(self.library, &copy.file, &copy.soname, release);
        candidate.presence = match (copy.is_linked, memory::was_chosen(&copy.file)) {
            (true, _) => Presence::Linked,
            (false, false) => Presence::Loaded,
            (false, true) => Presence::Chosen,
        };
        self.add_sub_libraries(FileKind::Shared, &mut candidate)?;
        Ok(candidate)
    }

    /// Returns the install's copy of the library for a CUDA major version, if it has one.
    pub fn within(self, install: &Install, cuda_major: u32) -> Option<Candidate> {
        let names = names::of_cuda_major(self.library, cuda_major, self.environment.target.os);
        self.file(FileKind::Shared, &names.iter().find_map(|name| install.file(name))?).ok()
    }

    /// An import library has no version in its name, so the version is read from its DLL.
    fn import(self, file: &Path) -> Result<Candidate, Failure> {
        let files = &self.library.files;
        let install = self.environment.layout(FileKind::Shared).around(parent(file));
        match (files.dlls.iter().find_map(|dll| install.file(dll)), self.library.is_built_on_cuda())
        {
            (Some(dll), true) => {
                Ok(Candidate { file: file.into(), ..self.file(FileKind::Shared, &dll)? })
            }
            (None, true) if self.step != Step::LibDir => Err(self.unknown_major(file)),
            _ => Ok(Candidate::new(self.library, file, files.dlls[0], Release::default())),
        }
    }

    fn unknown_major(self, file: &Path) -> Failure {
        let supported = release::supported(self.library);
        Failure::wrong_file(file, &format!("is not of a supported release ({supported})"))
            .help(&format!("to use it anyway, set {} to its directory", self.library.variables[0]))
    }
}
