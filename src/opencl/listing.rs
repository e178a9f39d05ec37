//! Queries the extensions that a platform and its devices list.

use core::ffi::c_void;
use core::ptr::null_mut;

use super::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_TYPE_ALL,
    CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION, CL_SUCCESS, cl_device_id, cl_int,
    cl_name_version, cl_platform_id, cl_uint, cl_version, clGetDeviceIDs, clGetDeviceInfo,
    clGetPlatformInfo,
};

/// Returns the revision at which extension `name` is listed, preferring one that `fits` accepts.
/// The revision is 0 if the platform is too old to report revisions.
///
/// Devices take precedence over their platform, whose list may be out of date, as in PoCL 7.1.
///
/// # Safety
///
/// `platform` must be a valid platform.
#[inline]
pub(super) unsafe fn offered_revision(
    platform: cl_platform_id,
    name: &str,
    fits: &dyn Fn(cl_version) -> bool,
) -> Option<cl_version> {
    let devices = Reply::to(&|size, out, needed| {
        let (room, mut count) = ((size / size_of::<cl_device_id>()) as cl_uint, 0);
        // SAFETY: the platform is valid, and `Reply` passes a buffer of the size that it states.
        let status: cl_int =
            unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, out.cast(), &mut count) };
        *needed = count as usize * size_of::<cl_device_id>();
        status
    });
    let fill_device_properties = |&device: &cl_device_id| {
        let [names, revisions] =
            [CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION].map(|info| {
                // SAFETY: as above, and the platform returned this device.
                Reply::to(&|size, out, needed| unsafe {
                    clGetDeviceInfo(device, info, size, out, needed)
                })
            });
        revision_in(name, &names, &revisions)
    };
    let of_platform = || {
        let [names, revisions] =
            [CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION].map(|info| {
                // SAFETY: as above.
                Reply::to(&|size, out, needed| unsafe {
                    clGetPlatformInfo(platform, info, size, out, needed)
                })
            });
        revision_in(name, &names, &revisions)
    };
    // SAFETY: the reply is an array of devices.
    let devices: &[cl_device_id] = unsafe { devices.items() };
    let best: Option<cl_version> =
        devices.iter().filter_map(fill_device_properties).max_by_key(|it| fits(*it));
    best.or_else(of_platform)
}

/// Returns the revision of extension `name`: `None` if `names` lacks it, 0 if only `revisions`
/// does.
#[inline]
fn revision_in(name: &str, names: &Reply, revisions: &Reply) -> Option<cl_version> {
    // SAFETY: any bytes are valid for either type.
    let (names, revisions) = unsafe { (names.items::<u8>(), revisions.items::<cl_name_version>()) };
    names.split(|byte| matches!(byte, b' ' | 0)).find(|listed| *listed == name.as_bytes())?;
    let is_named = |entry: &&cl_name_version| {
        let bytes = entry.name.iter().map(|c| c.to_ne_bytes()[0]);
        bytes.take_while(|byte| *byte != 0).eq(name.bytes())
    };
    Some(revisions.iter().find(is_named).map_or(0, |entry| entry.version))
}

/// The result of a query, empty if the query failed. Uses C's heap, as `no_std` has no allocator.
struct Reply {
    data: *mut c_void,
    size: usize,
}

impl Reply {
    /// Runs `query` once for the size and once for the data. `query` takes the buffer's size, the
    /// buffer, and an output for the required size.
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
            // SAFETY: `calloc` returned `size` initialised bytes, aligned for any C type.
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
