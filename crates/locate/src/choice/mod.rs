//! The files in the places of a search, and their rank.

mod candidate;
mod icd;
mod inspect;
pub(crate) mod rank;
mod sub_libraries;
pub(crate) mod survey;

pub use candidate::{Candidate, Defect, Presence};
pub use inspect::Inspector;
pub(crate) use sub_libraries::is_of_same_install;
