//! The folders that the steps of the search lead to.

mod environment;
mod list;
pub(crate) mod memory;
mod python;
pub(crate) mod steps;
pub mod system_loader;

pub use environment::{Environment, LINK_FOLDER_MARK, Loaded, Process};
pub use list::{Origin, Place, Places, Step, Trust};
pub use steps::ROOT_VARIABLES;
