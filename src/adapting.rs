//! Helpers shared by the adapters of the CUDA runtime and the driver. An adapter implements a CUDA
//! 13 function on an older release. Each helper has the safety contract of the function whose
//! pointers it receives, and its `call` argument calls the older form of that function.

use core::ffi::c_void;

pub trait Status: Copy + PartialEq {
    const SUCCESS: Self;
    const INVALID_VALUE: Self;
    const NOT_SUPPORTED: Self;
}

#[inline]
pub fn call_if_supported<S: Status>(is_possible: bool, call: impl FnOnce() -> S) -> S {
    if is_possible { call() } else { S::NOT_SUPPORTED }
}

/// Passes a dummy output to an older batch function that reports the index of the failed item.
#[inline]
pub fn ignoring_index<S>(call: impl FnOnce(*mut usize) -> S) -> S {
    call(&mut 0)
}

/// Zeroes `output` before `call`, so that fields that an older release does not write mean "none".
#[inline]
pub unsafe fn with_zeroed_output<T, S>(output: *mut T, call: impl FnOnce() -> S) -> S {
    if !output.is_null() {
        // SAFETY: `output` is valid for writing one `T`, and the call does not read it.
        unsafe { output.write_bytes(0, 1) };
    }
    call()
}

/// Makes `call` only if every graph edge has the default data, the only kind before CUDA 12.3.
#[inline]
pub unsafe fn with_edge_data_input<E: Default + PartialEq, S: Status>(
    data: *const E,
    count: usize,
    call: impl FnOnce() -> S,
) -> S {
    // SAFETY: the caller passes null, or data for each of the `count` edges.
    let is_default = |edge: usize| unsafe { *data.add(edge) == E::default() };
    call_if_supported(data.is_null() || (0..count).all(is_default), call)
}

/// Makes `call` and fills `data` with default edge data. The older function fails by itself if a
/// newer driver has stored other data on an edge.
#[inline]
pub unsafe fn with_edge_data_output<E, N, S: Status>(
    data: *mut E,
    nodes: *mut N,
    count: *mut usize,
    call: impl FnOnce() -> S,
) -> S {
    if data.is_null() {
        return call();
    }
    if nodes.is_null() || count.is_null() {
        return S::INVALID_VALUE;
    }
    // SAFETY: the caller passes room for as many edges as `count` says before the call.
    unsafe {
        let (room, status) = (*count, call());
        if status == S::SUCCESS {
            data.write_bytes(0, room);
        }
        status
    }
}

/// Like `with_edge_data_output`, but for a stream capture, where the library owns the array of edge data.
#[inline]
pub unsafe fn with_captured_edge_data<E, N, S: Status>(
    data: *mut *const E,
    nodes: *mut N,
    count: *mut usize,
    call: impl FnOnce(*mut usize) -> S,
) -> S {
    const SIZE: usize = 1 << 19;
    /// Never written. It is mutable so that it takes no space in the executable file.
    static mut ZEROS: [u8; SIZE] = [0; SIZE];
    const { assert!(align_of::<E>() == 1) };
    if data.is_null() {
        return call(count);
    }
    if nodes.is_null() {
        return S::INVALID_VALUE;
    }
    let mut found = 0;
    let status = call(&mut found);
    if status != S::SUCCESS {
        return status;
    }
    call_if_supported(found <= SIZE / size_of::<E>(), || {
        // SAFETY: the caller guarantees that `data` is valid, and that `count` is null or valid.
        unsafe {
            data.write((&raw const ZEROS).cast());
            if !count.is_null() {
                count.write(found);
            }
        }
        status
    })
}

/// Converts the status of a CUDA 11 entry point lookup to CUDA 12's convention, where an unknown
/// name is a success with a null `function`. `results` is `[found, not found]`.
#[inline]
pub unsafe fn convert_lookup_status<S: Status, R: Copy>(
    status: S,
    not_found: S,
    function: *mut *mut c_void,
    result: *mut R,
    results: [R; 2],
) -> S {
    if status != S::SUCCESS && status != not_found {
        return status;
    }
    // SAFETY: the library has accepted `function`, and `result` is null or valid.
    unsafe {
        if status == not_found {
            function.write(core::ptr::null_mut());
        }
        if !result.is_null() {
            result.write(results[usize::from(status == not_found)]);
        }
    }
    S::SUCCESS
}
