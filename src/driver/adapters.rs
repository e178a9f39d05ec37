//! Implements CUDA 13's functions on an older driver. Each adapter has the contract of the function
//! of the same name, and runs only if the driver has no symbol with CUDA 13's signature.

pub mod resources;
#[cfg(opened_at_run_time = "cuda")]
pub mod status_texts;

use core::ffi::{c_char, c_int, c_uint, c_void};
use core::ptr::null_mut;

pub use crate::adapting::*;
use crate::generated::driver::legacy::*;
use crate::generated::driver::*;

const NOT_SUPPORTED: CUresult = CUresult::CUDA_ERROR_NOT_SUPPORTED;

impl Status for CUresult {
    const SUCCESS: Self = Self::CUDA_SUCCESS;
    const INVALID_VALUE: Self = Self::CUDA_ERROR_INVALID_VALUE;
    const NOT_SUPPORTED: Self = NOT_SUPPORTED;
}

/// The device ordinal that means the host in the older functions.
const HOST: CUdevice = CU_DEVICE_CPU;

#[inline]
pub unsafe fn cuCtxCreate(
    context: *mut CUcontext,
    parameters: *mut CUctxCreateParams,
    flags: c_uint,
    device: CUdevice,
) -> CUresult {
    // SAFETY: the caller passes null or valid parameters, and promises the rest.
    unsafe {
        match parameters.as_ref() {
            Some(given) if !given.cigParams.is_null() => NOT_SUPPORTED,
            Some(given) if !given.execAffinityParams.is_null() => cuCtxCreate_v3(
                context,
                given.execAffinityParams,
                given.numExecAffinityParams,
                flags,
                device,
            ),
            _ => cuCtxCreate_v2(context, flags, device),
        }
    }
}

#[inline]
pub unsafe fn cuMemPrefetchAsync(
    pointer: CUdeviceptr,
    count: usize,
    location: CUmemLocation,
    flags: c_uint,
    stream: CUstream,
) -> CUresult {
    match device_at(location) {
        // SAFETY: the caller's promise.
        Ok(device) if flags == 0 => unsafe {
            cuMemPrefetchAsync_of_12(pointer, count, device, stream)
        },
        Ok(_) => NOT_SUPPORTED,
        Err(status) => status,
    }
}

#[inline]
pub unsafe fn cuMemAdvise(
    pointer: CUdeviceptr,
    count: usize,
    advice: CUmem_advise,
    location: CUmemLocation,
) -> CUresult {
    let device: Result<CUdevice, CUresult> = match advice {
        // These ignore the location.
        CUmem_advise::CU_MEM_ADVISE_SET_READ_MOSTLY
        | CUmem_advise::CU_MEM_ADVISE_UNSET_READ_MOSTLY
        | CUmem_advise::CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION => Ok(HOST),
        _ => device_at(location),
    };
    match device {
        // SAFETY: the caller's promise.
        Ok(device) => unsafe { cuMemAdvise_of_12(pointer, count, advice, device) },
        Err(status) => status,
    }
}

#[inline]
fn device_at(location: CUmemLocation) -> Result<CUdevice, CUresult> {
    match location.type_ {
        CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE if location.id < 0 => {
            Err(CUresult::CUDA_ERROR_INVALID_DEVICE)
        }
        CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE => Ok(location.id),
        CUmemLocationType::CU_MEM_LOCATION_TYPE_HOST => Ok(HOST),
        CUmemLocationType::CU_MEM_LOCATION_TYPE_INVALID => Err(CUresult::CUDA_ERROR_INVALID_VALUE),
        _ => Err(NOT_SUPPORTED),
    }
}

#[inline]
pub unsafe fn cuGraphExecUpdate(
    executable: CUgraphExec,
    graph: CUgraph,
    info: *mut CUgraphExecUpdateResultInfo,
) -> CUresult {
    // SAFETY: the caller passes null or a valid struct, and promises the rest.
    unsafe {
        let Some(info) = info.as_mut() else { return CUresult::INVALID_VALUE };
        info.errorFromNode = null_mut();
        cuGraphExecUpdate_of_11(executable, graph, &mut info.errorNode, &mut info.result)
    }
}

/// For an unknown name, CUDA 11 fails, whereas later releases succeed and return a null pointer.
#[inline]
pub unsafe fn cuGetProcAddress(
    name: *const c_char,
    function: *mut *mut c_void,
    version: c_int,
    flags: cuuint64_t,
    result: *mut CUdriverProcAddressQueryResult,
) -> CUresult {
    use CUdriverProcAddressQueryResult as Result;
    let results =
        [Result::CU_GET_PROC_ADDRESS_SUCCESS, Result::CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND];
    // SAFETY: the caller's promise.
    unsafe {
        let status = cuGetProcAddress_of_11(name, function, version, flags);
        convert_lookup_status(status, CUresult::CUDA_ERROR_NOT_FOUND, function, result, results)
    }
}

#[inline]
pub unsafe fn cuStreamGetCtx_v2(
    stream: CUstream,
    context: *mut CUcontext,
    green: *mut CUgreenCtx,
) -> CUresult {
    // SAFETY: the caller's promise, which allows `green` to be null.
    unsafe {
        // There are no green contexts before CUDA 12.4, and 12.4 cannot report the primary context
        // behind a green context.
        let mut found = null_mut();
        match cuStreamGetGreenCtx(stream, &mut found) {
            CUresult::CUDA_SUCCESS | CUresult::CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => {}
            failure => return failure,
        }
        if !green.is_null() {
            green.write(found);
        }
        call_if_supported(found.is_null(), || cuStreamGetCtx(stream, context))
    }
}

/// Makes `call` with `context` current. If `context` is null, the current context is left as it is.
#[inline]
pub unsafe fn in_context(context: CUcontext, call: impl FnOnce() -> CUresult) -> CUresult {
    if context.is_null() {
        return call();
    }
    // SAFETY: the caller's promise. The pop removes the context that the push added.
    unsafe {
        match cuCtxPushCurrent(context) {
            CUresult::CUDA_SUCCESS => match (call(), cuCtxPopCurrent(&mut null_mut())) {
                (CUresult::CUDA_SUCCESS, popped) => popped,
                (failure, _) => failure,
            },
            status => status,
        }
    }
}
