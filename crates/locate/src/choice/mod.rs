//! The files in the places of a search, and their rank.

mod candidate;
mod icd;
mod inspect;
mod parts;
pub(crate) mod rank;
pub(crate) mod survey;

pub use candidate::{Candidate, Doubt, Presence};
pub use inspect::Inspector;
