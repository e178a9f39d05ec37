//! The libraries that `gpu-compute-sys` binds, and the search for their files.
//!
//! **This crate is internal to `gpu-compute-sys`, and promises nothing.** Any release may change it.
//!
//! Each of `catalog`, `files`, `places`, `choice` and `search` imports only from those before it.
//! A helper with many callers is `#[inline(never)]`, since each program carries the search.

#![cfg_attr(not(feature = "std"), no_std)]
#![warn(clippy::undocumented_unsafe_blocks)]

pub mod catalog;
#[cfg(feature = "std")]
pub mod choice;
#[cfg(feature = "std")]
pub mod files;
#[cfg(feature = "std")]
pub mod locations;
pub mod routes;
#[cfg(feature = "std")]
pub mod search;
