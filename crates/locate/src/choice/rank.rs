//! The choice among candidates. It reads no file and no variable.

use std::cmp::Reverse;

use super::candidate::{Candidate, Doubt, Presence};
use crate::catalog::{Entry, LOWEST_CAPABILITY, Version};
use crate::files::{are_installed_together, name, numbers};
use crate::places::{Place, Trust, USUAL_PLACE};

/// The lowest wins. Fields are compared from the top; `false` and `None` are low.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    presence: Presence,
    is_apart: bool,
    has_other_major: bool,
    doubt_of_a_guess: Option<Doubt>,
    position: usize,
    doubt: Option<Doubt>,
    /// Its CUDA major, its own version, and that in its folder's name.
    newest: Option<Reverse<[Version; 3]>>,
}

/// What each field of [`Rank`] puts first, and then a tie. A test holds the manual to this list.
pub const RULES: [&str; 8] = [
    "a copy in the process, the linked one first",
    "an nvJitLink from the install of the NVRTC in use",
    "one of the CUDA major in use",
    "one that is no doubtful guess, or a less doubtful one",
    "one of an earlier place",
    "a less doubtful one of the same place",
    "a newer one of the usual places",
    "one that was found earlier",
];

impl Rank {
    fn deciding_rule(&self, other: &Rank) -> &'static str {
        let differs = [
            self.presence != other.presence,
            self.is_apart != other.is_apart,
            self.has_other_major != other.has_other_major,
            self.doubt_of_a_guess != other.doubt_of_a_guess,
            self.position != other.position,
            self.doubt != other.doubt,
            self.newest != other.newest,
        ];
        RULES[differs.iter().take_while(|differs| !**differs).count()]
    }
}

/// What is not known rules nothing out.
#[derive(Clone, Copy, Default)]
pub struct Hardware {
    /// The newest CUDA that the driver supports.
    pub driver: Option<Version>,
    pub compute_capability: Option<[u32; 2]>,
}

/// Why a release cannot run here.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Driver(Version),
    Gpu([u32; 2]),
}

impl Hardware {
    pub fn with_gpu(self, compute_capability: Option<[u32; 2]>) -> Hardware {
        Hardware { compute_capability, ..self }
    }

    pub fn obstacle(&self, candidate: &Candidate) -> Option<Obstacle> {
        let (major, driver) = (candidate.release.cuda_major?, self.driver?);
        if driver[0] < major {
            return Some(Obstacle::Driver(driver));
        }
        let ((since, lowest), capability) = (LOWEST_CAPABILITY, self.compute_capability?);
        (major >= since && capability < lowest).then_some(Obstacle::Gpu(capability))
    }
}

#[derive(Clone, Copy)]
pub struct Ranking<'a> {
    /// Of equal ranks, the first wins.
    candidates: &'a [Candidate],
    places: &'a [Place],
    pub hardware: Hardware,
    /// The CUDA major in use.
    pub major: Option<u32>,
}

impl<'a> Ranking<'a> {
    /// Unless an earlier search has `settled` the major, it is that of the best file of any library.
    pub fn new(
        candidates: &'a [Candidate],
        places: &'a [Place],
        hardware: Hardware,
        settled: Option<u32>,
    ) -> Self {
        let any = Ranking { candidates, places, hardware, major: None };
        let has_a_say =
            |it: &Candidate| it.release.cuda_major.is_some() && it.presence != Presence::Chosen;
        Ranking { major: settled.or_else(|| any.lowest(&has_a_say)?.release.cuda_major), ..any }
    }

    pub fn best(&self, library: &Entry) -> Option<&'a Candidate> {
        self.lowest(&|it| it.library == library)
    }

    /// The rule by which `winner` goes before `loser`.
    pub fn reason(&self, winner: &Candidate, loser: &Candidate) -> &'static str {
        self.rank(winner).deciding_rule(&self.rank(loser))
    }

    fn lowest(&self, is_in: &dyn Fn(&Candidate) -> bool) -> Option<&'a Candidate> {
        self.candidates.iter().filter(|it| is_in(it)).min_by_key(|it| self.rank(it))
    }

    /// Whether its library follows another, whose best copy is of another install.
    fn is_apart(&self, candidate: &Candidate) -> bool {
        candidate.library.files.follows.and_then(|it| self.best(it)).is_some_and(|followed| {
            !candidate.release.goes_with(followed.release.cuda_major)
                || !are_installed_together(&candidate.file, &followed.file)
        })
    }

    fn rank(&self, candidate: &Candidate) -> Rank {
        let (release, place) = (candidate.release, &self.places[candidate.place]);
        let doubt =
            candidate.doubt.max(self.hardware.obstacle(candidate).map(|_| Doubt::CannotRun));
        let (major, own) = (release.cuda_major.unwrap_or(0), release.version.unwrap_or_default());
        let version = || Reverse([[major, 0, 0], own, numbers(name(&place.path)).0]);
        let has_other_major = !release.goes_with(self.major);
        Rank {
            presence: match candidate.presence {
                // It was opened for an add-on.
                Presence::Chosen if has_other_major => Presence::OnDisk,
                presence => presence,
            },
            is_apart: self.is_apart(candidate),
            has_other_major,
            doubt_of_a_guess: match candidate.trust {
                Trust::Named => None,
                Trust::IfItRuns => doubt.filter(|doubt| *doubt == Doubt::CannotRun),
                Trust::Guess => doubt,
            },
            position: place.position,
            doubt,
            newest: (place.origin == USUAL_PLACE).then(version),
        }
    }
}

#[cfg(test)]
mod tests;
