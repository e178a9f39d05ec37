//! What the adapters of the runtime and of the driver share. Each function has the contract of the
//! call that it serves, whose pointers it gets, and `call` makes that call's older form.

use core::ffi::c_void;

pub trait Status: Copy + PartialEq {
    const SUCCESS: Self;
    const INVALID_VALUE: Self;
    const NOT_SUPPORTED: Self;
}

#[inline]
pub fn only_if<S: Status>(is_possible: bool, call: impl FnOnce() -> S) -> S {
    if is_possible { call() } else { S::NOT_SUPPORTED }
}

/// For a call that once said which item of a batch had failed.
#[inline]
pub fn ignoring_index<S>(call: impl FnOnce(*mut usize) -> S) -> S {
    call(&mut 0)
}

/// Gives zeros, which mean "none", to the fields that an older release does not write.
#[inline]
pub unsafe fn cleared<T, S>(output: *mut T, call: impl FnOnce() -> S) -> S {
    if !output.is_null() {
        // SAFETY: the caller passes room for one, which the call only writes.
        unsafe { output.write_bytes(0, 1) };
    }
    call()
}

/// Before CUDA 12.3, every edge of a graph has the default data.
#[inline]
pub unsafe fn taking_edges<E: Default + PartialEq, S: Status>(
    data: *const E,
    count: usize,
    call: impl FnOnce() -> S,
) -> S {
    // SAFETY: the caller passes null, or data for each of the `count` edges.
    let is_default = |edge: usize| unsafe { *data.add(edge) == E::default() };
    only_if(data.is_null() || (0..count).all(is_default), call)
}

/// The older call fails by itself if a newer driver has given an edge other data.
#[inline]
pub unsafe fn giving_edges<E, N, S: Status>(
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

/// The same for a capture, whose list of data the library owns.
#[inline]
pub unsafe fn giving_captured_edges<E, N, S: Status>(
    data: *mut *const E,
    nodes: *mut N,
    count: *mut usize,
    call: impl FnOnce(*mut usize) -> S,
) -> S {
    const SIZE: usize = 1 << 19;
    /// Never written. It is mutable so that it takes no room in the program's file.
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
    only_if(found <= SIZE / size_of::<E>(), || {
        // SAFETY: the caller's promise, in which `count` may be null.
        unsafe {
            data.write((&raw const ZEROS).cast());
            if !count.is_null() {
                count.write(found);
            }
        }
        status
    })
}

/// Turns the status of CUDA 11's look-up of a function into CUDA 12's, with one of its `results`.
#[inline]
pub unsafe fn finish_look_up<S: Status, R: Copy>(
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
