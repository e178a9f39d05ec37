//! One search, from its search locations to the library that is opened or the report of what was
//! tried.

mod dependencies;
mod hardware;
mod open;
mod report;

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
pub use open::{Opened, address, open_file, open_loaded};
use report::Report;

type Result<T> = std::result::Result<T, Failure>;

/// All candidates for the libraries of one provider, and for their dependencies.
pub struct Search<'a> {
    survey: Survey<'a>,
    /// For an add-on. These decide the CUDA major version in use, and have its dependencies.
    toolkit: Option<Survey<'a>>,
    hardware: Hardware,
}

impl<'a> Search<'a> {
    /// `needed` are the libraries that the caller will ask for, all of one provider. Fails only for
    /// a temporary error, under which it might have missed the best file.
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

    /// An add-on has its own runtime inside, so another CUDA major version only ranks it lower. So
    /// does a missing dependency of the functions that compute.
    fn compare_with_toolkit(&mut self) {
        let major = self.cuda_major();
        let is_shared = self.survey.locations.layout.kind == FileKind::Shared;
        for index in 0..self.survey.candidates.len() {
            let candidate = &self.survey.candidates[index];
            let lack = is_shared.then(|| self.resolver().missing_library_of(candidate)).flatten();
            let it = &mut self.survey.candidates[index];
            it.incomplete = it.incomplete.take().or(lack);
            it.defect = it
                .defect
                .max((!it.release.is_compatible_with(major)).then_some(Defect::OtherCudaMajor));
        }
    }

    /// Drivers start threads and are not made to be unloaded, so it stays open.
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
        let settled = memory::settled_major().filter(|_| is_toolkit);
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
        // Archives share one runtime.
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

    pub fn trace(&self, library: &Entry) -> String {
        self.report(library).trace()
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
                        memory::settle_major(major);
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

    /// Opens a file with its dependencies. Those of a shim wait for the functions that need them.
    pub fn open_candidate(&self, candidate: &Candidate) -> Result<Opened> {
        match candidate.library.is_a_shim() {
            true => open::open_shim(candidate),
            false => open::open_resolved(candidate, &self.choose_dependencies(candidate, &[])?),
        }
    }

    /// Opens what a library that is open would not find by name. `unused` is as for the resolver.
    pub fn open_named_dependencies(&self, user: &Candidate, unused: &[&str]) -> Result<()> {
        open::open_named_dependencies(&self.choose_dependencies(user, unused)?)
    }

    /// Later searches will not take these files for the user's choice.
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

    /// Lets the dynamic loader look where only it knows to, as on musl and Android. It would take a
    /// refused file, know nothing of a sysroot, and on Apple's systems try the current directory.
    pub fn ask_dynamic_loader(&self, library: &Entry) -> Option<Library> {
        let (environment, layout) = (self.environment(), self.survey.locations.layout);
        let variables = [names::variable(library, layout.kind), "GPU_COMPUTE_SYS_SYSROOT"];
        let is_unfit = variables.iter().any(|variable| environment.path(variable).is_some())
            || layout.target.os == Os::Apple
            || library.is_a_shim()
            || self.survey.refused.iter().any(|it| it.0 == library);
        let names = names::supported(library, layout.kind, layout.target.os);
        names.iter().filter(|_| !is_unfit).find_map(|name| open::by_name(name.as_ref()).ok())
    }
}
