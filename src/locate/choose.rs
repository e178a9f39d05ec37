//! The choice among candidates. It reads no file and no variable.

use std::path::{Path, PathBuf};
use std::vec::Vec;

use super::release::Version;
use crate::catalog::{Entry, LOWEST_CAPABILITY};

/// The usable files of one CUDA major in one place.
#[derive(Clone, Default)]
pub struct Candidate {
    /// Its place's index in the record.
    pub place: usize,
    /// What named it, if it is the user's word.
    pub word: Option<&'static str>,
    pub cuda_major: Option<u32>,
    /// The toolkit's version, as far as names tell it.
    pub version: Version,
    pub files: Vec<(&'static Entry, PathBuf)>,
}

impl Candidate {
    pub fn file(&self, library: &Entry) -> Option<&Path> {
        Some(&self.files.iter().find(|(owner, _)| *owner == library)?.1)
    }

    /// How many of `wanted` it has. cuBLASLt counts only beside the cuBLAS that needs it, so that
    /// a stray one decides nothing.
    fn count(&self, wanted: &[&Entry]) -> usize {
        let is_stray = |library: &Entry| {
            wanted.iter().any(|user| user.files.needs == Some(library) && self.file(user).is_none())
        };
        wanted.iter().filter(|library| self.file(library).is_some() && !is_stray(library)).count()
    }
}

/// What only running code can tell. Each answer takes milliseconds, so it is asked for only when
/// it decides something. The defaults are those of a machine that cannot be asked.
pub trait Machine {
    /// The newest CUDA that the driver supports, such as 12040.
    fn driver(&self) -> Option<u32> {
        None
    }

    /// That of the oldest GPU.
    fn compute_capability(&self) -> Option<[u32; 2]> {
        None
    }

    fn sees_platforms(&self, _opencl_loader: &Path) -> bool {
        true
    }
}

/// Why a candidate cannot run here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Driver(u32),
    Gpu([u32; 2]),
}

pub struct Question<'a> {
    pub candidates: &'a [Candidate],
    pub machine: &'a dyn Machine,
    /// Whether every step has been taken. Until then, only what no later one can change is chosen.
    pub is_final: bool,
}

#[derive(Default)]
pub struct Answer<'a> {
    pub chosen: Option<&'a Candidate>,
    /// The candidate that settled the major version, which may lack the library.
    pub leader: Option<&'a Candidate>,
}

impl<'a> Question<'a> {
    /// The best install gives the libraries that it has, the best of the same major gives what it
    /// can of the rest, and so on. So each of `wanted` gets an answer that fits the others'.
    pub fn choose(&self, library: &Entry, wanted: &[&Entry], mut major: Option<u32>) -> Answer<'a> {
        let (mut missing, mut answer): (Vec<&Entry>, Answer) = (wanted.to_vec(), Answer::default());
        while let Some(best) = self.best(&missing, major) {
            if major.is_none() && best.cuda_major.is_some() {
                (major, answer.leader) = (best.cuda_major, Some(best));
            }
            if best.file(library).is_some() {
                return Answer { chosen: Some(best), ..answer };
            }
            missing.retain(|other| best.file(other).is_none());
        }
        if self.is_final && missing.len() > 1 {
            // What nothing has no longer makes a stray of what it needs.
            answer.chosen = self.best(&[library], major);
        }
        answer
    }

    fn best(&self, wanted: &[&Entry], major: Option<u32>) -> Option<&'a Candidate> {
        let mut fullest: Option<&Candidate> = None;
        for candidate in self.candidates {
            let count: usize = candidate.count(wanted);
            if count == 0
                || major.is_some_and(|major| candidate.cuda_major.unwrap_or(major) != major)
            {
                continue;
            }
            if candidate.word.is_some() {
                return Some(if major.is_some() {
                    candidate
                } else {
                    self.best_named(candidate, wanted)
                });
            }
            if count < wanted.len() && !self.is_final {
                continue;
            }
            if major.is_none() && self.obstacle(candidate).is_some() {
                continue;
            }
            if count == wanted.len() {
                let may_yet_lose =
                    major.is_none() && !self.is_final && self.needs_new_gpu(candidate);
                return if may_yet_lose { None } else { Some(candidate) };
            }
            if fullest.is_none_or(|fullest| count > fullest.count(wanted)) {
                fullest = Some(candidate);
            }
        }
        fullest
    }

    /// One variable can lead to several majors. Of those, one that runs and has the most wins.
    fn best_named(&self, first: &'a Candidate, wanted: &[&Entry]) -> &'a Candidate {
        let merit = |candidate: &Candidate| -> (bool, usize) {
            let mut all = Candidate::default();
            for other in self.candidates {
                if other.word == first.word && other.cuda_major == candidate.cuda_major {
                    all.files.extend_from_slice(&other.files);
                }
            }
            (self.obstacle(candidate).is_none(), all.count(wanted))
        };
        let mut best: &Candidate = first;
        for rival in self.candidates {
            let are_known = best.cuda_major.is_some() && rival.cuda_major.is_some();
            let is_rival =
                rival.word == first.word && are_known && rival.cuda_major != best.cuda_major;
            if is_rival && rival.count(wanted) > 0 && merit(rival) > merit(best) {
                best = rival;
            }
        }
        best
    }

    pub fn obstacle(&self, candidate: &Candidate) -> Option<Obstacle> {
        let (major, driver): (u32, u32) = (candidate.cuda_major?, self.machine.driver()?);
        if driver / 1000 < major {
            return Some(Obstacle::Driver(driver));
        }
        let (since, lowest) = LOWEST_CAPABILITY;
        let is_older = |other: &Candidate| other.cuda_major.is_some_and(|major| major < since);
        if !self.needs_new_gpu(candidate) || !self.candidates.iter().any(is_older) {
            return None;
        }
        self.machine.compute_capability().filter(|it| *it < lowest).map(Obstacle::Gpu)
    }

    fn needs_new_gpu(&self, candidate: &Candidate) -> bool {
        candidate.cuda_major >= Some(LOWEST_CAPABILITY.0) && self.machine.driver().is_some()
    }
}

/// An OpenCL loader. Candidates for the same file are given once.
pub struct IcdLoader<'a> {
    pub file: &'a Path,
    /// Whether the user put it on the system loader's path.
    pub is_named: bool,
    /// A toolkit's own loader lacks newer functions, so it should not shadow another.
    pub is_last_resort: bool,
}

/// The index of the first that is named or sees a platform, or else of the first.
pub fn choose_icd_loader(loaders: &[IcdLoader], machine: &dyn Machine) -> Option<usize> {
    let mut first: Option<usize> = None;
    for is_last_resort in [false, true] {
        for (index, loader) in loaders.iter().enumerate() {
            if loader.is_last_resort != is_last_resort {
                continue;
            }
            let is_settled: bool = loaders.len() == 1 || (loader.is_named && !is_last_resort);
            if is_settled || machine.sees_platforms(loader.file) {
                return Some(index);
            }
            first = first.or(Some(index));
        }
    }
    first
}

#[cfg(test)]
mod tests;
