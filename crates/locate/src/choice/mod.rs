//! Finds the candidates in the search locations, and ranks them.

mod candidate;
mod icd;
mod inspect;
pub(crate) mod rank;
mod sub_libraries;
pub(crate) mod survey;

pub use candidate::{Candidate, Defect, Presence};
pub use inspect::Inspector;
pub(crate) use sub_libraries::is_of_same_install;
