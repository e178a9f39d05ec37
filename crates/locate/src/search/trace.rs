//! Words the trace that `GPU_COMPUTE_SYS_TRACE` turns on.

use std::ffi::OsString;

use super::open::Opened;
use super::report::Report;
use crate::catalog::Entry;
use crate::choice::rank::{Obstacle, Rule};
use crate::choice::{Candidate, Defect, Presence};
use crate::files::{self, Failure, FileKind, names, release};
use crate::locations::{Environment, Origin, ROOT_VARIABLES, Step};

/// The variables that activating a Python or conda environment sets.
pub(super) const ENVIRONMENT_VARIABLES: [&str; 2] = ["VIRTUAL_ENV", "CONDA_PREFIX"];

const ALREADY_LOADED: &str = "the library was already in the process";

/// Whether the user has asked for the trace. `variable` reads an environment variable.
pub fn is_on(variable: &dyn Fn(&str) -> Option<OsString>) -> bool {
    variable("GPU_COMPUTE_SYS_TRACE").is_some_and(|value| !value.is_empty() && value != "0")
}

/// Returns the trace of a library that the dynamic loader found, so that there was no search.
pub fn of_loaded(environment: &Environment, opened: &Opened) -> Vec<String> {
    let Candidate { library, file, .. } = &opened.candidate;
    let mut lines = vec![format!("using {file:?}, which the dynamic loader found")];
    lines.extend_from_slice(&opened.dependency_trace);
    for variable in search_variables(library, FileKind::Shared) {
        if environment.path(variable).is_some_and(|dir| !file.starts_with(dir)) {
            lines.push(format!("{variable} has no effect: {ALREADY_LOADED}"));
        }
    }
    lines
}

impl Report<'_> {
    /// Returns the lines of the trace. `dependencies` are the lines about those that were opened.
    pub fn trace(&self, dependencies: &[String]) -> Vec<String> {
        let Some(best) = self.best else { return Vec::new() };
        let mut lines = vec![format!("using {:?}, {}", best.file, self.origin(best.location))];
        let loaded = self.survey.candidates.iter().filter(|it| it.presence != Presence::OnDisk);
        let mut majors = loaded.map(|it| it.release.cuda_major).chain([self.cuda_major]);
        let other = majors.find(|it| !best.release.is_compatible_with(*it));
        let warning = other.map(|it| format!("it is {}", other_major(best, it)));
        lines.extend(warning.or_else(|| self.defect(best)).map(|it| format!("warning: {it}")));
        lines.extend_from_slice(dependencies);
        // Several search locations may lead to the chosen file.
        for copy in self.copies().filter(|it| !files::is_same(&it.file, &best.file)) {
            let (origin, reason) = (self.origin(copy.location), self.why_skipped(copy, best));
            lines.push(format!("skipped {:?}, {origin}: {reason}", copy.file));
        }
        let refused = self.refused().map(|(_, failure)| failure).chain(&self.survey.unreadable);
        lines.extend(refused.map(|failure| format!("skipped: {}", in_one_line(failure))));
        lines.extend(self.ineffective_variables());
        lines.extend(self.searched_directories());
        lines
    }

    fn why_skipped(&self, copy: &Candidate, best: &Candidate) -> String {
        match self.ranking.deciding_rule(best, copy) {
            Rule::Presence if best.presence == Presence::Linked => {
                "the program is linked to the chosen copy".into()
            }
            Rule::Presence => "the chosen copy was already in the process".into(),
            Rule::NewEnough => format!("it is too old for {:?}", copy.too_old_for[0]),
            // The defect may be why the other major version is the one in use.
            Rule::CudaMajor => {
                let defect = self.defect(copy).map_or(String::new(), |it| format!("; also, {it}"));
                other_major(copy, self.cuda_major) + &defect
            }
            Rule::Defect => self.defect(copy).unwrap_or_default(),
            Rule::Newest => "the chosen copy is newer".into(),
            Rule::SearchOrder => "the chosen copy comes first in the search order".into(),
        }
    }

    /// Describes the worst defect of a copy, if it has any.
    fn defect(&self, copy: &Candidate) -> Option<String> {
        if let Some(obstacle) = self.ranking.hardware.obstacle(copy) {
            return Some(cannot_run(copy, obstacle));
        }
        if let Some(failure) = &copy.incomplete {
            return Some(format!("it is incomplete, because {}", failure.text.cause));
        }
        Some(match copy.defect? {
            Defect::MissingLibraries(count) => {
                format!("its install has no usable copy of {count} of the program's libraries")
            }
            Defect::OtherCudaMajor => other_major(copy, self.cuda_major),
            Defect::TooOld => {
                format!("it is older than the supported {}", release::supported(self.library))
            }
            Defect::BundledWithToolkit => {
                "it is the ICD loader of a CUDA toolkit, which lacks newer features".into()
            }
            Defect::NoPlatform => "it would find no OpenCL driver".into(),
            // Only the ranking assigns these, and both are described above.
            Defect::Incomplete | Defect::CannotRun => return None,
        })
    }

    /// Returns a line for each variable that is set, and did not lead to the chosen file.
    pub(super) fn ineffective_variables(&self) -> Vec<String> {
        let locations = &self.survey.locations;
        let mut lines = Vec::new();
        for variable in search_variables(self.library, self.kind()) {
            let Some(dir) = locations.environment.path(variable) else { continue };
            let led_to = |index: usize| locations.list[index].origin == Origin::Variable(variable);
            let has = |it: &Candidate| led_to(it.location) || it.file.starts_with(&dir);
            let reason: String = match self.best {
                Some(best) if has(best) => continue,
                _ if !dir.is_absolute() => format!("{dir:?} is not an absolute path"),
                _ if !dir.is_dir() => format!("there is no directory {dir:?}"),
                Some(best) if best.presence != Presence::OnDisk => ALREADY_LOADED.into(),
                Some(best) if locations.list[best.location].step == Step::LibDir => {
                    format!("{} overrides it", self.variable())
                }
                _ if self.copies().any(has) => "its copy was skipped".into(),
                // The error is about that copy.
                None if self.refused().any(|(index, _)| led_to(index)) => continue,
                _ => format!("{dir:?} has no usable copy of {}", self.library.title),
            };
            lines.push(format!("{variable} has no effect: {reason}"));
        }
        lines
    }

    pub(super) fn searched_directories(&self) -> impl Iterator<Item = String> {
        let list = self.survey.locations.list.iter();
        let directories = list.filter(|it| !matches!(it.step, Step::Loaded | Step::Build));
        directories.map(|it| format!("searched {:?} ({})", it.path, it.origin.name()))
    }

    fn origin(&self, location: usize) -> String {
        self.survey.locations.list[location].origin.how_found()
    }
}

/// The variables that a user may set in order to choose a copy of `library`.
fn search_variables(library: &Entry, kind: FileKind) -> impl Iterator<Item = &'static str> {
    let own_roots: &[&str] = library.add_on().map_or(&[], |it| it.roots);
    let installs = own_roots.iter().chain(&ROOT_VARIABLES).chain(&ENVIRONMENT_VARIABLES);
    let is_in_installs = library.is_built_on_cuda();
    [names::variable(library, kind)]
        .into_iter()
        .chain(installs.copied().filter(move |_| is_in_installs))
}

/// Returns the cause of a failure that is not the main one, with its first fix.
pub(super) fn in_one_line(failure: &Failure) -> String {
    match failure.text.helps.first() {
        Some(help) => format!("{}; {help}", failure.text.cause),
        None => failure.text.cause.clone(),
    }
}

pub(super) fn other_major(copy: &Candidate, in_use: Option<u32>) -> String {
    let [own, in_use] = [copy.release.cuda_major, in_use].map(Option::unwrap_or_default);
    format!("built for CUDA {own}, and CUDA {in_use} is in use")
}

pub(super) fn cannot_run(copy: &Candidate, obstacle: Obstacle) -> String {
    let hardware: String = match obstacle {
        Obstacle::Driver([major, minor, _]) => {
            format!("driver, which supports CUDA {major}.{minor}")
        }
        Obstacle::Gpu([major, minor]) => {
            format!("GPU, which has compute capability {major}.{minor}")
        }
    };
    format!("CUDA {} cannot run on this {hardware}", copy.release.cuda_major.unwrap_or_default())
}
