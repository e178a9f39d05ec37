//! The libraries that `gpu-compute-sys` binds, and the search for their files.
//!
//! **This crate is internal to `gpu-compute-sys`, and promises nothing.** Any release may change it.
//!
//! A [`Search`] lists `places`, has `gather` make a candidate of each file there, and lets `rank`
//! pick one. `open` opens it, and `report` tells what was tried. Without `std` there is only the
//! [`catalog`].

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(clippy::undocumented_unsafe_blocks)]

pub mod catalog;

macro_rules! with_std {
    ($($item:item)*) => { $(#[cfg(feature = "std")] $item)* };
}

with_std! {
    pub mod binary;
    mod environment;
    pub mod files;
    mod gather;
    mod hardware;
    mod icd;
    mod layout;
    pub mod names;
    pub mod open;
    mod places;
    mod rank;
    pub mod release;
    mod report;
    mod search;
    pub mod system_loader;
    mod target;

    pub use environment::{Built, Environment, Loaded, Process};
    pub use hardware::driver_version;
    pub use layout::{Install, Layout};
    pub use names::Form;
    pub use places::ROOT_VARIABLES;
    pub use report::{LoadErrorKind, NotFound};
    pub use search::{Found, Search};
    pub use target::{Os, Target};
}
