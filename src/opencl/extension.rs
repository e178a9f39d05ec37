//! Extension tables, and when a platform may fill one.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_TYPE_ALL,
    CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION, CL_SUCCESS, CL_VERSION_MAJOR,
    cl_device_id, cl_int, cl_name_version, cl_platform_id, cl_uint, cl_version, clGetDeviceIDs,
    clGetDeviceInfo, clGetPlatformInfo,
};

macro_rules! extension {
    (
        revision = $revision:expr;
        #[$doc:meta]
        pub table $name:ident { $($function:ident: $pointer:ident,)* }
    ) => {
        /// One platform's functions of an extension.
        ///
        #[$doc]
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub struct $name { $(pub $function: $pointer,)* }

        impl $name {
            /// Looks the functions up. All are `None` if neither the platform nor any of its
            /// devices has the extension, or if one of them has an incompatible revision.
            ///
            /// # Safety
            ///
            /// `platform` must be a valid platform of OpenCL 1.2 or later.
            #[inline]
            pub unsafe fn load(platform: cl_platform_id) -> Self {
                // SAFETY: the platform is valid, and each name ends in a NUL. The address of a
                // name is null or a function with the signature that this revision gives it.
                unsafe {
                    if !super::extension::is_usable(platform, stringify!($name), $revision) {
                        return Self::default();
                    }
                    Self {$(
                        $function: core::mem::transmute::<*mut c_void, $pointer>(
                            clGetExtensionFunctionAddressForPlatform(
                                platform,
                                concat!(stringify!($function), "\0").as_ptr().cast(),
                            ),
                        ),
                    )*}
                }
            }
        }
    };
}

/// Whether the platform offers the extension in a form that fits the bound `revision`.
///
/// A non-null address is no proof of that: ICD loaders hand out their own entry points for
/// extensions that the platform lacks, and provisional extensions change their signatures.
///
/// # Safety
///
/// `platform` must be a valid platform.
#[inline]
pub(super) unsafe fn is_usable(platform: cl_platform_id, name: &str, revision: cl_version) -> bool {
    // The loader provides its own extensions, so no platform lists them.
    if name.starts_with("cl_loader_") {
        return true;
    }
    // The headers split this one by graphics API, but platforms list it whole.
    const FORMAT_QUERY: &str = "cl_intel_sharing_format_query";
    let name = if name.starts_with(FORMAT_QUERY) { FORMAT_QUERY } else { name }.as_bytes();

    let platform_info = |info: cl_uint| {
        // SAFETY: the platform is valid, and `Reply` passes a buffer of the size that it states.
        Reply::to(&|size, out, needed| unsafe {
            clGetPlatformInfo(platform, info, size, out, needed)
        })
    };
    let names = platform_info(CL_PLATFORM_EXTENSIONS);
    let mut usable =
        fits(name, revision, &names, &platform_info(CL_PLATFORM_EXTENSIONS_WITH_VERSION));

    let devices = Reply::to(&|size, out, needed| {
        let (room, mut count) = ((size / size_of::<cl_device_id>()) as cl_uint, 0);
        // SAFETY: as above.
        let status =
            unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, out.cast(), &mut count) };
        *needed = count as usize * size_of::<cl_device_id>();
        status
    });
    // SAFETY: the reply is an array of devices.
    for &device in unsafe { devices.items::<cl_device_id>() } {
        let device_info = |info: cl_uint| {
            // SAFETY: as above, and the platform named this device.
            Reply::to(&|size, out, needed| unsafe {
                clGetDeviceInfo(device, info, size, out, needed)
            })
        };
        let names = device_info(CL_DEVICE_EXTENSIONS);
        if let Some(fits) =
            fits(name, revision, &names, &device_info(CL_DEVICE_EXTENSIONS_WITH_VERSION))
        {
            usable = Some(fits && usable != Some(false));
        }
    }
    usable == Some(true)
}

/// `None` if `names` lacks the extension, else whether its revision fits the bound one.
#[inline]
fn fits(name: &[u8], bound: cl_version, names: &Reply, revisions: &Reply) -> Option<bool> {
    // SAFETY: any bytes are valid for either type.
    let (names, revisions) = unsafe { (names.items::<u8>(), revisions.items::<cl_name_version>()) };
    names.split(|byte| matches!(byte, b' ' | 0)).find(|listed| *listed == name)?;
    let is_named = |entry: &&cl_name_version| {
        entry
            .name
            .iter()
            .map(|c| c.to_ne_bytes()[0])
            .take_while(|byte| *byte != 0)
            .eq(name.iter().copied())
    };
    let offered = revisions.iter().find(is_named).map_or(0, |entry| entry.version);
    // 0 stands for an extension without revisions, or a platform too old to report them.
    let is_provisional = |revision: cl_version| revision != 0 && CL_VERSION_MAJOR(revision) == 0;
    Some(bound == 0 || offered == bound || !(is_provisional(bound) || is_provisional(offered)))
}

/// The answer to a query, empty if it failed. It lives on C's heap, as `no_std` has no other.
struct Reply {
    data: *mut c_void,
    size: usize,
}

impl Reply {
    /// `query` takes a buffer's size, the buffer, and where to put the size that it needs.
    #[inline]
    fn to(query: &dyn Fn(usize, *mut c_void, &mut usize) -> cl_int) -> Reply {
        let (mut reply, mut size) = (Reply { data: null_mut(), size: 0 }, 0);
        if query(0, null_mut(), &mut size) == CL_SUCCESS && size > 0 {
            // SAFETY: `calloc` has no preconditions.
            reply.data = unsafe { libc::calloc(size, 1) };
            if !reply.data.is_null() && query(size, reply.data, &mut 0) == CL_SUCCESS {
                reply.size = size;
            }
        }
        reply
    }

    /// # Safety
    ///
    /// The bytes must be valid `T`s.
    #[inline]
    unsafe fn items<T>(&self) -> &[T] {
        match self.size {
            0 => &[],
            // SAFETY: `calloc` gave `size` initialised bytes, aligned for any C type.
            size => unsafe { core::slice::from_raw_parts(self.data.cast(), size / size_of::<T>()) },
        }
    }
}

impl Drop for Reply {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `data` is null or came from `calloc`.
        unsafe { libc::free(self.data) }
    }
}
