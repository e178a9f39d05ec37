//! Fills in struct fields that are newer than the runtime or the driver in use. An older runtime
//! leaves such a field unwritten, and an older runtime or driver can leave garbage in it. Each
//! field is queried from the driver if the driver supports it, and is otherwise set to "none".

use core::ffi::{CStr, c_int, c_uint, c_void};
use core::mem::transmute;
use core::ptr::null_mut;

use super::last_error::preserving_last_error;
use crate::adapting::with_zeroed_output;
use crate::generated::cudart::{cudaDeviceAttr::*, *};

const SUCCESS: cudaError = cudaError::cudaSuccess;

/// Returns the `value` that `query` leaves, or `None` if it fails. Preserves the last error.
#[inline]
fn answer(mut value: c_int, query: impl FnOnce(&mut c_int) -> cudaError) -> Option<c_int> {
    (preserving_last_error(|| query(&mut value)) == SUCCESS).then_some(value)
}

/// Returns the versions of the runtime and the driver, in that order.
#[inline]
pub(super) fn versions() -> Option<(c_int, c_int)> {
    // SAFETY: each call gets a pointer that is valid for one write.
    unsafe {
        answer(0, |it| cudaRuntimeGetVersion(it)).zip(answer(0, |it| cudaDriverGetVersion(it)))
    }
}

/// Fills in the newer device properties. `is_of_11` says whether CUDA 11 wrote the other fields.
#[inline]
pub(super) fn fill_device_properties(it: &mut cudaDeviceProp, device: c_int, is_of_11: bool) {
    let (_, driver) = versions().unwrap_or_default();
    // The runtime forwards any attribute to the driver. Querying one that the driver lacks would
    // overwrite a pending error, so check the driver's version first.
    let ask = |attribute: cudaDeviceAttr, since: c_int, none: c_int| {
        // SAFETY: `value` is valid for the one write.
        let query = |value: &mut c_int| unsafe { cudaDeviceGetAttribute(value, attribute, device) };
        (driver >= since).then(|| answer(none, query)).flatten().unwrap_or(none)
    };
    if is_of_11 {
        let ask = |attribute: cudaDeviceAttr, since: c_int| ask(attribute, since, 0);
        it.hostRegisterSupported = ask(cudaDevAttrHostRegisterSupported, 11000);
        it.sparseCudaArraySupported = ask(cudaDevAttrSparseCudaArraySupported, 11010);
        it.hostRegisterReadOnlySupported = ask(cudaDevAttrHostRegisterReadOnlySupported, 11010);
        it.timelineSemaphoreInteropSupported =
            ask(cudaDevAttrMaxTimelineSemaphoreInteropSupported, 11020);
        it.memoryPoolsSupported = ask(cudaDevAttrMemoryPoolsSupported, 11020);
        it.gpuDirectRDMASupported = ask(cudaDevAttrGPUDirectRDMASupported, 11030);
        it.gpuDirectRDMAFlushWritesOptions =
            ask(cudaDevAttrGPUDirectRDMAFlushWritesOptions, 11030) as c_uint;
        it.gpuDirectRDMAWritesOrdering = ask(cudaDevAttrGPUDirectRDMAWritesOrdering, 11030);
        it.memoryPoolSupportedHandleTypes =
            ask(cudaDevAttrMemoryPoolSupportedHandleTypes, 11030) as c_uint;
        it.deferredMappingCudaArraySupported =
            ask(cudaDevAttrDeferredMappingCudaArraySupported, 11060);
        it.clusterLaunch = ask(cudaDevAttrClusterLaunch, 11080);
        it.ipcEventSupported = ask(cudaDevAttrIpcEventSupport, 12000);
        it.unifiedFunctionPointers = ask(cudaDevAttrReserved129, 12000);
    }
    it.deviceNumaConfig = ask(cudaDevAttrNumaConfig, 12020, 0);
    it.deviceNumaId = ask(cudaDevAttrNumaId, 12020, -1);
    it.hostNumaId = ask(cudaDevAttrHostNumaId, 12020, -1);
    it.mpsEnabled = ask(cudaDevAttrMpsEnabled, 12030, 0);
    it.gpuPciDeviceID = ask(cudaDevAttrGpuPciDeviceId, 12080, 0) as c_uint;
    it.gpuPciSubsystemID = ask(cudaDevAttrGpuPciSubsystemId, 12080, 0) as c_uint;
    it.hostNumaMultinodeIpcSupported = ask(cudaDevAttrHostNumaMultinodeIpcSupported, 12080, 0);
}

#[inline]
pub unsafe fn fill_function_attributes(
    attributes: *mut cudaFuncAttributes,
    function: *const c_void,
    call: impl FnOnce() -> cudaError,
) -> cudaError {
    // SAFETY: the caller's promise.
    let status = unsafe { with_zeroed_output(attributes, call) };
    let Some((runtime, driver)) = (status == SUCCESS).then(versions).flatten() else {
        return status;
    };
    // SAFETY: the runtime accepted `attributes`, and each field that it lacks was zeroed.
    let it = unsafe { &mut *attributes };
    // Each row: the field, its `CUfunction_attribute`, and the first driver and runtime to have it.
    let mut mode = it.sharedMemoryMode.0 as c_int;
    for (field, number, [first_driver, first_runtime]) in [
        (&mut it.clusterDimMustBeSet, 10, [11080, 12000]),
        (&mut it.requiredClusterWidth, 11, [11080, 12000]),
        (&mut it.requiredClusterHeight, 12, [11080, 12000]),
        (&mut it.requiredClusterDepth, 13, [11080, 12000]),
        (&mut it.nonPortableClusterSizeAllowed, 14, [11080, 12000]),
        (&mut it.clusterSchedulingPolicyPreference, 15, [11080, 12000]),
        (&mut it.deviceNodeUpdateStatus, 16, [13030, 13030]),
        (&mut mode, 17, [13040, 13040]),
    ] {
        if driver < first_driver {
            *field = 0;
        } else if runtime < first_runtime {
            // SAFETY: the runtime has accepted `function`.
            *field = unsafe { function_attribute(function, number) }.unwrap_or(0);
        }
    }
    (it.sharedMemoryMode, it.reserved) = (cudaSharedMemoryMode(mode as c_uint), Default::default());
    status
}

#[inline]
pub unsafe fn fill_pointer_attributes(
    attributes: *mut cudaPointerAttributes,
    pointer: *const c_void,
    call: impl FnOnce() -> cudaError,
) -> cudaError {
    type GetAttributes =
        unsafe extern "C" fn(c_uint, &c_uint, &*mut c_int, *const c_void) -> c_uint;
    const LOCALITY_DOMAIN_ORDINAL: c_uint = 22;
    const SINCE: c_int = 13040;
    const NONE: c_int = -1;
    // SAFETY: the caller passes null, or room for the struct.
    let status = unsafe {
        with_zeroed_output(attributes, || {
            attributes.as_mut().into_iter().for_each(|it| *it.localityDomainOrdinal_mut() = NONE);
            call()
        })
    };
    let Some((runtime, driver)) = (status == SUCCESS).then(versions).flatten() else {
        return status;
    };
    if runtime.min(driver) < SINCE {
        // SAFETY: the runtime accepted `attributes`, and each field that it lacks was zeroed.
        let it = unsafe { &mut *attributes };
        let ask_driver = || {
            let (get, mut ordinal) = (driver_function(c"cuPointerGetAttributes")?, NONE);
            // SAFETY: the function has this signature, and writes one `int` for this attribute.
            let result = unsafe {
                let get = transmute::<*mut c_void, GetAttributes>(get);
                get(1, &LOCALITY_DOMAIN_ORDINAL, &&raw mut ordinal, pointer)
            };
            (result == 0).then_some(ordinal)
        };
        let is_known = driver >= SINCE && it.type_ == cudaMemoryType::cudaMemoryTypeDevice;
        (it.unused, it.reserved) = Default::default();
        *it.localityDomainOrdinal_mut() = is_known.then(ask_driver).flatten().unwrap_or(NONE);
    }
    status
}

/// Makes `call`, then reads `borderColor` directly from the driver. A driver may leave that field
/// unwritten, and every runtime then copies garbage from its own stack. If the driver cannot be
/// queried, the runtime's value is kept.
#[inline]
pub unsafe fn fill_border_color(
    sampling: *mut cudaTextureDesc,
    texture: cudaTextureObject_t,
    call: impl FnOnce() -> cudaError,
) -> cudaError {
    /// `CUDA_TEXTURE_DESC`.
    #[derive(Default)]
    #[repr(C)]
    struct OfDriver([c_int; 10], [f32; 4], [c_int; 12]);
    type Get = unsafe extern "C" fn(&mut OfDriver, cudaTextureObject_t) -> c_uint;
    let (status, mut found) = (call(), OfDriver::default());
    let get = (status == SUCCESS).then(|| driver_function(c"cuTexObjectGetTextureDesc")).flatten();
    // SAFETY: the driver's function has this signature, and the runtime has just written `sampling`.
    unsafe {
        if get.is_some_and(|get| transmute::<*mut c_void, Get>(get)(&mut found, texture) == 0) {
            (*sampling).borderColor = found.1;
        }
    }
    status
}

/// # Safety
///
/// `function` must be a kernel's address in the program, or a `cudaKernel_t`.
#[inline]
unsafe fn function_attribute(function: *const c_void, number: c_uint) -> Option<c_int> {
    type OfKernel = unsafe extern "C" fn(&mut cudaFunction_t, *const c_void) -> c_uint;
    type GetAttribute = unsafe extern "C" fn(&mut c_int, c_uint, cudaFunction_t) -> c_uint;
    let (mut handle, mut value) = (null_mut(), 0);
    // SAFETY: the caller's promise, and the driver's functions have these signatures.
    unsafe {
        if preserving_last_error(|| cudaGetFuncBySymbol(&mut handle, function)) != SUCCESS {
            let get = transmute::<*mut c_void, OfKernel>(driver_function(c"cuKernelGetFunction")?);
            (get(&mut handle, function) == 0).then_some(())?;
        }
        let get = transmute::<*mut c_void, GetAttribute>(driver_function(c"cuFuncGetAttribute")?);
        (get(&mut value, number, handle) == 0).then_some(value)
    }
}

/// Looks up a driver function through the runtime, so that the `driver` feature is not needed.
#[inline]
fn driver_function(name: &CStr) -> Option<*mut c_void> {
    let mut address = null_mut();
    // SAFETY: `address` is valid for the one write.
    let status = preserving_last_error(|| unsafe {
        cudaGetDriverEntryPoint(name.as_ptr(), &mut address, 0, null_mut())
    });
    (status == SUCCESS && !address.is_null()).then_some(address)
}
