//! Words the error of a search that found no usable file.

use super::report::Report;
use super::{advice, trace};
use crate::catalog::{CUDA_MAJORS, LOWEST_CAPABILITY};
use crate::choice::Candidate;
use crate::choice::rank::Obstacle;
use crate::files::LoadErrorKind::{DriverTooOld, Misconfigured, NotInstalled, WouldNotLoad};
use crate::files::{Failure, FileKind, names};
use crate::locations::{Environment, Step};

const VARIABLES_ARE_IGNORED: &str = "environment variables are ignored, because this program is \
    set-user-ID, is set-group-ID or has file capabilities";

impl Report<'_> {
    pub fn not_found(&self) -> Failure {
        if !names::is_available_on(self.library, self.environment().target.os) {
            return Failure::new(NotInstalled, "NVIDIA does not release it for this system".into());
        }
        if let Some(failure) = self.wrong_variable() {
            return failure;
        }
        let refused = self.refused().map(|(_, failure)| failure);
        let mut failure = match refused.clone().find(|it| it.kind == WouldNotLoad) {
            Some(broken) => self.or_set_variable(broken.clone(), "to use another copy"),
            None => self.not_installed(),
        };
        for other in refused.chain(&self.survey.unreadable) {
            if !failure.text.cause.ends_with(&other.text.cause) {
                failure.text.notes.push(trace::in_one_line(other));
            }
        }
        self.with_search_notes(failure)
    }

    /// The error for a `*_LIB_DIR` or `*_INCLUDE_DIR` variable, which allows no other location.
    fn wrong_variable(&self) -> Option<Failure> {
        let (variable, locations) = (self.variable(), &self.survey.locations);
        let dir = self.environment().path(variable)?;
        let misconfigured = |problem: &str| {
            Failure::new(Misconfigured, format!("{variable} is {dir:?}, which {problem}"))
        };
        let in_dir = self.refused().find(|(index, _)| locations.list[*index].step == Step::LibDir);
        let failure = match (in_dir, dir.read_dir()) {
            _ if !dir.is_absolute() => misconfigured("is not an absolute path"),
            (Some((_, failure)), _) => {
                return Some(failure.clone().help(&format!(
                    "{variable} names this file's directory; to use another copy, change or unset it"
                )));
            }
            (_, Err(error)) => misconfigured(&format!("cannot be read: {error}")),
            _ => misconfigured(&format!("does not contain {}", self.file_names("or"))),
        };
        // People often name the install's root, as they would for CUDA_PATH.
        let mut subdirs = locations.layout.at(&dir).dirs.into_iter();
        let help = match subdirs.find(|it| dir.is_absolute() && locations.holds(it, self.library)) {
            Some(subdir) => format!("set {variable} to {subdir:?}, or unset it"),
            None => format!("set {variable} to the directory that has the file, or unset it"),
        };
        Some(failure.help(&help))
    }

    fn not_installed(&self) -> Failure {
        let Environment { process, disk, .. } = self.environment();
        let mut built = process.build_files.iter().filter(|it| it.0 == self.library);
        let gone = built.find(|(_, file)| !disk.exists(file.as_ref()));
        let mut failure = match (self.survey.unreadable.first(), gone, self.copies().next()) {
            (Some(first), ..) => {
                let mut failure = first.clone();
                failure.text.cause.insert_str(0, "it was not found, and ");
                failure
            }
            (_, Some((_, file)), _) => Failure::new(
                NotInstalled,
                format!("the build found it at {file:?}, but that file no longer exists"),
            ),
            // Only a static archive is both usable and not chosen.
            (.., Some(copy)) => Failure::new(
                NotInstalled,
                format!("{:?} is {}", copy.file, trace::other_major(copy, self.cuda_major)),
            )
            .note("static archives share one CUDA runtime, so they must be of one major version"),
            _ if self.refused().next().is_some() => {
                Failure::new(NotInstalled, "no usable copy of it is installed".into())
            }
            _ => Failure::new(NotInstalled, self.what_is_missing().into()),
        };
        // A library that CUDA 11 lacks can only come with a later major version.
        let cuda_major = self.cuda_major.filter(|it| names::exists_in(self.library, *it));
        failure = match process.is_privileged {
            true => failure.help("install it for the whole system, or give the program an rpath"),
            false => failure.help(&advice::how_to_install(self, cuda_major)),
        };
        let is_active =
            trace::ENVIRONMENT_VARIABLES.iter().any(|it| self.environment().path(it).is_some());
        if self.library.is_built_on_cuda() && !is_active && !process.is_privileged {
            failure = failure
                .help("if it is in a Python or conda environment, activate that environment");
        }
        let (archive, oldest) = (self.library.files.archive, CUDA_MAJORS[CUDA_MAJORS.len() - 1]);
        failure = failure.note(&format!("looked for {}", self.file_names("and")));
        match self.kind() {
            FileKind::Static if !archive.advice.is_empty() => failure.help(archive.advice),
            _ if !names::exists_in(self.library, oldest) => {
                failure.note(&format!("CUDA {oldest} does not have this library"))
            }
            _ => failure,
        }
    }

    fn what_is_missing(&self) -> &'static str {
        match self.kind() {
            FileKind::Shared => "it is not installed",
            FileKind::Static => "its static archive is not installed",
            FileKind::Import => "its import library is not installed",
            FileKind::Header => "the headers are not installed",
        }
    }

    /// The error for a library whose CUDA release is too new for the driver or the GPU.
    pub fn cannot_run(&self, best: &Candidate, obstacle: Obstacle) -> Failure {
        let install = |major: u32| advice::how_to_install(self, Some(major));
        let failure = Failure::new(DriverTooOld, trace::cannot_run(best, obstacle));
        let failure = match obstacle {
            Obstacle::Driver([..11, ..]) => failure.help("update NVIDIA's driver"),
            Obstacle::Driver([major, ..]) => {
                failure.help(&install(major)).help("or update NVIDIA's driver")
            }
            Obstacle::Gpu(_) => failure.help(&install(LOWEST_CAPABILITY.0 - 1)),
        };
        let failure = self.or_set_variable(failure, "to use this copy anyway");
        self.with_search_notes(failure.note(&format!("the file is {:?}", best.file)))
    }

    fn or_set_variable(&self, failure: Failure, purpose: &str) -> Failure {
        match self.environment().process.is_privileged {
            true => failure,
            false => failure.help(&format!("{purpose}, set {} to its directory", self.variable())),
        }
    }

    /// Adds the variables that had no effect, and the searched directories if the trace is on.
    fn with_search_notes(&self, mut failure: Failure) -> Failure {
        let environment = self.environment();
        if environment.process.is_privileged {
            return failure.note(VARIABLES_ARE_IGNORED);
        }
        failure.text.notes.extend(self.ineffective_variables());
        if !trace::is_on(environment.variable) {
            return failure
                .note("set GPU_COMPUTE_SYS_TRACE=1 to list every directory that was searched");
        }
        failure.text.notes.extend(self.searched_directories());
        failure
    }

    /// Lists the file names as "a, b and c".
    fn file_names(&self, conjunction: &str) -> String {
        let names = names::supported(self.library, self.kind(), self.environment().target.os);
        match names.split_last() {
            Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }
}
