//! Each module's way to its library.

/// Gives a module `load` and `load_from`. `$version` asks the library for its version.
/// Most of NVIDIA's libraries need only name their `*GetProperty` for that.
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
        /// Functions do this on first use. Call it to learn beforehand whether they will work.
        ///
        /// # Errors
        ///
        /// The error says what was tried and why each try failed. A later call tries again.
        #[cfg(feature = "std")]
        pub fn load() -> Result<&'static Library, LoadError> {
            LOADER.load()
        }

        /// Opens the file at `path` as this library, whatever its version.
        ///
        /// # Safety
        ///
        /// Opening a file runs its code. The file and those it needs must be the vendor's library or
        /// keep its ABI, and no one whom you ownership_problem may be able to replace them.
        ///
        /// # Errors
        ///
        /// Fails if the file cannot be opened or is another library, which is found out before any
        /// of its code runs. Also fails if a different file is in use, as when the library is linked.
        #[cfg(feature = "std")]
        pub unsafe fn load_from(
            path: impl AsRef<std::path::Path>,
        ) -> Result<&'static Library, LoadError> {
            LOADER.load_from(path.as_ref())
        }
    };
}
