//! The macros that turn the generator's declarations into Rust items.

#[cfg(feature = "cudart")]
#[macro_use]
pub(crate) mod enums;
#[macro_use]
pub(crate) mod functions;
#[macro_use]
mod loader;
#[macro_use]
mod structs;

/// Includes a module's declarations, whose functions come from the library `$stem`.
macro_rules! declarations {
    ($file:literal from $stem:tt) => {
        #[allow(clippy::missing_safety_doc, reason = "the contracts are the vendors'")]
        #[allow(clippy::approx_constant, clippy::too_many_arguments, reason = "as in C")]
        mod declarations {
            #[allow(unused_imports, reason = "no module needs all of them")]
            use {core::ffi::*, libc::FILE};

            #[cfg(not(loaded = $stem))]
            use crate::declare::functions::linked_function as function;
            #[cfg(loaded = $stem)]
            use {
                super::LOADER,
                crate::declare::functions::loaded_function as function,
                crate::loader::{Symbol, fallback::Fallback},
                core::mem::transmute,
            };

            #[cfg(generated)]
            include!(concat!(env!("OUT_DIR"), "/generated/", $file));
            #[cfg(not(generated))]
            include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/generated/", $file));
        }
        pub use declarations::*;
    };
}
