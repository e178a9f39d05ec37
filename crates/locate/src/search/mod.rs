//! Runs a search: it collects the candidates, ranks them, and opens the best or reports why none
//! can be used.

mod advice;
mod dependencies;
mod errors;
mod hardware;
mod open;
mod report;
pub mod trace;

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use libloading::Library;

use crate::catalog::{DRIVER, Entry, Provider};
use crate::choice::rank::{Hardware, Ranking};
use crate::choice::survey::Survey;
use crate::choice::{Candidate, Defect, Presence};
use crate::files::{Failure, FileKind, Os, names};
use crate::locations::{Environment, Location, Step, Trust, memory, steps};
pub use dependencies::{Resolved, Resolver};
pub use hardware::driver_version;
use hardware::{Gpus, NVML};
pub use open::{Opened, address, open_file, open_loaded, trace_line};
use report::Report;

type Result<T> = std::result::Result<T, Failure>;

/// All candidates for the libraries of one provider, and for their dependencies.
pub struct Search<'a> {
    survey: Survey<'a>,
    /// In a search for an add-on, the toolkit's libraries. They decide the CUDA major version in
    /// use, and include the add-on's dependencies.
    toolkit: Option<Survey<'a>>,
    hardware: Hardware,
}

impl<'a> Search<'a> {
    /// `needed` are the libraries that the caller will ask for, all of one provider. Fails only for
    /// a temporary error, which might have hidden the best file.
    pub fn new(
        environment: &'a Environment,
        kind: FileKind,
        needed: &[&'static Entry],
    ) -> Result<Self> {
        let survey = |wanted| Survey::new(steps::walk(environment, kind, wanted, needed));
        let mut search = Search {
            survey: survey(environment.libraries_beside(needed[0]))?,
            toolkit: match needed[0].add_on() {
                Some(_) => Some(survey(environment.toolkit_libraries())?),
                None => None,
            },
            hardware: Hardware::default(),
        };
        let is_for_cuda = |it: &Candidate| it.release.cuda_major.is_some();
        let mut candidates = search.survey.candidates.iter().chain(&search.toolkit().candidates);
        if environment.is_for_host && candidates.any(is_for_cuda) {
            let driver = search.open_driver(&DRIVER)?;
            search.hardware.driver = driver.and_then(|it| driver_version(&it));
            if [&search.survey, search.toolkit()].into_iter().any(|it| search.depends_on_gpu(it)) {
                search.hardware.compute_capability = search.gpus()?.map(|gpus| gpus.oldest);
            }
        }
        if search.toolkit.is_some() {
            search.compare_with_toolkit();
        }
        Ok(search)
    }

    fn environment(&self) -> &'a Environment<'a> {
        self.survey.locations.environment
    }

    fn toolkit(&self) -> &Survey<'a> {
        self.toolkit.as_ref().unwrap_or(&self.survey)
    }

    pub fn resolver(&self) -> Resolver<'_> {
        Resolver {
            environment: self.environment(),
            ranking: self.ranking(self.toolkit(), self.hardware),
        }
    }

    fn cuda_major(&self) -> Option<u32> {
        self.ranking(self.toolkit(), self.hardware).major
    }

    /// Lowers the rank of each copy of an add-on that is built for another CUDA major version, or
    /// lacks a dependency. Neither rules it out: an add-on has its own runtime inside, and only its
    /// computations need the dependencies.
    fn compare_with_toolkit(&mut self) {
        let major = self.cuda_major();
        let is_shared = self.survey.locations.layout.kind == FileKind::Shared;
        for index in 0..self.survey.candidates.len() {
            let candidate = &self.survey.candidates[index];
            let missing =
                is_shared.then(|| self.resolver().missing_library_of(candidate)).flatten();
            let it = &mut self.survey.candidates[index];
            it.incomplete = it.incomplete.take().or(missing);
            it.defect = it
                .defect
                .max((!it.release.is_compatible_with(major)).then_some(Defect::OtherCudaMajor));
        }
    }

    /// Opens a library of the driver and leaves it open, since drivers start threads and are not
    /// made to be unloaded.
    fn open_driver(&self, library: &'static Entry) -> Result<Option<ManuallyDrop<Library>>> {
        match Search::new(self.environment(), FileKind::Shared, &[library])?.open(library) {
            Err(failure) if failure.is_temporary => Err(failure),
            outcome => Ok(outcome.ok().map(|opened| ManuallyDrop::new(opened.handle))),
        }
    }

    fn gpus(&self) -> Result<Option<Gpus>> {
        static GPUS: OnceLock<Gpus> = OnceLock::new();
        if GPUS.get().is_none() {
            self.open_driver(&NVML)?.and_then(|nvml| hardware::gpus(&nvml)).map(|it| GPUS.set(it));
        }
        Ok(GPUS.get().copied())
    }

    /// Whether the choice depends on the GPU's compute capability, which is slow to query.
    fn depends_on_gpu(&self, survey: &Survey) -> bool {
        let unknown = self.ranking(survey, self.hardware);
        let oldest = self.ranking(survey, self.hardware.with_gpu(Some([0, 0])));
        let location =
            |ranking: Ranking, library: &Entry| ranking.best(library).map(|it| it.location);
        oldest.major != unknown.major
            || survey
                .locations
                .wanted
                .iter()
                .any(|it| location(oldest, it) != location(unknown, it))
    }

    fn ranking<'b>(&self, survey: &'b Survey, hardware: Hardware) -> Ranking<'b> {
        let Survey { candidates, locations, .. } = survey;
        let is_toolkit = locations.provider() == Provider::Toolkit;
        let settled = memory::process_major().filter(|_| is_toolkit);
        let mut ranking = Ranking::new(candidates, &locations.list, hardware, settled);
        ranking.major.take_if(|_| !is_toolkit);
        ranking
    }

    fn report<'b>(&'b self, library: &'b Entry) -> Report<'b> {
        let (ranking, best) = (self.ranking(&self.survey, self.hardware), self.best(library));
        Report { library, survey: &self.survey, ranking, best, cuda_major: self.cuda_major() }
    }

    fn best(&self, library: &Entry) -> Option<&Candidate> {
        let locations = &self.survey.locations;
        // Static archives share one CUDA runtime, so they must be of one major version.
        self.ranking(&self.survey, self.hardware).best(library).filter(|best| {
            locations.layout.kind != FileKind::Static
                || best.release.is_compatible_with(self.cuda_major())
                || locations.list[best.location].step == Step::LibDir && self.toolkit.is_none()
        })
    }

    pub fn find(&self, library: &Entry) -> Result<(&Candidate, &Location)> {
        let best = self.best(library).ok_or_else(|| self.report(library).not_found())?;
        Ok((best, &self.survey.locations.list[best.location]))
    }

    /// Returns the lines of the trace for a library that this search has opened.
    pub fn trace(&self, opened: &Opened) -> Vec<String> {
        self.report(opened.candidate.library).trace(&opened.dependency_trace)
    }

    /// Fails if no GPU here can run the best file, unless the user named its major version.
    pub fn ensure_it_runs(&self, library: &Entry) -> Result<()> {
        let Some(best) = self.best(library).filter(|_| library.needs_gpu) else { return Ok(()) };
        let is_named = self.survey.candidates.iter().any(|it| {
            let is_users = it.trust == Trust::Named && it.affects_other_choices;
            is_users && it.release.cuda_major == best.release.cuda_major
        });
        if is_named || self.hardware.with_gpu(Some([0, 0])).obstacle(best).is_none() {
            return Ok(());
        }
        let obstacle = self.hardware.with_gpu(self.gpus()?.map(|gpus| gpus.newest)).obstacle(best);
        obstacle.map_or(Ok(()), |it| Err(self.report(library).cannot_run(best, it)))
    }

    /// Opens the best file that will open.
    pub fn open(&mut self, library: &Entry) -> Result<Opened> {
        loop {
            let (best, _) = self.find(library)?;
            if best.presence == Presence::OnDisk {
                memory::note_chosen(&best.file);
            }
            let failure = match self.open_candidate(best) {
                Ok(opened) => {
                    let ranking = self.ranking(&self.survey, self.hardware);
                    if let (Some(major), None) = (ranking.major, ranking.hardware.obstacle(best)) {
                        memory::set_process_major(major);
                    }
                    return Ok(opened);
                }
                Err(failure) if failure.is_temporary || failure.is_final => return Err(failure),
                Err(failure) => failure,
            };
            let Candidate { library, file, location, .. } = best.clone();
            self.survey.candidates.retain(|candidate| candidate.file != file);
            self.survey.refused.push((library, location, failure));
        }
    }

    /// Opens a file with its dependencies. A shim's are opened later, when a function needs them.
    pub fn open_candidate(&self, candidate: &Candidate) -> Result<Opened> {
        match candidate.library.is_a_shim() {
            true => open::open_shim(candidate),
            false => open::open_resolved(candidate, &self.choose_dependencies(candidate, &[])?),
        }
    }

    /// Opens the dependencies that `user`, which is open, would not find when it opens them by
    /// name. Returns lines for the trace. `unused` is as for [`Resolver::resolve`].
    pub fn open_named_dependencies(
        &self,
        user: &Candidate,
        unused: &[&str],
    ) -> Result<Vec<String>> {
        let mut trace = Vec::new();
        open::open_named_dependencies(&self.choose_dependencies(user, unused)?, &mut trace)?;
        Ok(trace)
    }

    /// Resolves the dependencies of `user`, and records that a search chose them, so that a later
    /// search does not take them for the user's choice.
    fn choose_dependencies(&self, user: &Candidate, unused: &[&str]) -> Result<Resolved> {
        let (resolved, environment) = (self.resolver().resolve(user, unused), self.environment());
        let resolved = environment.disk.take_errors().and(resolved)?;
        for Resolved { file, .. } in resolved.dependencies() {
            if !environment.process.loaded.iter().any(|it| it.file == *file) {
                memory::note_chosen(file);
            }
        }
        Ok(resolved)
    }

    /// Lets the dynamic loader search the locations that only it knows, as on musl and Android. It is
    /// not asked where it could take a refused file, ignore a sysroot, or try the current directory,
    /// as it does on Apple's systems.
    pub fn ask_dynamic_loader(&self, library: &Entry) -> Option<Library> {
        let (environment, layout) = (self.environment(), self.survey.locations.layout);
        let variables = [names::variable(library, layout.kind), "GPU_COMPUTE_SYS_SYSROOT"];
        let must_not_ask = variables.iter().any(|variable| environment.path(variable).is_some())
            || layout.target.os == Os::Apple
            || library.is_a_shim()
            || self.survey.refused.iter().any(|it| it.0 == library);
        let names = names::supported(library, layout.kind, layout.target.os);
        names.iter().filter(|_| !must_not_ask).find_map(|name| open::by_name(name.as_ref()).ok())
    }
}
