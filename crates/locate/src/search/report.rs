//! The outcome of a search for one library, from which the errors and the trace are worded.

use crate::catalog::Entry;
use crate::choice::Candidate;
use crate::choice::rank::Ranking;
use crate::choice::survey::Survey;
use crate::files::{Failure, FileKind, names};
use crate::locations::Environment;

pub struct Report<'a> {
    pub library: &'a Entry,
    pub survey: &'a Survey<'a>,
    pub ranking: Ranking<'a>,
    pub best: Option<&'a Candidate>,
    /// The CUDA major version in use.
    pub cuda_major: Option<u32>,
}

impl Report<'_> {
    pub fn environment(&self) -> &Environment<'_> {
        self.survey.locations.environment
    }

    pub fn kind(&self) -> FileKind {
        self.survey.locations.layout.kind
    }

    /// The library's usable copies.
    pub fn copies(&self) -> impl Iterator<Item = &Candidate> {
        self.survey.candidates.iter().filter(|it| it.library == self.library)
    }

    /// Why each other file of the library was refused, with the index of its search location.
    pub fn refused(&self) -> impl Iterator<Item = (usize, &Failure)> + Clone {
        let own = self.survey.refused.iter().filter(|(library, ..)| *library == self.library);
        own.map(|(_, location, failure)| (*location, failure))
    }

    /// The variable that names the directory of the file.
    pub fn variable(&self) -> &'static str {
        names::variable(self.library, self.kind())
    }
}
