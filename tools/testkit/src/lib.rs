//! What the tools and the system tests share: the pinned releases and their downloads, small
//! projects that depend on the bindings, and ways to run them.

pub mod comparison;
pub mod kernels;
pub mod oldest;
pub mod package;
pub mod probe;
pub mod process;
pub mod project;
pub mod releases;
pub mod setup;
