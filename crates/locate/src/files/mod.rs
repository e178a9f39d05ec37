//! The libraries' files: their names, their locations within an install, and their contents.

pub mod binary;
mod disk;
mod failure;
mod layout;
pub mod names;
mod packages;
mod paths;
pub mod release;
mod target;

pub use disk::Disk;
pub use failure::{Failure, LoadErrorKind};
pub use layout::{Install, Layout, are_installed_together, beside_toolkit, conda_symlink_to};
pub use names::FileKind;
pub use paths::*;
pub use release::Release;
pub use target::{OPENCL_FRAMEWORK, Os, Target};
