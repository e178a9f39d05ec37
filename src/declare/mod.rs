//! The macros that turn the generator's declarations into Rust items.

#![allow(unused_macros, reason = "the features and the link mode pick some")]

#[cfg(any_cuda_library)]
#[macro_use]
pub(crate) mod enums;
#[macro_use]
pub(crate) mod functions;
#[macro_use]
mod loader;
#[macro_use]
pub(crate) mod structs;

// Generated versions of the two macros below, with an arm for each item that the installed headers
// change.
#[cfg(generated)]
include!(concat!(env!("OUT_DIR"), "/newer/macros.rs"));

/// Expands to `$known`, a number such as a version that the installed headers may override.
#[cfg(not(generated))]
macro_rules! installed {
    ($name:ident, $known:expr) => {
        $known
    };
}

/// Invokes `$define!` with `$members`, plus any members that newer installed headers add to
/// `$name`.
#[cfg(not(generated))]
macro_rules! with_newer {
    ($name:ident, $define:ident! { $($head:tt)* } $members:tt) => {
        $define! { $($head)* $members }
    };
}
