//! C structs and unions.

/// Declares an incomplete C struct, which is only used through pointers.
macro_rules! opaque {
    ($(#[$doc:meta])* pub struct $name:ident;) => {
        $(#[$doc])*
        #[repr(C)]
        pub struct $name {
            _unknown: [u8; 0],
            _not_send_sync_or_unpin:
                core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    };
}

/// Declares a struct or union with public fields. On 64-bit Linux, also asserts that it has the
/// size and alignment that clang computed.
macro_rules! record {
    (
        size = $size:expr, align = $align:literal $(=> $initializer:ident)? $(, $field:ident = $default:expr)*;
        $(#[$attribute:meta])*
        pub $keyword:ident $name:ident $fields:tt
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[allow(missing_docs)]
        pub $keyword $name $fields

        impl Default for $name {
            default!($($initializer)? $(, $field = $default)*);
        }

        debug_if_union!($keyword $name);

        #[cfg(all(target_os = "linux", target_pointer_width = "64"))]
        const _: [[(); $size]; $align] = [[(); size_of::<$name>()]; align_of::<$name>()];
    };
}

macro_rules! default {
    ($initializer:ident) => {
        #[doc = concat!("[`", stringify!($initializer), "`].")]
        #[inline]
        fn default() -> Self {
            $initializer
        }
    };
    ($(, $field:ident = $default:expr)*) => {
        /// Returns a value with all fields zero, except that a `dim3` is 1 × 1 × 1, as in C++.
        #[inline]
        fn default() -> Self {
            // SAFETY: the generator allows no Rust enum in a field, which leaves numbers, raw
            // pointers and optional callbacks. Zero is valid for each.
            #[allow(unused_mut)]
            let mut value: Self = unsafe { core::mem::zeroed() };
            $(value.$field = $default;)*
            value
        }
    };
}

macro_rules! debug_if_union {
    (struct $name:ident) => {};
    (union $name:ident) => {
        /// Prints only the type's name, because a union does not record which member it holds.
        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Declares accessors for another member of the anonymous union that `$field` represents.
macro_rules! view {
    ($record:ident.$field:ident as $name:ident, $name_mut:ident: $ty:ty) => {
        impl $record {
            #[doc = concat!("C's `", stringify!($name), "`, which shares its storage with `", stringify!($field), "`.")]
            #[inline]
            pub fn $name(&self) -> &$ty {
                // SAFETY: the field spans the union, and the generator allows only members that
                // have no padding and no invalid value.
                unsafe { &*(&raw const self.$field).cast() }
            }

            /// Returns a mutable reference to this member of the anonymous C union.
            #[inline]
            pub fn $name_mut(&mut self) -> &mut $ty {
                // SAFETY: as above.
                unsafe { &mut *(&raw mut self.$field).cast() }
            }
        }
    };
}

/// Declares conversions between an older release's struct and the struct in the bindings. They copy
/// the listed fields and zero the rest.
macro_rules! copy_fields {
    ($old:ident => $new:ident: $($field:ident,)*) => {
        impl $old {
            #[inline]
            pub fn as_current(&self) -> $new {
                $new { $($field: self.$field,)* ..$new::default() }
            }

            #[inline]
            pub fn from_current(new: &$new) -> $old {
                $old { $($field: new.$field,)* ..$old::default() }
            }
        }
    };
}
