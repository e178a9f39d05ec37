//! One search, from its places to the library that is opened or the report of what was tried.

mod hardware;
mod open;
mod report;

use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use libloading::Library;

use crate::catalog::{CUDART, DRIVER, Entry, Provider};
use crate::choice::rank::{Hardware, Ranking};
use crate::choice::survey::Survey;
use crate::choice::{Candidate, Doubt, Inspector, Presence};
use crate::files::{Failure, FileKind, Os, name, names, parent};
use crate::places::{Environment, Place, Places, Step, Trust, memory, steps};
pub use hardware::driver_version;
use hardware::{Gpus, NVML};
pub use open::{Opened, address, open, open_with};
use report::Report;

type Result<T> = std::result::Result<T, Failure>;

/// All candidates for the libraries of one provider.
pub struct Search<'a> {
    survey: Survey<'a>,
    hardware: Hardware,
    /// For an add-on, the CUDA major in use. It has no say in that.
    toolkits_major: Option<u32>,
}

impl<'a> Search<'a> {
    /// Fails only for a temporary error, under which it might have missed the best file.
    pub fn new(
        environment: &'a Environment,
        kind: FileKind,
        wanted: &'a [&'static Entry],
    ) -> Result<Self> {
        let survey = Survey::new(steps::walk(environment, kind, wanted))?;
        let mut search = Search { survey, hardware: Hardware::default(), toolkits_major: None };
        if wanted[0].add_on().is_some() {
            search.follow_toolkit()?;
        }
        let is_for_cuda = |it: &Candidate| it.release.cuda_major.is_some();
        if environment.is_for_host && search.survey.candidates.iter().any(is_for_cuda) {
            let driver = search.open_driver(&DRIVER)?;
            search.hardware.driver = driver.and_then(|it| driver_version(&it));
            if search.depends_on_gpu() {
                search.hardware.compute_capability = search.gpus()?.map(|gpus| gpus.oldest);
            }
        }
        Ok(search)
    }

    fn follow_toolkit(&mut self) -> Result<()> {
        let Places { environment, layout, .. } = self.survey.places;
        // A program that links the toolkit's libraries seeks none, and has them loaded.
        let wanted =
            if environment.toolkit.is_empty() { &[&CUDART] } else { &*environment.toolkit };
        let toolkit = Search::new(environment, layout.kind, wanted)?;
        self.toolkits_major = toolkit.ranking(toolkit.hardware).major;
        for it in &mut self.survey.candidates {
            if !it.release.goes_with(self.toolkits_major) {
                it.doubt = it.doubt.max(Some(Doubt::OtherMajor));
            }
        }
        Ok(())
    }

    /// Drivers start threads and are not made to be unloaded, so it stays open.
    fn open_driver(&self, library: &'static Entry) -> Result<Option<ManuallyDrop<Library>>> {
        let environment = self.survey.places.environment;
        match Search::new(environment, FileKind::Shared, &[library])?.open(library) {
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

    /// Whether the oldest GPU that can be would change a choice. Asking for the real one is slow.
    fn depends_on_gpu(&self) -> bool {
        let unknown = self.ranking(self.hardware);
        let oldest = self.ranking(self.hardware.with_gpu(Some([0, 0])));
        let place = |ranking: Ranking, library: &Entry| ranking.best(library).map(|it| it.place);
        oldest.major != unknown.major
            || self.survey.places.wanted.iter().any(|it| place(oldest, it) != place(unknown, it))
    }

    fn ranking(&self, hardware: Hardware) -> Ranking<'_> {
        let Survey { candidates, places, .. } = &self.survey;
        let settled = memory::settled_major().filter(|_| places.provider() == Provider::Toolkit);
        let mut ranking = Ranking::new(candidates, &places.list, hardware, settled);
        // An add-on carries its own runtime, so for it another major is only a doubt.
        ranking.major.take_if(|_| places.provider() != Provider::Toolkit);
        ranking
    }

    fn report<'b>(&'b self, library: &'b Entry) -> Report<'b> {
        let (ranking, best) = (self.ranking(self.hardware), self.best(library));
        Report { library, survey: &self.survey, ranking, best, toolkits_major: self.toolkits_major }
    }

    fn best(&self, library: &Entry) -> Option<&Candidate> {
        let (ranking, places) = (self.ranking(self.hardware), &self.survey.places);
        // Archives share one runtime.
        ranking.best(library).filter(|best| {
            places.layout.kind != FileKind::Static
                || best.release.goes_with(ranking.major)
                || places.list[best.place].step == Step::LibDir
        })
    }

    pub fn find(&self, library: &Entry) -> Result<(&Candidate, &Place)> {
        let best = self.best(library).ok_or_else(|| self.report(library).not_found())?;
        Ok((best, &self.survey.places.list[best.place]))
    }

    pub fn trace(&self, library: &Entry) -> String {
        self.report(library).trace()
    }

    /// Those of its major: the program's own choice if it has that library, or else its install's.
    pub fn helpers_of(&self, user: &Candidate) -> Result<Vec<Candidate>> {
        let Places { environment, wanted, ref list, .. } = self.survey.places;
        if user.library.add_on().is_some() {
            return helpers_of_add_on(environment, user);
        }
        let choose = |&library: &&'static Entry| {
            let major = user.release.cuda_major?;
            if wanted.contains(&library) || self.best(library).is_some() {
                return self.best(library).filter(|it| it.release.goes_with(Some(major))).cloned();
            }
            let install = environment.layout(FileKind::Shared).around(parent(&user.file));
            Inspector { environment, library, step: list[user.place].step }.within(&install, major)
        };
        Ok(user.library.files.helpers.iter().filter_map(choose).collect())
    }

    /// Fails if no GPU here can run the best file, unless the user named its major.
    pub fn ensure_it_runs(&self, library: &Entry) -> Result<()> {
        let Some(best) = self.best(library).filter(|_| library.needs_gpu) else { return Ok(()) };
        let is_named = self.survey.candidates.iter().any(|it| {
            let is_users = it.trust == Trust::Named && it.presence != Presence::Chosen;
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
            let ((best, _), environment) = (self.find(library)?, self.survey.places.environment);
            let outcome = self.helpers_of(best).and_then(|it| open_with(environment, best, &it));
            let failure = match outcome {
                Ok(opened) => {
                    let ranking = self.ranking(self.hardware);
                    if let (Some(major), None) = (ranking.major, ranking.hardware.obstacle(best)) {
                        memory::settle_major(major);
                    }
                    return Ok(opened);
                }
                Err(failure) if failure.is_temporary => return Err(failure),
                Err(failure) => failure,
            };
            let Candidate { library, file, place, .. } = best.clone();
            self.survey.candidates.retain(|candidate| candidate.file != file);
            self.survey.refused.push((library, place, failure));
        }
    }

    /// Lets the system loader look where only it knows to, as on musl and Android. It would take a
    /// refused file, know nothing of a sysroot, and on Apple's systems try the current directory.
    pub fn ask_system_loader(&self, library: &Entry) -> Option<Library> {
        let Places { environment, layout, .. } = self.survey.places;
        let variables = [names::variable(library, layout.kind), "GPU_COMPUTE_SYS_SYSROOT"];
        let is_unfit = variables.iter().any(|variable| environment.path(variable).is_some())
            || layout.target.os == Os::Apple
            || library.is_a_front()
            || self.survey.refused.iter().any(|it| it.0 == library);
        let names = names::supported(library, layout.kind, layout.target.os);
        names.iter().filter(|_| !is_unfit).find_map(|name| open::by_name(name.as_ref()).ok())
    }
}

/// They are the toolkit's, so each is sought as a program would, but in the add-on's major.
pub fn helpers_of_add_on(environment: &Environment, user: &Candidate) -> Result<Vec<Candidate>> {
    let (files, mut helpers) = (&user.library.files, Vec::new());
    let Some(major) = user.release.cuda_major else { return Ok(helpers) };
    let layout = environment.layout(FileKind::Shared);
    let mut nearby = vec![layout.around(parent(&user.file))];
    // An add-on's wheel lies beside the toolkit's.
    if let Some(wheels) = user.file.ancestors().nth(3).filter(|dir| name(dir) == "nvidia") {
        nearby.extend([layout.at(&wheels.join(format!("cu{major}"))), layout.at(wheels)]);
    }
    for &library in files.helpers {
        let wanted =
            if environment.toolkit.contains(&library) { &*environment.toolkit } else { &[library] };
        let search = Search::new(environment, FileKind::Shared, wanted)?;
        let mut ranking = search.ranking(search.hardware);
        ranking.major = Some(major);
        let best = ranking.best(library).filter(|it| it.release.goes_with(Some(major))).cloned();
        let inspector = Inspector { environment, library, step: Step::Usual };
        match best.or_else(|| nearby.iter().find_map(|it| inspector.within(it, major))) {
            None if files.vital_helpers.contains(&library) => {
                let reason =
                    format!("it needs the {} of CUDA {major}; install that", library.title);
                return Err(Failure::broken(&user.file, &reason));
            }
            helper => helpers.extend(helper),
        }
    }
    Ok(helpers)
}
