//! A mock OpenCL driver that lists the extensions in `LISTS`, and has every extension function.
//!
//! `LISTS` holds the platform's list and then each device's, with `|` between them. An entry is
//! `name=1.2.3`, or just `name` for a driver that reports no revisions.

use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

use gpu_compute_sys::opencl::*;

/// A platform or a device. An ICD loader expects each object to start with its dispatch table.
#[repr(C)]
struct Object {
    dispatch: &'static cl_icd_dispatch,
    list: String,
}

static DISPATCH: LazyLock<cl_icd_dispatch> = LazyLock::new(|| {
    let mut table = cl_icd_dispatch::default();
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceIDs = Some(devices);
    table.clGetDeviceInfo = Some(device_info);
    table.clGetExtensionFunctionAddressForPlatform = Some(any_function);
    table.clGetKernelSuggestedLocalWorkSize = Some(suggest_half);
    table
});

/// The platform, and then its devices.
static OBJECTS: LazyLock<Vec<Object>> = LazyLock::new(|| {
    let lists = format!("cl_khr_icd {}", std::env::var("LISTS").unwrap());
    lists.split('|').map(|list| Object { dispatch: &DISPATCH, list: list.into() }).collect()
});

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    const _: clIcdGetPlatformIDsKHR_fn = Some(platforms);
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platforms as *mut c_void,
        b"clGetPlatformInfo" => platform_info as *mut c_void,
        _ => std::ptr::null_mut(),
    }
}

extern "system" fn any_function(_: cl_platform_id, _: *const c_char) -> *mut c_void {
    std::process::abort as *mut c_void
}

unsafe extern "system" fn suggest_half(
    _: cl_command_queue,
    _: cl_kernel,
    _dimensions: cl_uint,
    _offset: *const usize,
    global: *const usize,
    local: *mut usize,
) -> cl_int {
    unsafe { *local = *global / 2 };
    CL_SUCCESS
}

unsafe extern "system" fn platforms(
    room: cl_uint,
    out: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    unsafe { hand_out(&OBJECTS[..1], room, out.cast(), count) }
}

unsafe extern "system" fn devices(
    _: cl_platform_id,
    _: cl_device_type,
    room: cl_uint,
    out: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    unsafe { hand_out(&OBJECTS[1..], room, out.cast(), count) }
}

unsafe fn hand_out(
    objects: &[Object],
    room: cl_uint,
    out: *mut *const Object,
    count: *mut cl_uint,
) -> cl_int {
    for (index, object) in objects.iter().take(room as usize).enumerate() {
        unsafe { out.add(index).write(object) };
    }
    if let Some(count) = unsafe { count.as_mut() } {
        *count = objects.len() as cl_uint;
    }
    if objects.is_empty() { CL_DEVICE_NOT_FOUND } else { CL_SUCCESS }
}

unsafe extern "system" fn platform_info(
    _: cl_platform_id,
    name: cl_platform_info,
    room: usize,
    out: *mut c_void,
    needed: *mut usize,
) -> cl_int {
    let answer = match name {
        CL_PLATFORM_EXTENSIONS => OBJECTS[0].names(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => OBJECTS[0].revisions(),
        CL_PLATFORM_VERSION => b"OpenCL 3.0 \0".to_vec(),
        CL_PLATFORM_ICD_SUFFIX_KHR => b"RUST\0".to_vec(),
        _ => Vec::new(),
    };
    unsafe { reply(&answer, room, out, needed) }
}

unsafe extern "system" fn device_info(
    device: cl_device_id,
    name: cl_device_info,
    room: usize,
    out: *mut c_void,
    needed: *mut usize,
) -> cl_int {
    let device: &Object = unsafe { &*device.cast() };
    let answer = match name {
        CL_DEVICE_EXTENSIONS => device.names(),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => device.revisions(),
        _ => Vec::new(),
    };
    unsafe { reply(&answer, room, out, needed) }
}

/// Writes the result of a `clGet*Info` query. An empty `answer` stands for an unknown query.
unsafe fn reply(answer: &[u8], room: usize, out: *mut c_void, needed: *mut usize) -> cl_int {
    if answer.is_empty() || (!out.is_null() && room < answer.len()) {
        return CL_INVALID_VALUE;
    }
    if !out.is_null() {
        unsafe { out.cast::<u8>().copy_from(answer.as_ptr(), answer.len()) };
    }
    if let Some(needed) = unsafe { needed.as_mut() } {
        *needed = answer.len();
    }
    CL_SUCCESS
}

impl Object {
    fn names(&self) -> Vec<u8> {
        let names: Vec<&str> = self.list.split(' ').filter_map(|it| it.split('=').next()).collect();
        (names.join(" ") + "\0").into_bytes()
    }

    /// Returns the bytes of an array of `cl_name_version`.
    fn revisions(&self) -> Vec<u8> {
        let entry = |(name, revision): (&str, &str)| {
            let parts: Vec<u32> = revision.split('.').map(|it| it.parse().unwrap()).collect();
            let mut bytes = CL_MAKE_VERSION(parts[0], parts[1], parts[2]).to_ne_bytes().to_vec();
            bytes.extend(name.bytes());
            bytes.resize(size_of::<cl_name_version>(), 0);
            bytes
        };
        self.list.split(' ').filter_map(|it| it.split_once('=')).flat_map(entry).collect()
    }
}
