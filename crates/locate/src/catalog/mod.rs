//! The single list of libraries, shared by the build script, the `loader` module, the generator and
//! the checks.

mod dependency;
mod entry;
mod family;
mod libraries;
mod owners;
mod relations;

pub use dependency::{Dependency, Reach, Versions};
pub use entry::*;
pub use family::Family;
pub use libraries::*;
pub use owners::{is_function, is_version_macro, owner, without_release};
