//! Asks this machine's drivers what will run. Nothing here calls `cuInit`, after which a child
//! of `fork` could not use the GPU.

use core::cell::OnceCell;
use core::ffi::{c_int, c_uint, c_void};
use core::mem::{ManuallyDrop, transmute};
use core::ptr::null_mut;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::vec::Vec;

use libloading::Library;

use super::choose::Machine;
use super::environment::Environment;
use super::names::Form;
use super::search::Search;
use crate::catalog::{DRIVER, Entry, Files};

/// The driver's management library, which knows the GPUs without initialising CUDA.
static NVML: Entry = Entry {
    stem: "nvidia-ml",
    status: None,
    files: Files { sonames: &["libnvidia-ml.so.1"], dlls: &["nvml.dll"], ..DRIVER.files },
    ..DRIVER
};

/// The OpenCL loaders that were opened only to be asked.
static TRIED_OUT: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct ThisMachine<'a> {
    environment: &'a Environment<'a>,
    /// False in a cross build, where the program will run on another machine.
    can_be_asked: bool,
    driver: OnceCell<Option<u32>>,
    capability: OnceCell<Option<[u32; 2]>>,
}

impl<'a> ThisMachine<'a> {
    pub fn new(environment: &'a Environment<'a>, can_be_asked: bool) -> ThisMachine<'a> {
        ThisMachine {
            environment,
            can_be_asked,
            driver: OnceCell::new(),
            capability: OnceCell::new(),
        }
    }

    /// Drivers start threads and are not made to be unloaded, so it stays open.
    fn open(&self, library: &'static Entry) -> Option<ManuallyDrop<Library>> {
        if !self.can_be_asked {
            return None;
        }
        let file: PathBuf = match self.environment.resident(library) {
            Some(resident) => resident.file.clone(),
            None => Search::new(self.environment, self, Form::Shared, &[library])
                .find_quietly(library)?,
        };
        open(&file).map(ManuallyDrop::new)
    }
}

impl Machine for ThisMachine<'_> {
    fn driver(&self) -> Option<u32> {
        *self.driver.get_or_init(|| driver_version(&*self.open(&DRIVER)?))
    }

    fn compute_capability(&self) -> Option<[u32; 2]> {
        *self.capability.get_or_init(|| lowest_capability(&*self.open(&NVML)?))
    }

    fn sees_platforms(&self, loader: &Path) -> bool {
        type GetPlatforms = unsafe extern "system" fn(c_uint, *mut c_void, *mut c_uint) -> c_int;
        if !self.can_be_asked {
            return true;
        }
        if let Ok(mut tried_out) = TRIED_OUT.lock() {
            tried_out.push(loader.to_path_buf());
        }
        let Some(loader) = open(loader) else { return false };
        let Some(address) = address(&loader, "clGetPlatformIDs\0") else { return false };
        let mut count: c_uint = 0;
        // SAFETY: this is the function's signature, and it writes only `count`.
        let status =
            unsafe { transmute::<*mut c_void, GetPlatforms>(address)(0, null_mut(), &mut count) };
        let sees_some: bool = status == 0 && count > 0;
        if sees_some {
            // Its drivers are running now.
            core::mem::forget(loader);
        }
        sees_some
    }
}

/// Whether a search opened the file. Another thread must not take it for the user's choice.
pub fn was_tried_out(file: &Path) -> bool {
    TRIED_OUT.lock().is_ok_and(|files| files.iter().any(|other| other == file))
}

/// The newest CUDA that a driver supports, such as 12040. It answers before `cuInit`.
pub fn driver_version(driver: &Library) -> Option<u32> {
    type GetVersion = unsafe extern "system" fn(*mut c_int) -> c_int;
    let (address, mut version): (*mut c_void, c_int) =
        (address(driver, "cuDriverGetVersion\0")?, 0);
    // SAFETY: this is the function's signature, and it writes only `version`.
    let status = unsafe { transmute::<*mut c_void, GetVersion>(address)(&mut version) };
    (status == 0 && version > 0).then_some(version as u32)
}

fn lowest_capability(nvml: &Library) -> Option<[u32; 2]> {
    type Switch = unsafe extern "C" fn() -> c_int;
    type GetDevice = unsafe extern "C" fn(c_uint, *mut *mut c_void) -> c_int;
    type GetCapability = unsafe extern "C" fn(*mut c_void, *mut c_uint, *mut c_uint) -> c_int;
    type GetCount = unsafe extern "C" fn(*mut c_uint) -> c_int;
    let find = |name: &str| address(nvml, name);
    let mut lowest: Option<[u32; 2]> = None;
    // SAFETY: these are the signatures in `nvml.h`. Each call writes only what it is given, and
    // comes between the start and the end of a session, which NVML counts.
    unsafe {
        let start = transmute::<*mut c_void, Switch>(find("nvmlInit_v2\0")?);
        let end = transmute::<*mut c_void, Switch>(find("nvmlShutdown\0")?);
        let get_count = transmute::<*mut c_void, GetCount>(find("nvmlDeviceGetCount_v2\0")?);
        let get_device =
            transmute::<*mut c_void, GetDevice>(find("nvmlDeviceGetHandleByIndex_v2\0")?);
        let get_capability =
            transmute::<*mut c_void, GetCapability>(find("nvmlDeviceGetCudaComputeCapability\0")?);
        if start() != 0 {
            return None;
        }
        let mut count: c_uint = 0;
        get_count(&mut count);
        for index in 0..count {
            let (mut device, mut major, mut minor) = (null_mut(), 0, 0);
            if get_device(index, &mut device) == 0
                && get_capability(device, &mut major, &mut minor) == 0
            {
                lowest = Some(lowest.unwrap_or([major, minor]).min([major, minor]));
            }
        }
        end();
    }
    lowest
}

fn open(file: &Path) -> Option<Library> {
    // SAFETY: this runs the library's initialisers, as any use of the GPU would.
    unsafe { Library::new(file) }.ok()
}

/// The address of `symbol` in a library or in its dependencies. The name may end in a NUL.
pub fn address(library: &Library, symbol: &str) -> Option<*mut c_void> {
    // SAFETY: the symbol is taken as a bare address, which claims nothing about its type.
    let address: *mut c_void = *unsafe { library.get::<*mut c_void>(symbol.as_bytes()) }.ok()?;
    (!address.is_null()).then_some(address)
}
