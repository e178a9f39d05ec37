//! Ranks the candidates for a library. This module reads no file and no variable.

use std::cmp::Reverse;

use super::candidate::{Candidate, Defect, Presence};
use crate::catalog::{Entry, LOWEST_CAPABILITY, Version};
use crate::files::{name, numbers};
use crate::locations::{Location, Origin, Trust};

/// The candidate with the lowest rank is chosen. Fields are compared from the top, and `false` and
/// `None` are the lowest values.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    presence: Presence,
    is_too_old_for_another: bool,
    has_other_major: bool,
    /// A defect that outweighs the search order, and how incomplete the candidate is, for a tie.
    defect_before_position: (Option<Defect>, usize),
    position: usize,
    defect: Option<Defect>,
    /// The CUDA major version, the library's own version, and the version in the directory's name.
    newest: Option<Reverse<[Version; 3]>>,
}

/// Why one candidate ranks above another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Presence,
    NewEnough,
    CudaMajor,
    Defect,
    SearchOrder,
    Newest,
}

impl Rank {
    fn deciding_rule(&self, other: &Rank) -> Rule {
        let rules = [
            (self.presence != other.presence, Rule::Presence),
            (self.is_too_old_for_another != other.is_too_old_for_another, Rule::NewEnough),
            (self.has_other_major != other.has_other_major, Rule::CudaMajor),
            (self.defect_before_position != other.defect_before_position, Rule::Defect),
            (self.position != other.position, Rule::SearchOrder),
            (self.defect != other.defect, Rule::Defect),
            (self.newest != other.newest, Rule::Newest),
        ];
        rules.iter().find(|(differs, _)| *differs).map_or(Rule::SearchOrder, |(_, rule)| *rule)
    }
}

/// What is known of this machine's driver and GPUs. An unknown value excludes no candidate.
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
    /// Among candidates of equal rank, the first is chosen.
    pub candidates: &'a [Candidate],
    locations: &'a [Location],
    pub hardware: Hardware,
    /// The CUDA major version in use.
    pub major: Option<u32>,
}

impl<'a> Ranking<'a> {
    /// The CUDA major version in use is the one that an earlier search has `settled`, or else that
    /// of the best file of any library.
    pub fn new(
        candidates: &'a [Candidate],
        locations: &'a [Location],
        hardware: Hardware,
        settled: Option<u32>,
    ) -> Self {
        let any = Ranking { candidates, locations, hardware, major: None };
        let affects_other_choices =
            |it: &Candidate| it.release.cuda_major.is_some() && it.affects_other_choices;
        Ranking {
            major: settled.or_else(|| any.lowest(&affects_other_choices)?.release.cuda_major),
            ..any
        }
    }

    pub fn best(&self, library: &Entry) -> Option<&'a Candidate> {
        self.lowest(&|it| it.library == library)
    }

    /// Returns the rule by which `winner` ranks above `loser`.
    pub fn deciding_rule(&self, winner: &Candidate, loser: &Candidate) -> Rule {
        self.rank(winner).deciding_rule(&self.rank(loser))
    }

    pub fn lowest(&self, is_in: &dyn Fn(&Candidate) -> bool) -> Option<&'a Candidate> {
        self.candidates.iter().filter(|it| is_in(it)).min_by_key(|it| self.rank(it))
    }

    /// Whether the best copy of one of the program's libraries needs a newer copy than this one.
    fn is_too_old_for_another(&self, candidate: &Candidate) -> bool {
        let mut users =
            self.candidates.iter().filter(|it| candidate.too_old_for.contains(&it.file));
        users.any(|user| self.best(user.library).is_some_and(|best| best.file == user.file))
    }

    fn rank(&self, candidate: &Candidate) -> Rank {
        let (release, location) = (candidate.release, &self.locations[candidate.location]);
        let defect =
            candidate.defect.max(self.hardware.obstacle(candidate).map(|_| Defect::CannotRun));
        let (major, own) = (release.cuda_major.unwrap_or(0), release.version.unwrap_or_default());
        let version = || Reverse([[major, 0, 0], own, numbers(name(&location.path)).0]);
        let has_other_major = !release.is_compatible_with(self.major);
        let counted_defect = match candidate.trust {
            Trust::Named => None,
            Trust::IfItRuns => defect.filter(|defect| *defect == Defect::CannotRun),
            Trust::Automatic => defect,
        };
        let incomplete = candidate.incomplete.as_ref().map(|_| Defect::Incomplete);
        Rank {
            presence: match candidate.presence {
                // The copy was opened as a dependency of an add-on, and not for the program.
                Presence::Chosen if has_other_major => Presence::OnDisk,
                presence => presence,
            },
            is_too_old_for_another: self.is_too_old_for_another(candidate),
            has_other_major,
            defect_before_position: (counted_defect.max(incomplete), candidate.incompleteness()),
            position: location.position,
            defect,
            newest: (location.origin == Origin::DefaultDirectory).then(version),
        }
    }
}

#[cfg(test)]
mod tests;
