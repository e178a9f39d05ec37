//! The headers' macros that pack and unpack a [`cl_version`].

use super::{
    CL_VERSION_MAJOR_MASK, CL_VERSION_MINOR_BITS, CL_VERSION_MINOR_MASK, CL_VERSION_PATCH_BITS,
    CL_VERSION_PATCH_MASK, cl_uint, cl_version,
};

pub use self::{
    CL_MAKE_VERSION as CL_MAKE_VERSION_KHR, CL_VERSION_MAJOR as CL_VERSION_MAJOR_KHR,
    CL_VERSION_MINOR as CL_VERSION_MINOR_KHR, CL_VERSION_PATCH as CL_VERSION_PATCH_KHR,
};

/// Packs major, minor and patch numbers into a [`cl_version`].
#[inline]
pub const fn CL_MAKE_VERSION(major: cl_uint, minor: cl_uint, patch: cl_uint) -> cl_version {
    ((major & CL_VERSION_MAJOR_MASK) << (CL_VERSION_MINOR_BITS + CL_VERSION_PATCH_BITS))
        | ((minor & CL_VERSION_MINOR_MASK) << CL_VERSION_PATCH_BITS)
        | (patch & CL_VERSION_PATCH_MASK)
}

/// Returns the major number of `version`.
#[inline]
pub const fn CL_VERSION_MAJOR(version: cl_version) -> cl_uint {
    version >> (CL_VERSION_MINOR_BITS + CL_VERSION_PATCH_BITS)
}

/// Returns the minor number of `version`.
#[inline]
pub const fn CL_VERSION_MINOR(version: cl_version) -> cl_uint {
    (version >> CL_VERSION_PATCH_BITS) & CL_VERSION_MINOR_MASK
}

/// Returns the patch number of `version`.
#[inline]
pub const fn CL_VERSION_PATCH(version: cl_version) -> cl_uint {
    version & CL_VERSION_PATCH_MASK
}
