//! Decodes [`cl_device_fp_config`].

use core::fmt;
use core::str::FromStr;

use super::cl_device_fp_config;

/// One floating-point capability of a device: a bit of [`cl_device_fp_config`].
///
/// ```
/// use gpu_compute_sys::opencl::*;
///
/// let set = FPConfig::values_of(CL_FP_FMA | CL_FP_DENORM);
/// assert!(set.iter().eq([FPConfig::DENORM, FPConfig::FMA]));
/// assert_eq!(FPConfig::value_of("FMA").map(FPConfig::config), Ok(CL_FP_FMA));
/// ```
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum FPConfig {
    /// Subnormal numbers.
    DENORM,
    /// Infinities and quiet NaNs.
    INF_NAN,
    /// Rounding to the nearest even number.
    ROUND_TO_NEAREST,
    /// Rounding towards either infinity.
    ROUND_TO_INF,
    /// Rounding towards zero.
    ROUND_TO_ZERO,
    /// Fused multiply-add.
    FMA,
    /// Basic arithmetic is done in software.
    SOFT_FLOAT,
    /// Division and square root round as IEEE 754 requires.
    CORRECTLY_ROUNDED_DIVIDE_SQRT,
}

impl FPConfig {
    /// Returns all capabilities, in declaration order.
    #[inline]
    pub const fn values() -> &'static [FPConfig] {
        &[
            Self::DENORM,
            Self::INF_NAN,
            Self::ROUND_TO_NEAREST,
            Self::ROUND_TO_INF,
            Self::ROUND_TO_ZERO,
            Self::FMA,
            Self::SOFT_FLOAT,
            Self::CORRECTLY_ROUNDED_DIVIDE_SQRT,
        ]
    }

    /// Returns the capability's `CL_FP_*` bit.
    #[inline]
    pub const fn config(self) -> cl_device_fp_config {
        match self {
            Self::DENORM => super::CL_FP_DENORM,
            Self::INF_NAN => super::CL_FP_INF_NAN,
            Self::ROUND_TO_NEAREST => super::CL_FP_ROUND_TO_NEAREST,
            Self::ROUND_TO_INF => super::CL_FP_ROUND_TO_INF,
            Self::ROUND_TO_ZERO => super::CL_FP_ROUND_TO_ZERO,
            Self::FMA => super::CL_FP_FMA,
            Self::SOFT_FLOAT => super::CL_FP_SOFT_FLOAT,
            Self::CORRECTLY_ROUNDED_DIVIDE_SQRT => super::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        }
    }

    /// Returns the variant's name, which is also what `Display` prints.
    #[inline]
    pub const fn name(self) -> &'static str {
        match self {
            Self::DENORM => "DENORM",
            Self::INF_NAN => "INF_NAN",
            Self::ROUND_TO_NEAREST => "ROUND_TO_NEAREST",
            Self::ROUND_TO_INF => "ROUND_TO_INF",
            Self::ROUND_TO_ZERO => "ROUND_TO_ZERO",
            Self::FMA => "FMA",
            Self::SOFT_FLOAT => "SOFT_FLOAT",
            Self::CORRECTLY_ROUNDED_DIVIDE_SQRT => "CORRECTLY_ROUNDED_DIVIDE_SQRT",
        }
    }

    /// Returns the index in [`values`](Self::values), which may differ from the position of the
    /// bit.
    #[inline]
    pub const fn ordinal(self) -> usize {
        self as usize
    }

    /// Returns the capability with exactly this name.
    ///
    /// # Errors
    ///
    /// Fails for any other string, including one that differs only in case or whitespace.
    #[inline]
    pub fn value_of(name: &str) -> Result<FPConfig, ParseFPConfigError> {
        let found = Self::values().iter().find(|flag| flag.name() == name);
        found.copied().ok_or(ParseFPConfigError(()))
    }

    /// Returns the set of capabilities whose bits are set in `bits`. Unknown bits are ignored.
    #[inline]
    pub fn values_of(bits: cl_device_fp_config) -> FPConfigSet {
        FPConfigSet(Self::values().iter().fold(0, |known, flag| known | (bits & flag.config())))
    }
}

impl fmt::Display for FPConfig {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for FPConfig {
    type Err = ParseFPConfigError;

    #[inline]
    fn from_str(name: &str) -> Result<FPConfig, ParseFPConfigError> {
        FPConfig::value_of(name)
    }
}

/// A set of [`FPConfig`]s, made by [`FPConfig::values_of`].
#[derive(Clone, Copy, Default, Hash, PartialEq, Eq)]
pub struct FPConfigSet(cl_device_fp_config);

impl FPConfigSet {
    /// Whether the set contains `flag`.
    #[inline]
    pub const fn contains(self, flag: FPConfig) -> bool {
        self.0 & flag.config() != 0
    }

    /// Iterates over the capabilities in the set, in the order of [`FPConfig::values`].
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = FPConfig> + Clone {
        FPConfig::values().iter().copied().filter(move |flag| self.contains(*flag))
    }

    /// Returns the number of capabilities in the set.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set is empty, as it is for a precision that the device does not support.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns the set as a mask of `CL_FP_*` bits.
    #[inline]
    pub const fn bits(self) -> cl_device_fp_config {
        self.0
    }
}

impl fmt::Debug for FPConfigSet {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

/// The error returned when a string is not the name of an [`FPConfig`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseFPConfigError(());

impl fmt::Display for ParseFPConfigError {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "not an FPConfig name; expected exactly one of {:?}", FPConfig::values())
    }
}

impl core::error::Error for ParseFPConfigError {}
