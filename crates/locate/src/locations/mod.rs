//! The search locations: the directories that each step of the search leads to.

pub mod dynamic_loader;
mod environment;
mod list;
pub(crate) mod memory;
mod python;
pub(crate) mod steps;

pub use environment::{Environment, LINK_DIR_MARKER, Loaded, Process};
pub use list::{Location, Locations, Origin, Step, Trust};
pub use steps::ROOT_VARIABLES;
