//! Turns C headers into Rust declarations: `parse` builds a `model`, `verify` checks it, and `emit`
//! writes it.
//!
//! **This crate is internal to `gpu-compute-sys` and has no stable API.** Any release may change
//! it.
//!
//! It reads no Cargo variable, so that the build script and `cargo xtask regenerate` can share it.
//! `regenerate` merges several releases. The build script only adds the items that are `newer` than
//! the checked-in, `known` items.

mod cuda;
pub mod emit;
pub mod enums;
pub mod known;
pub mod layout;
pub mod model;
pub mod modules;
pub mod newer;
pub mod opencl;
pub mod parse;
pub mod spelling;
pub mod types;
pub mod verify;

use locate::catalog::{Entry, Family};

/// Reads `libraries` from one release of the family's headers. Also returns the names that cannot
/// be expressed in Rust.
pub fn read(
    headers: &parse::Headers,
    family: Family,
    libraries: &[&'static Entry],
) -> Result<(model::Api, Vec<String>), String> {
    match family {
        Family::OpenCl => opencl::read(headers),
        _ => cuda::read(headers, family, libraries),
    }
}
