//! Asks this machine's driver which CUDA releases can run. Nothing here calls `cuInit`, after which a child
//! of `fork` could not use the GPU.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;
use std::ptr::null_mut;

use libloading::Library;

use super::open::address;
use crate::catalog::{DRIVER, Entry, Files, Version};
use crate::files::release;

/// The driver's management library, which knows the GPUs without initialising CUDA.
pub static NVML: Entry = Entry {
    stem: "nvidia-ml",
    status: None,
    files: Files { sonames: &["libnvidia-ml.so.1"], dlls: &["nvml.dll"], ..DRIVER.files },
    ..DRIVER
};

/// The compute capabilities of a machine's GPUs.
#[derive(Clone, Copy)]
pub struct Gpus {
    pub oldest: [u32; 2],
    pub newest: [u32; 2],
}

/// Returns the newest CUDA version that a driver supports. The query works before `cuInit`.
pub fn driver_version(driver: &Library) -> Option<Version> {
    type GetVersion = unsafe extern "system" fn(*mut c_int) -> c_int;
    let (address, mut version) = (address(driver, "cuDriverGetVersion")?, 0);
    // SAFETY: this is the function's signature, and it writes only `version`.
    let status = unsafe { transmute::<*mut c_void, GetVersion>(address)(&mut version) };
    (status == 0 && version > 0).then_some(release::decode(version as u32))
}

/// Asks NVML for the GPUs' compute capabilities, which takes about 20 ms.
pub fn gpus(nvml: &Library) -> Option<Gpus> {
    type Switch = unsafe extern "C" fn() -> c_int;
    type GetDevice = unsafe extern "C" fn(c_uint, *mut *mut c_void) -> c_int;
    type GetCapability = unsafe extern "C" fn(*mut c_void, *mut c_uint, *mut c_uint) -> c_int;
    type GetCount = unsafe extern "C" fn(*mut c_uint) -> c_int;
    let find = |name: &str| address(nvml, name);
    let mut all = Vec::new();
    // SAFETY: these are the signatures in `nvml.h`. Each call writes only what it is given, and
    // comes between the start and the end of a session, which NVML counts.
    unsafe {
        let start = transmute::<*mut c_void, Switch>(find("nvmlInit_v2")?);
        let end = transmute::<*mut c_void, Switch>(find("nvmlShutdown")?);
        let get_count = transmute::<*mut c_void, GetCount>(find("nvmlDeviceGetCount_v2")?);
        let get_device =
            transmute::<*mut c_void, GetDevice>(find("nvmlDeviceGetHandleByIndex_v2")?);
        let get_capability =
            transmute::<*mut c_void, GetCapability>(find("nvmlDeviceGetCudaComputeCapability")?);
        if start() != 0 {
            return None;
        }
        let mut count = 0;
        get_count(&mut count);
        for index in 0..count {
            let (mut device, mut major, mut minor) = (null_mut(), 0, 0);
            if get_device(index, &mut device) == 0
                && get_capability(device, &mut major, &mut minor) == 0
            {
                all.push([major, minor]);
            }
        }
        end();
    }
    Some(Gpus { oldest: *all.iter().min()?, newest: *all.iter().max()? })
}
