//! Headers in, Rust declarations out: `parse` gives a `model`, `verify` checks it, `emit` writes it.
//!
//! **This crate is internal to `gpu-compute-sys`, and promises nothing.** Any release may change it.
//!
//! It reads no Cargo variable, so that the build script and `cargo xtask regenerate` share it. The
//! latter unites releases; the build script only adds what is `newer` than the `known` items.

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

/// Reads `libraries` from one release of the family's headers. Also gives the names that have no
/// Rust form.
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
