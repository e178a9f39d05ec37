//! Takes the steps until the choice is settled.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use super::choose::{Answer, Candidate, IcdLoader, Machine, Question, choose_icd_loader};
use super::environment::Environment;
use super::files;
use super::layout::{Install, Layout};
use super::names::{self, Form};
use super::places::{Flaw, Flawed, Place, Places};
use super::report::{NotFound, Report};
use super::scan::{Scan, version_of_root};
use super::steps::{Kind, STEPS, Step};
use super::target::Os;
use crate::catalog::{Entry, Family, LIBRARIES};

/// A search for libraries of one family. It keeps what it has seen from one to the next.
pub struct Search<'a> {
    places: Places<'a>,
    candidates: Vec<Candidate>,
    machine: &'a dyn Machine,
}

#[derive(Clone)]
pub struct Found {
    pub file: PathBuf,
    pub install: Install,
    /// The variable that led there, or a few words.
    pub origin: &'static str,
    pub cuda_major: Option<u32>,
}

/// The libraries of one family that this build has, in link order.
pub fn enabled(family: Family) -> Vec<&'static Entry> {
    let mut entries: Vec<&Entry> = Vec::new();
    for entry in &LIBRARIES {
        if entry.is_on && entry.family == family {
            entries.push(entry);
        }
    }
    entries
}

/// Tries a file out, given its CUDA major. The error is why it will not do.
pub type Accept<'a> = &'a mut dyn FnMut(&Path, Option<u32>) -> Result<(), String>;

impl<'a> Search<'a> {
    pub fn new(
        environment: &'a Environment<'a>,
        machine: &'a dyn Machine,
        form: Form,
        wanted: &[&'static Entry],
    ) -> Search<'a> {
        let places = Places {
            environment,
            layout: Layout { target: environment.target, form },
            wanted: wanted.to_vec(),
            steps_begun: 0,
            leads: Vec::new(),
            list: Vec::new(),
            idle_variables: Vec::new(),
        };
        Search { places, candidates: Vec::new(), machine }
    }

    pub fn find(&mut self, library: &'static Entry, accept: Accept) -> Result<Found, NotFound> {
        let variable: &str = names::variable(library, self.places.layout.form);
        if let Some(dir) = self.places.environment.path(variable) {
            return self.find_in_named_folder(library, dir, accept);
        }
        while let Some((place, found)) = self.next_choice(library) {
            match accept(&found.file, found.cuda_major) {
                Ok(()) => return Ok(found),
                Err(reason) => self.reject(place, library, found.file, reason),
            }
        }
        Err(self.report(library, &self.answer(library)).not_found())
    }

    /// Like `find`, for a library whose absence needs no explanation.
    pub fn find_quietly(&mut self, library: &'static Entry) -> Option<PathBuf> {
        if self.places.environment.path(names::variable(library, Form::Shared)).is_some() {
            return Some(self.find(library, &mut |_, _| Ok(())).ok()?.file);
        }
        Some(self.next_choice(library)?.1.file)
    }

    /// Looks further until there is a choice, and gives it with its place's index.
    fn next_choice(&mut self, library: &Entry) -> Option<(usize, Found)> {
        loop {
            match self.answer(library).chosen {
                Some(it) => {
                    return Some((it.place, found(&self.places.list[it.place], it, library)));
                }
                None if self.question().is_final => return None,
                None => self.look_further(),
            }
        }
    }

    /// What was tried on the way to `found`, and why it won.
    pub fn trace(&self, library: &'static Entry, found: &Found) -> String {
        self.report(library, &self.answer(library)).trace(&found.file, found.origin)
    }

    /// A library's own variable is never passed over, whatever the other libraries are.
    fn find_in_named_folder(
        &self,
        library: &'static Entry,
        dir: PathBuf,
        accept: Accept,
    ) -> Result<Found, NotFound> {
        let layout: Layout = self.places.layout;
        let (install, origin) = (layout.around(&dir), names::variable(library, layout.form));
        let mut place = Place {
            step: 0,
            origin,
            path: dir.clone(),
            install: install.clone(),
            flaws: Vec::new(),
        };
        // On Windows the variable may name the import libraries' folder, and not the DLLs'.
        if layout.target.os != Os::Windows || layout.form == Form::Header {
            place.install.dirs.truncate(1);
        }
        let mut candidates: Vec<Candidate> = Vec::new();
        if dir.is_absolute() {
            let mut scan = Scan { layout, place: &mut place, is_forced: true, files: Vec::new() };
            if !scan.look_for(library) && layout.form == Form::Shared {
                scan.try_names(library, &names::listed(library, &dir, layout.target.os));
            }
            candidates = scan.finish(&Candidate { word: Some(origin), ..Candidate::default() });
        }
        let question = Question { candidates: &candidates, machine: self.machine, is_final: true };
        let choose = |major: Option<u32>| question.choose(library, &[library], major).chosen;
        if let Some(candidate) =
            choose(self.places.environment.cuda_major()).or_else(|| choose(None))
        {
            let found = Found { install, ..found(&place, candidate, library) };
            let Err(reason) = accept(&found.file, found.cuda_major) else { return Ok(found) };
            place.flaws.push(Flawed { library, file: found.file, flaw: Flaw::DoesNotLoad(reason) });
        }
        Err(self.report(library, &Answer::default()).wrong_variable(&dir, &place.flaws))
    }

    /// Looks into one more guess, or into all of a step whose places must be compared.
    fn look_further(&mut self) {
        if self.places.leads.is_empty() {
            let step: &Step = &STEPS[self.places.steps_begun];
            self.places.steps_begun += 1;
            if step.has_driver || !self.places.is_for_driver() {
                (step.add_places)(&mut self.places);
            }
        }
        let (step, first): (&Step, usize) =
            (&STEPS[self.places.steps_begun - 1], self.candidates.len());
        while let Some(place) = self.places.follow_lead() {
            if step.is_users_word() || !self.places.has_seen(&place.install) {
                self.add(
                    place,
                    step,
                    if step.kind == Kind::GuessNewestFirst { first } else { self.candidates.len() },
                );
            }
            if step.kind == Kind::Guess {
                break;
            }
        }
    }

    /// The candidates from `sorted_from` on are kept with the newest first.
    fn add(&mut self, mut place: Place, step: &Step, sorted_from: usize) {
        let mut template = Candidate { place: self.places.list.len(), ..Candidate::default() };
        template.word = step.is_users_word().then_some(place.origin);
        if step.kind == Kind::GuessNewestFirst {
            template.version = version_of_root(&place.install.root);
        }
        let (layout, is_forced) = (self.places.layout, step.kind == Kind::Forced);
        let mut scan = Scan { layout, place: &mut place, is_forced, files: Vec::new() };
        for library in &self.places.wanted {
            scan.look_for(library);
        }
        let age =
            |it: &Candidate| (it.cuda_major.unwrap_or(it.version[0]), it.version[1], it.version[2]);
        for new in scan.finish(&template) {
            let newer: usize =
                self.candidates[sorted_from..].partition_point(|old| age(old) >= age(&new));
            self.candidates.insert(sorted_from + newer, new);
        }
        self.places.list.push(place);
    }

    fn question(&self) -> Question<'_> {
        let is_final: bool = self.places.steps_begun == STEPS.len() && self.places.leads.is_empty();
        Question { candidates: &self.candidates, machine: self.machine, is_final }
    }

    fn answer(&self, library: &Entry) -> Answer<'_> {
        match (library.family, self.places.layout.form) {
            (Family::OpenCl, _) => Answer { chosen: self.icd_loader(library), leader: None },
            _ => self.question().choose(
                library,
                &self.places.wanted,
                self.places.environment.cuda_major(),
            ),
        }
    }

    fn icd_loader(&self, library: &Entry) -> Option<&Candidate> {
        if !self.question().is_final {
            return None;
        }
        // A toolkit's loader reads this variable, and Debian 12's does not.
        let any_will_do: bool = self.places.environment.path("OCL_ICD_FILENAMES").is_some();
        let (mut loaders, mut owners): (Vec<IcdLoader>, Vec<&Candidate>) = (Vec::new(), Vec::new());
        let mut seen: Vec<PathBuf> = Vec::new();
        for candidate in &self.candidates {
            let Some(file) = candidate.file(library) else { continue };
            let (real, kind) =
                (files::real(file), STEPS[self.places.list[candidate.place].step].kind);
            let is_last_resort =
                !any_will_do && (kind == Kind::Named || files::is_in_toolkit(&real));
            // Only a library can be asked for its platforms.
            let is_named = kind == Kind::LoaderPath || self.places.layout.form != Form::Shared;
            if is_named || !seen.contains(&real) {
                loaders.push(IcdLoader { file, is_named, is_last_resort });
                owners.push(candidate);
                seen.push(real);
            }
        }
        Some(owners[choose_icd_loader(&loaders, self.machine)?])
    }

    fn reject(&mut self, place: usize, library: &'static Entry, file: PathBuf, reason: String) {
        for candidate in &mut self.candidates {
            if let Some(index) = candidate.files.iter().position(|(_, other)| *other == file) {
                candidate.files.remove(index);
            }
        }
        let flaw = Flaw::DoesNotLoad(reason);
        self.places.list[place].flaws.push(Flawed { library, file, flaw });
    }

    fn report<'b>(&'b self, library: &'static Entry, answer: &Answer<'b>) -> Report<'b> {
        let Answer { chosen, leader } = *answer;
        Report { library, places: &self.places, question: self.question(), chosen, leader }
    }
}

fn found(place: &Place, candidate: &Candidate, library: &Entry) -> Found {
    Found {
        file: candidate.file(library).map(Path::to_path_buf).unwrap_or_default(),
        install: place.install.clone(),
        origin: place.origin,
        cuda_major: candidate.cuda_major,
    }
}
