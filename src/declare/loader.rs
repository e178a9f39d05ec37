//! The macro that connects each public module to its library.

/// Declares a module's `load` and `load_from`. `$version` is a function that queries the library's
/// version. For most NVIDIA libraries, `version from` and their `*GetProperty` function is enough.
macro_rules! loader {
    ($entry:ident, $stem:tt, version from $get_property:ident) => {
        loader!($entry, $stem, version_of);

        #[cfg(feature = "std")]
        fn version_of(_: &Library) -> Option<crate::Version> {
            use crate::cudart::libraryPropertyType::{self, *};
            let get = |property: libraryPropertyType| {
                let mut value: core::ffi::c_int = 0;
                // SAFETY: `value` is valid for the one write.
                let status = unsafe { $get_property(property, &mut value) };
                crate::status::Check::result(status).ok().map(|()| value as u32)
            };
            let (major, minor): (u32, u32) = (get(MAJOR_VERSION)?, get(MINOR_VERSION)?);
            Some(crate::Version { major, minor, patch: get(PATCH_LEVEL)? })
        }
    };
    ($entry:ident, $stem:tt, $version:ident) => {
        #[cfg(feature = "std")]
        pub use crate::{Library, LoadError};

        #[cfg(feature = "std")]
        pub(crate) static LOADER: crate::loader::Loader = {
            use crate::loader::{Linkage, Loader};
            let linkage: Linkage = if cfg!(opened_at_run_time = $stem) {
                Linkage::RUNTIME
            } else if cfg!(resolved_by_build = $stem) {
                Linkage::Static(include_str!(concat!(env!("OUT_DIR"), "/", $stem, ".exports")))
            } else {
                Linkage::Shared
            };
            Loader::new(&locate::catalog::$entry, ROUTES, linkage, $version)
        };

        /// Finds the library, and opens it if it is not linked.
        ///
        /// The module's functions do this on first use. Call `load` to find out in advance whether
        /// the library is available.
        ///
        /// # Errors
        ///
        /// The error says why the library cannot be loaded, and how to fix that. A later call tries again.
        #[cfg(feature = "std")]
        pub fn load() -> Result<&'static Library, LoadError> {
            LOADER.load()
        }

        /// Opens the file at `path` as this library, whatever its version.
        ///
        /// # Safety
        ///
        /// Opening a file runs its code. The file and its dependencies must be the vendor's
        /// libraries or have the same ABI, and no untrusted user may be able to replace them.
        ///
        /// # Errors
        ///
        /// Fails if the file cannot be opened or is a different library, which is detected before
        /// any of its code runs. Also fails if another file is already in use as this library, for
        /// example because the library is linked.
        #[cfg(feature = "std")]
        pub unsafe fn load_from(
            path: impl AsRef<std::path::Path>,
        ) -> Result<&'static Library, LoadError> {
            LOADER.load_from(path.as_ref())
        }
    };
}
