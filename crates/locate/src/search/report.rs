//! Tells what a search tried, as an error or as a trace.

use std::ptr;

use crate::catalog::{AddOn, CUDA_MAJORS, Entry, LOWEST_CAPABILITY, Provider};
use crate::choice::rank::{Obstacle, Ranking};
use crate::choice::survey::Survey;
use crate::choice::{Candidate, Defect, Presence};
use crate::files::LoadErrorKind::{DriverTooOld, Misconfigured, NotInstalled, WouldNotLoad};
use crate::files::{Failure, FileKind, Os, names, release};
use crate::locations::{Locations, Step, steps::STEPS};

const IGNORED_VARIABLES: &str = "Variables are ignored, because this program is set-user-ID or \
    set-group-ID or has file capabilities, and so cannot trust who started it.";

pub struct Report<'a> {
    pub library: &'a Entry,
    pub survey: &'a Survey<'a>,
    pub ranking: Ranking<'a>,
    pub best: Option<&'a Candidate>,
    pub cuda_major: Option<u32>,
}

impl Report<'_> {
    /// The choice, and all that was tried.
    pub fn trace(&self) -> String {
        let Some(best) = self.best else { return String::new() };
        let Survey { locations, candidates, .. } = self.survey;
        let loaded = candidates.iter().filter(|it| it.presence != Presence::OnDisk);
        let mut majors = loaded.map(|it| it.release.cuda_major).chain([self.cuda_major]);
        let mixed = match majors.find(|it| !best.release.is_compatible_with(*it)) {
            Some(Some(other)) => format!(", beside a library of CUDA {other}: majors are mixed"),
            _ => String::new(),
        };
        format!(
            "{:?} ({}){mixed}\n{}",
            best.file,
            locations.list[best.location].origin.text(),
            self.tried()
        )
    }

    pub fn not_found(&self) -> Failure {
        let Survey { locations, refused, unreadable, .. } = self.survey;
        let mut refused = refused.iter().filter(|(library, ..)| *library == self.library);
        if !names::is_available_on(self.library, locations.layout.target.os) {
            return Failure::new(NotInstalled, "NVIDIA does not make it for this system.".into());
        }
        let (variable, names) = (self.variable(), self.names());
        if let Some(dir) = locations.environment.path(variable) {
            let in_dir =
                refused.find(|(_, location, _)| locations.list[*location].step == Step::LibDir);
            let (kind, problem) = match (in_dir, dir.read_dir()) {
                _ if !dir.is_absolute() => (Misconfigured, "it must be an absolute path".into()),
                (Some((.., failure)), _) => (failure.kind, failure.report.clone()),
                (_, Err(error)) => (Misconfigured, format!("that folder cannot be read: {error}")),
                _ => (Misconfigured, format!("that folder has none of {names}")),
            };
            let fix = format!("Correct {variable} or unset it.");
            return Failure::new(kind, format!("{variable} is {dir:?}, but {problem}.\n{fix}"));
        }
        let is_broken = !unreadable.is_empty() || refused.any(|(.., it)| it.kind == WouldNotLoad);
        let (kind, verb, mend) = match is_broken {
            true => (WouldNotLoad, "could load", "mend what cannot be used, "),
            false => (NotInstalled, "found", ""),
        };
        let fix = match locations.environment.process.is_privileged {
            true => {
                format!("install it for the whole system, or set an rpath. {IGNORED_VARIABLES}")
            }
            false => format!("{}, or set {variable} to the file's folder.", self.advice()),
        };
        let (tried, caveat) = (self.tried(), self.caveat());
        let report =
            format!("{verb} none of {names}. {caveat}Tried:\n{tried}To fix this, {mend}{fix}");
        Failure::new(kind, report)
    }

    /// Why a whole toolkit may lack the file.
    fn caveat(&self) -> String {
        let (advice, oldest) =
            (self.library.files.archive.advice, CUDA_MAJORS[CUDA_MAJORS.len() - 1]);
        match self.survey.locations.layout.kind {
            FileKind::Static if !advice.is_empty() => format!("{advice} "),
            _ if !names::exists_in(self.library, oldest) => {
                format!("It does not exist in CUDA {oldest}. ")
            }
            _ => String::new(),
        }
    }

    pub fn cannot_run(&self, best: &Candidate, obstacle: Obstacle) -> Failure {
        let build = if self.library.add_on().is_some() { "a build of it for CUDA" } else { "CUDA" };
        let fix = match obstacle {
            Obstacle::Driver([..11, ..]) => "update NVIDIA's driver".into(),
            Obstacle::Driver([major, ..]) => {
                format!("update NVIDIA's driver or install {build} {major}")
            }
            Obstacle::Gpu(_) => format!("install {build} {}", LOWEST_CAPABILITY.0 - 1),
        };
        let otherwise = match self.survey.locations.environment.process.is_privileged {
            true => IGNORED_VARIABLES.into(),
            false => format!("To use it anyway, set {} to its folder.", self.variable()),
        };
        let (reason, tried) = (describe(best, obstacle), self.tried());
        Failure::new(
            DriverTooOld,
            format!("{reason}.\nTried:\n{tried}To fix this, {fix}. {otherwise}"),
        )
    }

    /// Each step, with what became of its variables and places.
    fn tried(&self) -> String {
        let Survey {
            locations: Locations { list, unusable_variables, .. },
            candidates,
            refused,
            unreadable,
        } = self.survey;
        let line = |text: &mut String, origin: &str, outcome: &str| {
            *text += &format!("     {origin}: {outcome}\n")
        };
        let mut text = String::new();
        for (step, _, title) in STEPS {
            text += &format!("  {}. {title}\n", step as u8);
            for (_, variable) in unusable_variables.iter().filter(|(it, _)| *it == step) {
                line(&mut text, variable, &self.why_idle(variable));
            }
            for (index, location) in list.iter().enumerate().filter(|(_, it)| it.step == step) {
                let before = text.len();
                for it in candidates
                    .iter()
                    .filter(|it| it.location == index && it.library == self.library)
                {
                    line(&mut text, location.origin.text(), &self.verdict(it));
                }
                for it in refused.iter().filter(|it| it.1 == index && it.0 == self.library) {
                    line(&mut text, location.origin.text(), &it.2.report);
                }
                if text.len() == before && !matches!(step, Step::Loaded | Step::Build) {
                    line(&mut text, location.origin.text(), &format!("not in {:?}", location.path));
                }
            }
        }
        unreadable.iter().fold(text, |text, it| text + "  " + &it.report + "\n")
    }

    fn why_idle(&self, variable: &str) -> String {
        let environment = self.survey.locations.environment;
        match environment.path(variable) {
            Some(path) => format!("{path:?} is not the absolute path of a folder"),
            None if environment.process.is_privileged => "ignored".into(),
            None => "not set".into(),
        }
    }

    fn verdict(&self, candidate: &Candidate) -> String {
        let verdict = match self.best {
            Some(best) if ptr::eq(best, candidate) => "is chosen".into(),
            Some(best) => format!("gives way to {}", self.ranking.reason(best, candidate)),
            None => "is not of the others' CUDA major, and archives share one runtime".into(),
        };
        let defect = match (self.ranking.hardware.obstacle(candidate), candidate.defect) {
            (Some(obstacle), _) => format!("; {}", describe(candidate, obstacle)),
            (_, Some(Defect::MissingLibraries(count))) => {
                format!("; {count} of the libraries are not with it")
            }
            (_, Some(Defect::OtherCudaMajor)) => "; it is for another CUDA major".into(),
            (_, Some(Defect::TooOld)) => {
                format!("; it is older than the checked {}", release::supported(self.library))
            }
            (_, Some(Defect::BundledWithToolkit)) => "; it is a toolkit's own".into(),
            (_, Some(Defect::NoPlatform)) => "; it sees no platform".into(),
            _ => String::new(),
        };
        let lack =
            candidate.incomplete.as_ref().map(|it| format!("; it is incomplete: {}", it.report));
        format!("{:?} {verdict}{defect}{}", candidate.file, lack.unwrap_or_default())
    }

    fn variable(&self) -> &'static str {
        names::variable(self.library, self.survey.locations.layout.kind)
    }

    fn names(&self) -> String {
        let layout = self.survey.locations.layout;
        format!("{:?}", names::supported(self.library, layout.kind, layout.target.os))
    }

    fn advice(&self) -> String {
        let Locations { layout, ref wanted, .. } = self.survey.locations;
        if let Some(AddOn { other_packages, roots, .. }) = self.library.add_on() {
            let (wheel, root) = (self.library.wheel.unwrap_or_default(), roots[0]);
            let major = self.cuda_major.unwrap_or(CUDA_MAJORS[0]);
            return match layout.kind {
                FileKind::Static => {
                    format!("set {root} to an install with the archive (wheels lack it)")
                }
                _ => format!(
                    "run `pip install {wheel}-cu{major}`, install {other_packages}, set {root} to an install"
                ),
            };
        }
        let list = |word: fn(&Entry) -> &str, separator: &str| {
            let owners = wanted.iter().filter(|it| !it.is_sub_library());
            owners.fold(String::new(), |list, it| list + word(it) + separator)
        };
        String::from(match (self.library.provider, layout.kind) {
            (_, FileKind::Import) if layout.target.os == Os::Windows => {
                "use `auto` or `runtime` mode, which need no import library, install the CUDA \
                 toolkit with NVIDIA's installer (the wheels lack most import libraries)"
            }
            (Provider::OpenCl, FileKind::Header) => "install them (opencl-headers on Debian)",
            (Provider::OpenCl, _) => "install a loader (ocl-icd-libopencl1 on Debian) and a driver",
            (Provider::Driver, FileKind::Shared | FileKind::Import) => "install NVIDIA's driver",
            (_, FileKind::Static) => {
                let packages = list(
                    |it| it.files.archive.package.split(['_', '=']).next().unwrap_or_default(),
                    " ",
                );
                return format!(
                    "set CUDA_PATH to a toolkit with static archives (conda-forge's {packages}have \
                     them, and NVIDIA's wheels do not)"
                );
            }
            _ => {
                // The driver's header comes with the runtime.
                let extras = list(|it| it.wheel.unwrap_or("cudart"), ",");
                return format!(
                    "set CUDA_PATH to a CUDA toolkit, run `pip install 'cuda-toolkit[{extras}crt]'`"
                );
            }
        })
    }
}

fn describe(candidate: &Candidate, obstacle: Obstacle) -> String {
    let what = match obstacle {
        Obstacle::Driver([major, minor, _]) => {
            format!("driver, which supports CUDA {major}.{minor}")
        }
        Obstacle::Gpu([major, minor]) => format!("GPU, of compute capability {major}.{minor}"),
    };
    format!("CUDA {} cannot run on this {what}", candidate.release.cuda_major.unwrap_or_default())
}
