//! Makes a candidate of each file that could serve, and notes why the others cannot.

use std::path::{Path, PathBuf};

use crate::binary::{self, SharedLibrary};
use crate::catalog::{CUDART, Entry, Family, LIBRARIES, Version};
use crate::environment::{Built, Loaded};
use crate::files::{self, name, parent};
use crate::layout::Install;
use crate::names::{self, Form};
use crate::places::{Kind, Place, Places, STEPS};
use crate::rank::{Candidate, Source};
use crate::release::Release;
use crate::target::{OPENCL_FRAMEWORK, Os, Target};
use crate::{open, system_loader};

pub struct Refused {
    pub library: &'static Entry,
    pub file: PathBuf,
    pub place: Option<usize>,
    pub flaw: Flaw,
}

pub enum Flaw {
    Stub,
    OtherProcessor,
    OtherLibrary,
    UnknownMajor,
    /// With the reason.
    DoesNotLoad(String),
}

pub fn gather(places: &Places) -> (Vec<Candidate>, Vec<Refused>) {
    let mut gathering = Gathering { places, candidates: Vec::new(), refused: Vec::new() };
    let process = &places.environment.process;
    for loaded in process.loaded.iter().filter(|it| it.library.family == places.family()) {
        gathering.add_loaded(loaded);
    }
    for built in process.built.iter().filter(|it| places.wanted.contains(&it.library)) {
        gathering.add_built(built);
    }
    for index in 0..places.list.len() {
        gathering.add_place(index);
    }
    (gathering.candidates, gathering.refused)
}

struct Gathering<'a> {
    places: &'a Places<'a>,
    candidates: Vec<Candidate>,
    refused: Vec<Refused>,
}

impl Gathering<'_> {
    fn add_loaded(&mut self, loaded: &Loaded) {
        let Loaded { library, file, soname, is_linked } = loaded;
        let source: Source = match (is_linked, open::was_chosen(loaded)) {
            (true, _) => Source::Linked,
            (false, false) => Source::Loaded(self.candidates.len()),
            (false, true) => Source::ChosenEarlier,
        };
        let candidate = Candidate::new(library, file.clone(), soname.clone(), loaded.release());
        self.candidates.push(Candidate { source, ..candidate });
    }

    fn add_built(&mut self, &Built { library, soname, file, release }: &Built) {
        let cuda_major: Option<u32> = release.cuda_major;
        let Some(file) = file else { return };
        let given: Option<PathBuf> = system_loader::gives(self.places.environment, library, soname);
        if let Some(given) = given.and_then(|given| self.inspect(library, &given, None, true)) {
            // cuRAND has one soname for all majors, and 11.0 to 11.8 share theirs. A linked program
            // would get such a file too, so it stays as the last of the guesses.
            let is_alike: bool = given.goes_with(cuda_major) && !given.release.is_unchecked;
            let (source, step): (Source, usize) =
                if is_alike { (Source::AsIfLinked, 0) } else { (Source::Guessed, STEPS.len()) };
            self.candidates.push(Candidate { source, step, ..given });
        }
        if let Some(mut built) = self.inspect(library, Path::new(file), None, true) {
            built.release.cuda_major = built.release.cuda_major.or(cuda_major);
            self.candidates.push(Candidate { source: Source::Built, ..built });
        }
    }

    fn add_place(&mut self, index: usize) {
        let (places, first): (&Places, usize) = (self.places, self.candidates.len());
        let (place, form, os) = (&places.list[index], places.layout.form, places.layout.target.os);
        let dirs: Vec<PathBuf> = system_loader::with_hwcaps(&place.install.dirs);
        for &library in places.wanted {
            // A library's own variable names one folder. On Windows that may be the one of the
            // import libraries, and not of the DLLs.
            let is_own: bool = place.origin == names::variable(library, form);
            let is_alone: bool = is_own && (os != Os::Windows || form == Form::Header);
            let dirs: &[PathBuf] = if is_alone { &place.install.dirs[..1] } else { &dirs };
            let mut add = |names: Vec<String>| self.add_files(library, index, dirs, &names);
            if !add(names::supported(library, form, os)) && form == Form::Shared {
                add(if is_own {
                    names::listed(library, &place.path, os)
                } else {
                    names::others(library, os)
                });
            }
        }
        let source: Source = self.source(index);
        let found: &mut [Candidate] = &mut self.candidates[first..];
        learn_from_neighbours(found);
        for index in 0..found.len() {
            (found[index].source, found[index].step) = (source, place.step);
            if STEPS[place.step].kind == Kind::GuessNewestFirst {
                found[index].toolkit = toolkit_version(&found[index], found, &place.install);
            }
        }
    }

    /// Takes the first usable file of each name, and says whether there was any.
    fn add_files(
        &mut self,
        library: &'static Entry,
        place: usize,
        dirs: &[PathBuf],
        names: &[String],
    ) -> bool {
        let is_forced: bool = STEPS[self.places.list[place].step].kind == Kind::Forced;
        let before: usize = self.candidates.len();
        for name in names {
            let mut files = dirs.iter().map(|dir| dir.join(name));
            let usable =
                files.find_map(|file| self.inspect(library, &file, Some(place), is_forced));
            self.candidates.extend(usable);
        }
        self.candidates.len() > before
    }

    fn source(&self, index: usize) -> Source {
        let (list, place): (&[Place], &Place) = (&self.places.list, &self.places.list[index]);
        let step = &STEPS[place.step];
        // Naming a toolkit or a path for other ends does not ask for the OpenCL loader there.
        if !step.is_named_by_user()
            || self.places.family() == Family::OpenCl && step.kind != Kind::Forced
        {
            return Source::Guessed;
        }
        let earlier = list[..index].iter().rev().take_while(|other| other.origin == place.origin);
        Source::Named(index - earlier.count())
    }

    /// The candidate, if the file is there and is not refused.
    fn inspect(
        &mut self,
        library: &'static Entry,
        file: &Path,
        place: Option<usize>,
        is_forced: bool,
    ) -> Option<Candidate> {
        if !file.exists() && file != Path::new(OPENCL_FRAMEWORK) {
            return None;
        }
        let target: Target = self.places.layout.target;
        let outcome: Result<Candidate, Flaw> = match (self.places.layout.form, place) {
            (Form::Shared, _) => shared(library, file, target, is_forced),
            _ if !file.is_file() => return None,
            (Form::Import, Some(place)) if target.os == Os::Windows => {
                import(library, file, target, &self.places.list[place].install, is_forced)
            }
            (Form::Static, _) => {
                Ok(nameless(library, file, Release::of(library, file, None, target)))
            }
            _ => Ok(nameless(library, file, Release::default())),
        };
        let flaw: Flaw = match outcome {
            Ok(candidate) if candidate.release.is_unknown_major && !is_forced => Flaw::UnknownMajor,
            Ok(candidate) => return Some(Candidate { place, ..candidate }),
            Err(flaw) => flaw,
        };
        self.refused.push(Refused { library, file: file.to_path_buf(), place, flaw });
        None
    }
}

/// A file that the system loader has no name for.
fn nameless(library: &'static Entry, file: &Path, release: Release) -> Candidate {
    Candidate::new(library, file.to_path_buf(), String::new(), release)
}

pub fn shared(
    library: &'static Entry,
    file: &Path,
    target: Target,
    is_forced: bool,
) -> Result<Candidate, Flaw> {
    let soname: Option<String> = match binary::shared_library(file, target.os) {
        Err(error) => return Err(Flaw::DoesNotLoad(error.to_string())),
        Ok(Some(it)) if !target.runs(it.processor) => return Err(Flaw::OtherProcessor),
        Ok(Some(SharedLibrary { soname, .. })) => soname,
        Ok(None) if target.os == Os::Elf && !is_forced => {
            return Err(Flaw::DoesNotLoad("it is not a shared library".into()));
        }
        Ok(None) => None,
    };
    if !is_forced && name(&files::followed(parent(&files::followed(file)))) == "stubs" {
        return Err(Flaw::Stub);
    }
    if !is_forced && is_other_library(library, file, soname.as_deref().unwrap_or(""), target.os) {
        return Err(Flaw::OtherLibrary);
    }
    let is_own =
        |it: &&str| names::version_in(it, library, target.os).is_some() && !it.contains('/');
    let own_soname: Option<&str> = soname.as_deref().filter(is_own);
    let release: Release = Release::of(library, file, own_soname, target);
    Ok(Candidate::new(library, file.into(), own_soname.unwrap_or(name(file)).into(), release))
}

/// Anyone's module can be called `libcublas.so`, and a link can lead to the wrong library.
fn is_other_library(library: &Entry, file: &Path, soname: &str, os: Os) -> bool {
    let has_version = |library: &Entry, name: &str| names::major_in(name, library, os).is_some();
    let is_vouched_for: bool = has_version(library, soname)
        || has_version(library, name(file)) && !LIBRARIES.iter().any(|it| has_version(it, soname));
    let lacks_entry_point =
        || binary::exports(file).is_ok_and(|all| !all.iter().any(|it| it == library.entry_point));
    library.family == Family::Toolkit && !is_vouched_for && lacks_entry_point()
}

/// An import library has no version in its name, so its DLL vouches for it.
fn import(
    library: &'static Entry,
    file: &Path,
    target: Target,
    install: &Install,
    is_forced: bool,
) -> Result<Candidate, Flaw> {
    match library.files.dlls.iter().find_map(|dll| install.file(dll)) {
        Some(dll) if library.family == Family::Toolkit => {
            Ok(Candidate { file: file.into(), ..shared(library, &dll, target, is_forced)? })
        }
        None if library.family == Family::Toolkit && !is_forced => Err(Flaw::UnknownMajor),
        _ => {
            let soname: String = library.files.dlls[0].into();
            Ok(Candidate { soname, ..nameless(library, file, Release::default()) })
        }
    }
}

/// A file that does not tell its release is taken to be of its neighbours', if they agree.
fn learn_from_neighbours(found: &mut [Candidate]) {
    let told: Vec<Release> = found.iter().map(|it| it.release).collect();
    for release in found.iter_mut().map(|it| &mut it.release).filter(|it| it.version.is_none()) {
        let mut majors = told.iter().filter_map(|other| other.cuda_major);
        let shared: Option<u32> = majors.next().filter(|first| majors.all(|it| it == *first));
        release.cuda_major = release.cuda_major.or(shared);
        release.is_unchecked =
            told.iter().any(|other| other.is_unchecked && other.cuda_major == release.cuda_major);
    }
}

/// The version of the runtime beside it, or that in a folder's name such as `cuda-12.5` or `v12.5`.
fn toolkit_version(candidate: &Candidate, found: &[Candidate], install: &Install) -> Version {
    let is_runtime =
        |it: &&Candidate| it.library == &CUDART && it.goes_with(candidate.release.cuda_major);
    let in_folder = || {
        let root: PathBuf = files::followed(&install.root);
        let is_versioned = ["cuda", "v", "1"].iter().any(|start| name(&root).starts_with(start));
        if is_versioned { files::numbers(name(&root)).0 } else { Version::default() }
    };
    let [major, minor, patch] =
        found.iter().find(is_runtime).and_then(|it| it.release.version).unwrap_or_else(in_folder);
    [candidate.release.cuda_major.unwrap_or(major), minor, patch]
}
