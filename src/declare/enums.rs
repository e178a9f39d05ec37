//! Macros for the two Rust forms of a C enum: a Rust `enum`, or an integer newtype with constants.

use core::fmt;

/// Declares a Rust `enum` for a C enum that only the caller writes, which therefore never holds an
/// undeclared value.
macro_rules! caller_enum {
    ($(#[$attribute:meta])* pub enum $name:ident: $repr:ident $variants:tt) => {
        with_newer! { $name, caller_enum! { $(#[$attribute])* $name: $repr } $variants }
    };
    (
        $(#[$attribute:meta])*
        $name:ident: $repr:ident { $($(#[$doc:meta])* $variant:ident = $value:literal,)* }
    ) => {
        $(#[$attribute])*
        #[repr($repr)]
        #[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant = $value,)* }

        impl TryFrom<$repr> for $name {
            type Error = crate::UnknownEnumValue;

            #[inline]
            fn try_from(value: $repr) -> Result<Self, Self::Error> {
                Ok(match value {
                    $($value => Self::$variant,)*
                    _ => return Err(Self::Error::new(stringify!($name), value as i64)),
                })
            }
        }
    };
}

/// Declares an integer newtype for a C enum that a library may set to any value.
macro_rules! library_enum {
    ($(#[$attribute:meta])* pub enum $name:ident: $repr:ident $constants:tt) => {
        with_newer! { $name, library_enum! { $(#[$attribute])* $name: $repr } $constants }
    };
    (
        $(#[$attribute:meta])*
        $name:ident: $repr:ident { $($(#[$doc:meta])* $constant:ident = $value:expr,)* }
    ) => {
        $(#[$attribute])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Hash, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub $repr);

        impl $name { $($(#[$doc])* pub const $constant: Self = Self($value);)* }

        impl core::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let names = concat!($(stringify!($constant), " "),*);
                crate::declare::enums::write_name(self.0 as i64, &[$($value),*], names, formatter)
            }
        }
    };
}

/// Implements the traits of a library's status type. Zero means success in every library.
macro_rules! status {
    ($name:ident: $library_missing:ident, $function_missing:ident) => {
        fallback!($name: Self::$library_missing, Self::$function_missing);

        /// Prints the status's C name, or its number if it has no name.
        impl core::fmt::Display for $name {
            #[inline]
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(self, formatter)
            }
        }

        impl core::error::Error for $name {}

        impl crate::status::sealed::Sealed for $name {}

        impl crate::status::Check for $name {
            #[inline]
            fn result(self) -> Result<(), Self> {
                if self.0 == 0 { Ok(()) } else { Err(self) }
            }
        }
    };
}

macro_rules! bit_operators {
    ($name:ident) => {
        bit_operators!($name: BitOr bitor BitOrAssign bitor_assign |);
        bit_operators!($name: BitAnd bitand BitAndAssign bitand_assign &);
        bit_operators!($name: BitXor bitxor BitXorAssign bitxor_assign ^);

        impl core::ops::Not for $name {
            type Output = Self;

            #[inline]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
    ($name:ident: $Trait:ident $method:ident $AssignTrait:ident $assign:ident $operator:tt) => {
        impl core::ops::$Trait for $name {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0 $operator other.0)
            }
        }

        impl core::ops::$AssignTrait for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                self.0 = self.0 $operator other.0;
            }
        }
    };
}

/// Writes the name of `value`, or its number if it has no name. `names` has one word for each of
/// `values`: a single string compiles faster than a table of strings, and needs no relocations.
#[inline]
pub(crate) fn write_name(
    value: i64,
    values: &[i64],
    names: &str,
    formatter: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match values.iter().zip(names.split(' ')).find(|(known, _)| **known == value) {
        Some((_, name)) => formatter.pad(name),
        None => fmt::Debug::fmt(&value, formatter),
    }
}
