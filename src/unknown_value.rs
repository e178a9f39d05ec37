//! The error type of `try_from` for the C enums that are bound as Rust enums.

use core::fmt;

/// The error returned when a number is converted to an enum that has no variant with that value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownEnumValue {
    name: &'static str,
    value: i64,
}

impl UnknownEnumValue {
    pub(crate) fn new(name: &'static str, value: i64) -> Self {
        UnknownEnumValue { name, value }
    }
}

impl fmt::Display for UnknownEnumValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is not a value of {}", self.value, self.name)
    }
}

impl core::error::Error for UnknownEnumValue {}
