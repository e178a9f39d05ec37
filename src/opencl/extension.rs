//! Extension tables, and when a platform may fill one.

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
        /// One platform's functions of an extension.
        ///
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub struct $name { $(pub $function: $pointer,)* }

        impl $name {
            /// Looks the functions up. All are `None` where [`try_load`](Self::try_load) fails.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later.
            #[inline]
            pub unsafe fn load(platform: cl_platform_id) -> Self {
                // SAFETY: the contract is the same.
                unsafe { Self::try_load(platform) }.unwrap_or_default()
            }

            /// Looks the functions up. One that the driver lacks is `None`.
            ///
            /// # Errors
            ///
            /// Fails if neither the platform nor a device lists the extension at a revision with
            /// these signatures, or if none of the functions is there.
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

            /// Looks the functions up without asking what the platform offers.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later. `Some` proves nothing
            /// here: call a function only if you know that the driver has it with this signature.
            #[inline]
            pub unsafe fn load_unchecked(platform: cl_platform_id) -> Self {
                let extension = crate::opencl::extension::Extension(stringify!($name));
                // SAFETY: the platform is valid, each name ends in a NUL, and an address is null
                // or a function. Its signature is the concern of whoever calls it.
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

/// An extension, by the name of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extension(pub(crate) &'static str);

impl Extension {
    /// Whether the platform offers it with the signatures of revision `bound`.
    ///
    /// A non-null address is no proof of that: ICD loaders hand out their own entry points for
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
        if self.is_the_loaders() {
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
            if self.is_the_loaders() {
                // ocl-icd answers for its own functions only when no platform is named.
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

    /// No platform lists what the ICD loader itself provides.
    #[inline]
    fn is_the_loaders(self) -> bool {
        self.0.starts_with("cl_loader_")
    }

    /// An extension that a platform may list in place of this one.
    #[inline]
    fn implied_by(self) -> Option<&'static str> {
        const FORMAT_QUERY: &str = "cl_intel_sharing_format_query";
        match self.0 {
            // The one requires the other, and NVIDIA's 550 driver lists only the external one.
            "cl_khr_semaphore" => Some("cl_khr_external_semaphore"),
            // The headers split this one by graphics API, but platforms list it whole.
            name => name.starts_with(FORMAT_QUERY).then_some(FORMAT_QUERY),
        }
    }
}

/// Why a platform did not fill an extension's table.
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
            Reason::NoFunctions => {
                formatter.write_str("the loader and the driver give none of its functions")
            }
        }
    }
}

impl core::error::Error for ExtensionError {}
