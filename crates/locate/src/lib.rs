//! The libraries that `gpu-compute-sys` binds, and the search for their files.
//!
//! **This crate is internal to `gpu-compute-sys`, and promises nothing.** Any release may change it.
//!
//! Each of `catalog`, `files`, `locations`, `choice` and `search` imports only from those before it.
//! A function with many callers is `#[inline(never)]`, because the search adds to the size of every
//! program that loads a library.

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
