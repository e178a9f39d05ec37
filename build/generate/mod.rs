//! Headers in, Rust declarations out.
//!
//! Reads no Cargo variable, so that the build script and `cargo xtask regenerate` share it.

pub mod api;
pub mod checked_in;
mod clang;
pub mod cuda;
mod defines;
pub mod docs;
pub mod emit;
mod enums;
mod merge;
pub mod opencl;
mod opencl_outline;
mod translate;
mod verify;

pub use clang::Headers;
