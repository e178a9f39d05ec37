//! Implements CUDA 13's functions on an older runtime. Each adapter has the contract of the
//! function of the same name. It runs if the library has no symbol with CUDA 13's signature, or if
//! that symbol would return a different result.

pub mod last_error;
pub mod newer_fields;

use core::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};
use core::ptr::null_mut;

pub use crate::adapting::*;
use crate::generated::cudart::legacy::*;
use crate::generated::cudart::*;

const ABSENT: cudaError = cudaError::cudaErrorSharedObjectSymbolNotFound;
const NOT_SUPPORTED: cudaError = cudaError::cudaErrorNotSupported;

impl Status for cudaError {
    const SUCCESS: Self = Self::cudaSuccess;
    const INVALID_VALUE: Self = Self::cudaErrorInvalidValue;
    const NOT_SUPPORTED: Self = NOT_SUPPORTED;
}

#[inline]
pub unsafe fn cudaGetDeviceProperties(properties: *mut cudaDeviceProp, device: c_int) -> cudaError {
    if properties.is_null() {
        return cudaError::cudaErrorInvalidValue;
    }
    let (mut of_12, mut of_11) = Default::default();
    // SAFETY: each call gets the struct of its own release.
    let (status, mut bound, is_of_11) = unsafe {
        match cudaGetDeviceProperties_v2_of_12(&mut of_12, device) {
            ABSENT => (cudaGetDeviceProperties_of_11(&mut of_11, device), of_11.as_current(), true),
            status => (status, of_12.as_current(), false),
        }
    };
    if status == cudaError::cudaSuccess {
        newer_fields::fill_device_properties(&mut bound, device, is_of_11);
        // SAFETY: the caller's promise.
        unsafe { properties.write(bound) };
    }
    status
}

#[inline]
pub unsafe fn cudaChooseDevice(device: *mut c_int, wanted: *const cudaDeviceProp) -> cudaError {
    // SAFETY: the caller's promise, and each call gets the struct of its own release.
    unsafe {
        let Some(wanted) = wanted.as_ref() else { return cudaError::cudaErrorInvalidValue };
        match cudaChooseDevice_of_12(device, &cudaDeviceProp_of_12::from_current(wanted)) {
            ABSENT => cudaChooseDevice_of_11(device, &cudaDeviceProp_of_11::from_current(wanted)),
            status => status,
        }
    }
}

#[inline]
pub unsafe fn cudaMemPrefetchAsync(
    pointer: *const c_void,
    count: usize,
    location: cudaMemLocation,
    flags: c_uint,
    stream: cudaStream_t,
) -> cudaError {
    match device_at(location) {
        // SAFETY: the caller's promise.
        Ok(device) if flags == 0 => unsafe {
            cudaMemPrefetchAsync_of_12(pointer, count, device, stream)
        },
        Ok(_) => NOT_SUPPORTED,
        Err(status) => status,
    }
}

#[inline]
pub unsafe fn cudaMemAdvise(
    pointer: *const c_void,
    count: usize,
    advice: cudaMemoryAdvise,
    location: cudaMemLocation,
) -> cudaError {
    let device: Result<c_int, cudaError> = match advice {
        // These ignore the location.
        cudaMemoryAdvise::cudaMemAdviseSetReadMostly
        | cudaMemoryAdvise::cudaMemAdviseUnsetReadMostly
        | cudaMemoryAdvise::cudaMemAdviseUnsetPreferredLocation => Ok(cudaCpuDeviceId),
        _ => device_at(location),
    };
    match device {
        // SAFETY: the caller's promise.
        Ok(device) => unsafe { cudaMemAdvise_of_12(pointer, count, advice, device) },
        Err(status) => status,
    }
}

/// Converts `location` to what the older functions take: a device ordinal, or `cudaCpuDeviceId`.
#[inline]
fn device_at(location: cudaMemLocation) -> Result<c_int, cudaError> {
    match location.type_ {
        cudaMemLocationType::cudaMemLocationTypeDevice if location.id < 0 => {
            Err(cudaError::cudaErrorInvalidDevice)
        }
        cudaMemLocationType::cudaMemLocationTypeDevice => Ok(location.id),
        cudaMemLocationType::cudaMemLocationTypeHost => Ok(cudaCpuDeviceId),
        cudaMemLocationType::cudaMemLocationTypeInvalid => Err(cudaError::cudaErrorInvalidValue),
        _ => Err(NOT_SUPPORTED),
    }
}

#[inline]
pub unsafe fn cudaGraphInstantiate(
    executable: *mut cudaGraphExec_t,
    graph: cudaGraph_t,
    flags: c_ulonglong,
) -> cudaError {
    // SAFETY: the caller's promise.
    unsafe { cudaGraphInstantiateWithFlags(executable, graph, flags) }
}

#[inline]
pub unsafe fn cudaGraphExecUpdate(
    executable: cudaGraphExec_t,
    graph: cudaGraph_t,
    info: *mut cudaGraphExecUpdateResultInfo,
) -> cudaError {
    if info.is_null() {
        return cudaError::cudaErrorInvalidValue;
    }
    // SAFETY: the caller's promise, which covers the fields of `info`.
    unsafe {
        (*info).errorFromNode = null_mut();
        cudaGraphExecUpdate_of_11(
            executable,
            graph,
            &raw mut (*info).errorNode,
            &raw mut (*info).result,
        )
    }
}

/// For an unknown name, CUDA 11 fails, whereas later releases succeed and return a null pointer.
#[inline]
pub unsafe fn cudaGetDriverEntryPoint(
    name: *const c_char,
    function: *mut *mut c_void,
    flags: c_ulonglong,
    result: *mut cudaDriverEntryPointQueryResult,
) -> cudaError {
    use cudaDriverEntryPointQueryResult as Result;
    let results = [Result::cudaDriverEntryPointSuccess, Result::cudaDriverEntryPointSymbolNotFound];
    let not_found = cudaError::cudaErrorSymbolNotFound;
    // SAFETY: the caller's promise.
    unsafe {
        let call = || cudaGetDriverEntryPoint_of_11(name, function, flags);
        let status = last_error::tolerating(|status| status == not_found, call);
        convert_lookup_status(status, not_found, function, result, results)
    }
}

/// Calls `by_version` with the driver's version if the runtime is 12.5 or later and newer than the
/// driver, and otherwise makes `call`. A runtime requests driver entry points at its own version,
/// which an older driver rejects.
#[inline]
pub unsafe fn capped_at_driver_version(
    call: impl FnOnce() -> cudaError,
    by_version: impl FnOnce(c_uint) -> cudaError,
) -> cudaError {
    match newer_fields::versions() {
        Some((runtime @ 12050.., driver @ 1..)) if driver < runtime => by_version(driver as c_uint),
        _ => call(),
    }
}

/// Implements CUDA 12's form of a function with CUDA 13's, passing null for the extra output.
#[inline]
pub fn without_output<T>(call: impl FnOnce(*mut T) -> cudaError) -> cudaError {
    call(null_mut())
}
