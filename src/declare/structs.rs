//! C structs.

/// A struct that C never shows, only points to.
macro_rules! opaque {
    (#[$doc:meta] pub struct $name:ident;) => {
        #[$doc]
        #[repr(C)]
        pub struct $name {
            _unknown: [u8; 0],
            _not_send_sync_or_unpin:
                core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    };
}

/// A struct with public fields, and the layout that clang gave it on 64-bit Linux.
macro_rules! record {
    (
        size = $size:literal, align = $align:literal;
        $(#[$attribute:meta])*
        pub struct $name:ident { $(pub $field:ident: $ty:ty,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(missing_docs)]
        pub struct $name { $(pub $field: $ty,)* }

        impl Default for $name {
            /// All zeros.
            #[inline]
            fn default() -> Self {
                // SAFETY: the generator allows no Rust enum in a field, which leaves numbers, raw
                // pointers and optional callbacks. Zero is valid for each.
                unsafe { core::mem::zeroed() }
            }
        }

        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        const _: [[(); $size]; $align] = [[(); size_of::<$name>()]; align_of::<$name>()];
    };
}
