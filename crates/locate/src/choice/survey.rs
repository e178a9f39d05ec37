//! Inspects each file in the search locations, and records it as a candidate or as refused.

use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Defect, Presence};
use super::icd;
use super::inspect::Inspector;
use crate::catalog::{Dependency, Entry, Provider, Reach};
use crate::files::{Failure, FileKind, OPENCL_FRAMEWORK, Os, Release, name, names, release};
use crate::locations::{Locations, Origin, Step, Trust, dynamic_loader};

pub struct Survey<'a> {
    pub locations: Locations<'a>,
    pub candidates: Vec<Candidate>,
    /// The files that cannot be used, each with its library and the index of its search location.
    pub refused: Vec<(&'static Entry, usize, Failure)>,
    /// The files and directories that the search could not read.
    pub unreadable: Vec<Failure>,
}

impl<'a> Survey<'a> {
    /// Fails only for a temporary error.
    pub fn new(locations: Locations<'a>) -> Result<Survey<'a>, Failure> {
        let (environment, searched_for, provider) =
            (locations.environment, locations.searched_for.clone(), locations.provider());
        let mut survey =
            Survey { locations, candidates: vec![], refused: vec![], unreadable: vec![] };
        // Loaded libraries that the program does not use count too: they set the CUDA major version.
        for copy in environment.process.loaded.iter().filter(|it| it.library.provider == provider) {
            let inspector = Inspector { environment, library: copy.library, step: Step::Loaded };
            survey.add(copy.library, 0, inspector.loaded(copy));
        }
        let (sub_libraries, others): (Vec<&Entry>, Vec<&Entry>) =
            searched_for.iter().partition(|it| it.is_sub_library());
        survey.add_locations(&others);
        // cuBLASLt comes with each cuBLAS, and is searched for by itself only where none has one.
        for library in sub_libraries {
            let is_found =
                |it: &Candidate| it.library == library && it.presence == Presence::OnDisk;
            if !survey.candidates.iter().any(is_found) {
                survey.add_locations(&[library]);
            }
        }
        match provider {
            Provider::OpenCl => icd::note_defects(&survey.locations, &mut survey.candidates),
            _ => survey.note_install_defects(),
        }
        for index in 0..survey.candidates.len() {
            survey.candidates[index].too_old_for = survey.too_old_for(&survey.candidates[index]);
        }
        survey.unreadable = environment.disk.take_errors()?;
        let temporary =
            survey.refused.iter().map(|(.., it)| it).find(|it| it.is_temporary).cloned();
        temporary.map_or(Ok(survey), Err)
    }

    fn add_locations(&mut self, libraries: &[&'static Entry]) {
        for index in 0..self.locations.list.len() {
            let (first, location) = (self.candidates.len(), &self.locations.list[index]);
            let dirs =
                dynamic_loader::with_hwcaps(self.locations.layout.disk, &location.install.dirs);
            for library in libraries {
                self.add_location(library, index, &dirs);
            }
            infer_release_from_neighbours(&mut self.candidates[first..]);
        }
    }

    fn add_location(&mut self, library: &'static Entry, index: usize, dirs: &[PathBuf]) {
        let Locations { environment, layout, .. } = self.locations;
        let (location, kind, os) = (&self.locations.list[index], layout.kind, layout.target.os);
        // If a library's `*_LIB_DIR` is set, it is that library's only location, and serves no other.
        let (variable, is_named) = (names::variable(library, kind), location.step == Step::LibDir);
        let serves_library = match location.origin {
            Origin::Variable(name) if is_named => name == variable,
            _ if environment.path(variable).is_some() => false,
            Origin::Beside(user) => user.depends_on(library),
            _ => true,
        };
        if !serves_library {
            return;
        }
        if location.step == Step::Build {
            for (_, file) in environment.process.build_files.iter().filter(|it| it.0 == library) {
                self.add_file(library, index, Path::new(file));
            }
            return;
        }
        // On Windows the variable may name the directory of the import libraries, and not of the DLLs.
        let own = [location.path.clone()];
        let dirs =
            if is_named && (os != Os::Windows || kind == FileKind::Header) { &own } else { dirs };
        let mut add_any = |names: Vec<String>| {
            let before = self.candidates.len() + self.refused.len();
            for name in &names {
                dirs.iter().any(|dir| self.add_file(library, index, &dir.join(name)));
            }
            self.candidates.len() + self.refused.len() > before
        };
        if !add_any(names::supported(library, kind, os)) && kind == FileKind::Shared {
            let mut names = names::others(library, os);
            if is_named {
                names.clear();
                for file in &layout.disk.children(&own[0], "") {
                    names.extend(
                        names::version_in(name(file), library, os).map(|_| name(file).into()),
                    );
                }
            }
            add_any(names);
        }
    }

    /// Returns whether the file exists and is usable.
    fn add_file(&mut self, library: &'static Entry, location: usize, file: &Path) -> bool {
        let Locations { environment, layout, .. } = self.locations;
        let inspector =
            Inspector { environment, library, step: self.locations.list[location].step };
        let is_there = layout.disk.exists(file) || file == Path::new(OPENCL_FRAMEWORK);
        is_there && self.add(library, location, inspector.file(layout.kind, file))
    }

    fn add(
        &mut self,
        library: &'static Entry,
        location: usize,
        outcome: Result<Candidate, Failure>,
    ) -> bool {
        let Ok(candidate) = outcome.map_err(|it| self.refused.push((library, location, it))) else {
            return false;
        };
        let Locations { ref wanted, ref searched_for, ref list, layout, .. } = self.locations;
        let affects_other_choices = match candidate.presence {
            Presence::OnDisk => {
                wanted.contains(&library) && !matches!(list[location].origin, Origin::Beside(_))
            }
            presence => presence != Presence::Chosen,
        };
        let candidate =
            Candidate { location, trust: list[location].trust, affects_other_choices, ..candidate };
        // cuBLASLt is both a sub-library and a library. It gets the rank of its cuBLAS, so that both
        // come from one install.
        for &sub in searched_for.iter().filter(|_| layout.kind != FileKind::Import) {
            if let Some(file) = candidate.sub_library(sub.stem).filter(|_| sub.is_sub_library()) {
                let soname = names::of_sub_library(&candidate.soname, library, sub.stem);
                let (file, sub_libraries) = (file.clone(), Vec::new());
                self.candidates.push(Candidate {
                    library: sub,
                    file,
                    soname,
                    sub_libraries,
                    ..candidate.clone()
                });
            }
        }
        self.candidates.push(candidate);
        true
    }

    /// Returns the files of the program's libraries that would fail if `candidate` were loaded first.
    fn too_old_for(&self, candidate: &Candidate) -> Vec<PathBuf> {
        let layout = self.locations.layout;
        // cuBLASLt must rank as the cuBLAS that it comes with.
        let owner = self.candidates.iter().find(|it| it.sub_libraries.contains(&candidate.file));
        let copy = owner.unwrap_or(candidate);
        let fails = |user: &Candidate, needed: &Dependency| {
            let would_get_it = match needed.reach {
                Reach::ReadsItsOutput => true,
                Reach::Linked => release::linked_name(layout, &user.file, copy.library)
                    .is_some_and(|name| name.eq_ignore_ascii_case(&copy.soname)),
                _ => false,
            };
            would_get_it && !copy.can_serve(layout.disk, user, needed.versions)
        };
        let users = self.candidates.iter().filter(|user| {
            let mut needs = user.dependencies().filter(|it| it.library() == Some(copy.library));
            user.affects_other_choices && needs.any(|needed| fails(user, needed))
        });
        users.map(|user| user.file.clone()).collect()
    }

    /// Marks the candidates that are too old, or whose install lacks some of the program's libraries.
    /// Named locations of one position count as one install, and each automatic one as its own.
    fn note_install_defects(&mut self) {
        let Locations { environment, layout, ref wanted, ref list, .. } = self.locations;
        let install = |it: &Candidate| {
            if it.trust == Trust::Automatic { it.location } else { list[it.location].position }
        };
        let mut contents = Vec::new();
        for it in &self.candidates {
            let content = (install(it), it.library, it.release.cuda_major);
            if !contents.contains(&content) {
                contents.push(content);
            }
        }
        for it in self.candidates.iter_mut().filter(|it| it.presence == Presence::OnDisk) {
            let is_with_it = |library: &Entry| {
                let mut all =
                    contents.iter().filter(|other| other.0 == install(it) && other.1 == library);
                all.any(|other| it.release.is_compatible_with(other.2))
                    || environment.path(names::variable(library, layout.kind)).is_some()
            };
            it.defect = match wanted.iter().filter(|library| !is_with_it(library)).count() {
                _ if it.release.is_old => Some(Defect::TooOld),
                0 => None,
                count => Some(Defect::MissingLibraries(count)),
            };
        }
    }
}

/// Gives a file that does not state its release the release of the files beside it, if those agree.
fn infer_release_from_neighbours(found: &mut [Candidate]) {
    let told: Vec<Release> =
        found.iter().filter(|it| it.affects_other_choices).map(|it| it.release).collect();
    let mut majors = told.iter().filter_map(|it| it.cuda_major);
    let agreed = majors.next().filter(|first| majors.all(|it| it == *first));
    for release in found.iter_mut().map(|it| &mut it.release).filter(|it| it.version.is_none()) {
        release.cuda_major = release.cuda_major.or(agreed);
        release.is_old = told.iter().any(|it| it.is_old && it.cuda_major == release.cuda_major);
    }
}
