//! Prints the record of a search, as an error or as a trace.

use core::ptr;
use std::path::Path;
use std::string::String;
use std::{format, fs};

use super::choose::{Candidate, Obstacle, Question};
use super::names::{self, Form};
use super::places::{Flaw, Flawed, Places};
use super::steps::STEPS;
use crate::catalog::{Entry, Family, LOWEST_CAPABILITY, SUPPORTED};

/// What kept a library from loading.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// No supported release was found that goes with the other CUDA libraries.
    NotInstalled,
    /// A `*_LIB_DIR` variable or the path given to `load_from` does not lead to the library.
    Misconfigured,
    /// The file is there, but it is damaged or the system loader refused it.
    WouldNotLoad,
    /// The library is installed, but its CUDA release needs a newer driver or GPU.
    DriverTooOld,
}

pub struct NotFound {
    pub kind: LoadErrorKind,
    /// What was sought, where, and the fix.
    pub report: String,
}

pub struct Report<'a> {
    pub library: &'static Entry,
    pub places: &'a Places<'a>,
    pub question: Question<'a>,
    pub chosen: Option<&'a Candidate>,
    pub leader: Option<&'a Candidate>,
}

impl Report<'_> {
    pub fn trace(&self, file: &Path, origin: &str) -> String {
        let tried: String = if origin == self.variable() { String::new() } else { self.steps() };
        format!("{file:?} ({origin})\n{tried}")
    }

    pub fn not_found(&self) -> NotFound {
        let (tried, variable): (String, &str) = (self.steps(), self.variable());
        for candidate in self.question.candidates {
            if let (Some(_), Some(obstacle)) =
                (candidate.file(self.library), self.obstacle(candidate))
            {
                let (reason, fix) = (too_new(candidate, obstacle), fix_for(obstacle));
                let report = format!(
                    "{reason}.\nTried:\n{tried}To fix this, {fix}. To use it anyway, set {variable} \
                     to its folder."
                );
                return NotFound { kind: LoadErrorKind::DriverTooOld, report };
            }
        }
        let is_damaged = self.places.list.iter().any(|place| self.does_not_load(&place.flaws));
        let (kind, problem) = match is_damaged {
            true => (LoadErrorKind::WouldNotLoad, "could load none of"),
            false => (LoadErrorKind::NotInstalled, "found none of"),
        };
        let report = format!(
            "{problem} {}. Tried:\n{tried}To fix this, {}, or set {variable} to the file's folder.",
            self.names(),
            self.advice()
        );
        NotFound { kind, report }
    }

    pub fn wrong_variable(&self, dir: &Path, flaws: &[Flawed]) -> NotFound {
        let problem: String = match (fs::read_dir(dir), flaws.last()) {
            _ if !dir.is_absolute() => String::from("it must be an absolute path"),
            (_, Some(flawed)) => self.flaw(flawed),
            (Err(error), _) => format!("that folder cannot be read: {error}"),
            (Ok(_), None) => format!("that folder has none of {}", self.names()),
        };
        let kind = match self.does_not_load(flaws) {
            true => LoadErrorKind::WouldNotLoad,
            false => LoadErrorKind::Misconfigured,
        };
        let variable: &str = self.variable();
        let report =
            format!("{variable} is {dir:?}, but {problem}.\nCorrect {variable} or unset it.");
        NotFound { kind, report }
    }

    /// Each step that was taken, with what became of its variables and places.
    fn steps(&self) -> String {
        let mut text = String::new();
        for (index, step) in STEPS[..self.places.steps_begun].iter().enumerate() {
            if !step.has_driver && self.places.is_for_driver() {
                continue;
            }
            text += &format!("  {}. {}\n", step.number, step.title);
            for variable in &self.places.idle_variables {
                let name: &str = variable.name;
                match &variable.value {
                    _ if variable.step != index => {}
                    None => text += &format!("     {name}: not set\n"),
                    Some(path) => {
                        text +=
                            &format!("     {name}: {path:?} is not the absolute path of a folder\n")
                    }
                }
            }
            for (number, place) in self.places.list.iter().enumerate() {
                if place.step == index {
                    let (path, outcome) = (&place.path, self.outcome(number));
                    text += &format!("     {path:?} ({}): {outcome}\n", place.origin);
                }
            }
        }
        text
    }

    fn outcome(&self, place: usize) -> String {
        let mut text = String::new();
        let mut add = |part: String| {
            text += if text.is_empty() { "" } else { "; " };
            text += &part;
        };
        for candidate in self.question.candidates {
            if candidate.place == place && candidate.file(self.library).is_some() {
                add(self.verdict(candidate));
            }
        }
        for flawed in &self.places.list[place].flaws {
            if flawed.library == self.library {
                add(self.flaw(flawed));
            }
        }
        if text.is_empty() { String::from("not there") } else { text }
    }

    fn verdict(&self, candidate: &Candidate) -> String {
        let lacking = self.places.wanted.iter().find(|library| candidate.file(library).is_none());
        if self.chosen.is_some_and(|chosen| ptr::eq(chosen, candidate)) {
            return String::from(match (self.library.family, candidate.word, lacking) {
                (Family::OpenCl, ..) => "chosen, as no other loader goes before it",
                (_, Some(_), _) => "chosen, as the user's word",
                (_, None, None) => "chosen, as the first complete install that can run",
                (_, None, Some(_)) => "chosen, as the fullest install that fits",
            });
        }
        if let Some(obstacle) = self.obstacle(candidate) {
            return too_new(candidate, obstacle);
        }
        let in_process: Option<u32> = self.places.environment.cuda_major();
        match (candidate.cuda_major, in_process, self.leader, lacking) {
            (Some(own), Some(major), ..) if own != major => {
                format!("CUDA {own} is not used, because the process already has CUDA {major}")
            }
            (Some(own), _, Some(leader), _) if leader.cuda_major != Some(own) => format!(
                "CUDA {own} is not used, because the other CUDA libraries come from {:?}",
                self.places.list[leader.place].install.root
            ),
            (.., Some(library)) => format!("passed over, because it lacks {}", library.title),
            _ if self.library.family == Family::OpenCl => {
                String::from("passed over: it comes later, is a toolkit's own, or sees no platform")
            }
            _ => String::from("passed over, because another goes before it"),
        }
    }

    /// What made the choice pass over a guess that comes before the chosen one in the list.
    fn obstacle(&self, candidate: &Candidate) -> Option<Obstacle> {
        let was_free: bool = self.places.environment.cuda_major().is_none()
            && self.leader.is_none_or(|leader| leader.word.is_none())
            && self.chosen.is_none_or(|chosen| ptr::from_ref(candidate) < ptr::from_ref(chosen));
        if was_free && candidate.word.is_none() { self.question.obstacle(candidate) } else { None }
    }

    fn flaw(&self, Flawed { file, flaw, .. }: &Flawed) -> String {
        match flaw {
            Flaw::Stub => format!("{file:?} is a stub"),
            Flaw::OtherProcessor => format!("{file:?} is for another processor"),
            Flaw::DoesNotLoad(reason) => format!("{file:?} does not load: {reason}"),
            Flaw::Unsupported => format!(
                "{file:?} is not of a supported release ({SUPPORTED}); to use it anyway, set {} to \
                 its folder",
                self.variable()
            ),
        }
    }

    fn does_not_load(&self, flaws: &[Flawed]) -> bool {
        flaws.iter().any(|it| it.library == self.library && matches!(it.flaw, Flaw::DoesNotLoad(_)))
    }

    fn variable(&self) -> &'static str {
        names::variable(self.library, self.places.layout.form)
    }

    fn names(&self) -> String {
        let layout = self.places.layout;
        format!("{:?}", names::supported(self.library, layout.form, layout.target.os))
    }

    fn advice(&self) -> String {
        let mut extras = String::new();
        for library in &self.places.wanted {
            // The driver's header comes with the runtime.
            let extra: &str = library.wheel.unwrap_or("cudart");
            if !extras.contains(extra) {
                extras = extras + extra + ",";
            }
        }
        String::from(match (self.library.family, self.places.layout.form) {
            (Family::OpenCl, Form::Header) => {
                "install the OpenCL headers (opencl-headers on Debian)"
            }
            (Family::OpenCl, _) => {
                "install an OpenCL loader (ocl-icd-libopencl1 on Debian) and a driver"
            }
            (Family::Driver, Form::Shared | Form::Import) => "install NVIDIA's driver",
            (_, Form::Static) => {
                "set CUDA_PATH to a toolkit with static archives (NVIDIA's wheels lack them; conda \
                 has libcublas-static, libcurand-static, cuda-cudart-static and cuda-nvrtc-static)"
            }
            _ => {
                return format!(
                    "set CUDA_PATH to a CUDA toolkit, run `pip install 'cuda-toolkit[{extras}crt]'`"
                );
            }
        })
    }
}

fn too_new(candidate: &Candidate, obstacle: Obstacle) -> String {
    let toolkit: String = match (candidate.cuda_major.unwrap_or_default(), candidate.version) {
        (major, [known, minor, _]) if major == known => format!("CUDA {major}.{minor}"),
        (major, _) => format!("CUDA {major}"),
    };
    match obstacle {
        Obstacle::Driver(driver) => format!(
            "{toolkit} cannot run on this driver, which supports CUDA {}.{}",
            driver / 1000,
            driver % 1000 / 10
        ),
        Obstacle::Gpu([major, minor]) => {
            format!("{toolkit} cannot run on this GPU, of compute capability {major}.{minor}")
        }
    }
}

fn fix_for(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Driver(driver) if driver < 11000 => String::from("update NVIDIA's driver"),
        Obstacle::Driver(driver) => {
            format!("update NVIDIA's driver or install CUDA {}", driver / 1000)
        }
        Obstacle::Gpu(_) => format!("install CUDA {}", LOWEST_CAPABILITY.0 - 1),
    }
}
