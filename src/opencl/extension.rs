//! Tables of extension functions, and the checks that a platform must pass before a table is
//! filled.

use core::ffi::{c_char, c_void};
use core::fmt;

use super::listing::offered_revision;
use super::revisions::{Revision, Revisions};
use super::{
    cl_platform_id, cl_version, clGetExtensionFunctionAddress,
    clGetExtensionFunctionAddressForPlatform,
};

macro_rules! extension {
    (
        revision = $revision:expr;
        $(#[$doc:meta])*
        pub table $name:ident $functions:tt
    ) => {
        with_newer! { $name, extension! { $(#[$doc])* $name at $revision; } $functions }
    };
    ($(#[$doc:meta])* $name:ident at $revision:expr; { $($function:ident: $pointer:ident,)* }) => {
        /// The functions of an extension, as one platform implements them.
        ///
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub struct $name { $(pub $function: $pointer,)* }

        impl $name {
            /// Looks up the extension's functions. If [`try_load`](Self::try_load) would fail,
            /// every field is `None`.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later.
            #[inline]
            pub unsafe fn load(platform: cl_platform_id) -> Self {
                // SAFETY: the contract is the same.
                unsafe { Self::try_load(platform) }.unwrap_or_default()
            }

            /// Looks up the extension's functions. A function that the driver lacks is `None`.
            ///
            /// # Errors
            ///
            /// Fails if neither the platform nor any of its devices lists the extension at a
            /// revision with these signatures, or if none of the functions is found.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later.
            #[inline]
            pub unsafe fn try_load(
                platform: cl_platform_id,
            ) -> Result<Self, crate::opencl::ExtensionError> {
                let extension = crate::opencl::extension::Extension(stringify!($name));
                // SAFETY: the platform is valid.
                let table: Self = unsafe {
                    extension.check(platform, $revision)?;
                    Self::load_unchecked(platform)
                };
                let has_any: bool = $(table.$function.is_some())||*;
                if has_any { Ok(table) } else { Err(extension.without_functions()) }
            }

            /// Looks up the functions without checking that the platform supports the extension.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later. A field may be `Some`
            /// even if the platform lacks the function, so call a function only if you know that
            /// the driver has it with this signature.
            #[inline]
            pub unsafe fn load_unchecked(platform: cl_platform_id) -> Self {
                let extension = crate::opencl::extension::Extension(stringify!($name));
                // SAFETY: the platform is valid, each name ends in a NUL, and an address is null or
                // a function. Whoever calls the function is responsible for its signature.
                unsafe {
                    Self {$(
                        $function: core::mem::transmute::<*mut core::ffi::c_void, $pointer>(
                            extension.address(platform, concat!(stringify!($function), "\0")),
                        ),
                    )*}
                }
            }
        }
    };
}

/// An extension, identified by the name of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extension(pub(crate) &'static str);

impl Extension {
    /// Checks that the platform supports the extension with the signatures of revision `bound`.
    ///
    /// A non-null address does not prove that: ICD loaders return their own entry points for
    /// extensions that the platform lacks, and signatures change between revisions.
    ///
    /// # Safety
    ///
    /// `platform` must be a valid platform.
    #[inline]
    pub(crate) unsafe fn check(
        self,
        platform: cl_platform_id,
        bound: cl_version,
    ) -> Result<(), ExtensionError> {
        if self.is_provided_by_icd_loader() {
            return Ok(());
        }
        let revisions = Revisions::of(self.0, bound);
        let fits = |revision: cl_version| revisions.contains(revision);
        // SAFETY: the platform is valid.
        let offer_of = |name: &str| unsafe { offered_revision(platform, name, &fits) };
        let reason: Reason = match offer_of(self.0).or_else(|| offer_of(self.implied_by()?)) {
            Some(offered) if fits(offered) => return Ok(()),
            Some(offered) => Reason::OtherRevision(offered, revisions),
            None => Reason::NotListed,
        };
        Err(ExtensionError { extension: self, reason })
    }

    /// # Safety
    ///
    /// `platform` must be a valid platform, and `function` must end in a NUL.
    #[inline]
    pub(crate) unsafe fn address(self, platform: cl_platform_id, function: &str) -> *mut c_void {
        let function: *const c_char = function.as_ptr().cast();
        // SAFETY: both are the caller's promise.
        unsafe {
            if self.is_provided_by_icd_loader() {
                // ocl-icd returns its own functions only from the lookup that takes no platform.
                clGetExtensionFunctionAddress(function)
            } else {
                clGetExtensionFunctionAddressForPlatform(platform, function)
            }
        }
    }

    #[inline]
    pub(crate) fn without_functions(self) -> ExtensionError {
        ExtensionError { extension: self, reason: Reason::NoFunctions }
    }

    /// Whether the ICD loader itself provides the extension. No platform lists such an extension.
    #[inline]
    fn is_provided_by_icd_loader(self) -> bool {
        self.0.starts_with("cl_loader_")
    }

    /// Returns an extension that a platform may list in place of this extension.
    #[inline]
    fn implied_by(self) -> Option<&'static str> {
        const FORMAT_QUERY: &str = "cl_intel_sharing_format_query";
        match self.0 {
            // The external extension requires this one, and NVIDIA's 550 driver lists only the
            // external extension.
            "cl_khr_semaphore" => Some("cl_khr_external_semaphore"),
            // The headers split this extension by graphics API, but platforms list a single name.
            name => name.starts_with(FORMAT_QUERY).then_some(FORMAT_QUERY),
        }
    }
}

/// The error returned when an extension's functions cannot be loaded for a platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExtensionError {
    extension: Extension,
    reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reason {
    NotListed,
    OtherRevision(cl_version, Revisions),
    NoFunctions,
}

impl fmt::Display for ExtensionError {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.extension.0)?;
        match self.reason {
            Reason::NotListed => formatter.write_str("not listed by the platform or its devices"),
            Reason::OtherRevision(0, bound) => {
                write!(formatter, "offered with no revision, and the bindings are for {bound}")
            }
            Reason::OtherRevision(offered, bound) => {
                let offered = Revision(offered);
                write!(formatter, "offered at revision {offered}, and the bindings are for {bound}")
            }
            Reason::NoFunctions => formatter
                .write_str("neither the ICD loader nor the driver provides any of its functions"),
        }
    }
}

impl core::error::Error for ExtensionError {}
