use std::ffi::CStr;
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;

use crate::support::Status;

#[test]
fn errors_have_the_names_that_the_runtime_gives_them() {
    for error in
        [cudaError::cudaSuccess, cudaError::cudaErrorMemoryAllocation, cudaError::cudaErrorNoDevice]
    {
        assert_eq!(
            unsafe { CStr::from_ptr(cudaGetErrorName(error)) }.to_str(),
            Ok(&*format!("{error:?}"))
        );
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn managed_memory_works_on_the_per_thread_stream() {
    let mut memory = null_mut();
    unsafe {
        cudaMallocManaged(&mut memory, 16, cudaMemAttachGlobal).check();
        cudaMemsetAsync(memory, 7, 16, cudaStreamPerThread).check();
        cudaStreamSynchronize(cudaStreamPerThread).check();
        assert_eq!(*memory.cast::<[u8; 16]>(), [7; 16]);
        cudaFree(memory).check();
    }
}

const MISSING: cudaError = cudaError::cudaErrorSharedObjectSymbolNotFound;

fn call_a_missing_function() {
    let status = match load().unwrap().has("cudaUnbindTexture") {
        true => unsafe { cudaLogsCurrent(&mut 0, 0) },
        false => unsafe { cudaUnbindTexture(std::ptr::null()) },
    };
    assert_eq!(status, MISSING);
}

#[test]
fn a_missing_function_is_its_threads_last_error_until_that_is_taken() {
    call_a_missing_function();
    assert_ne!(std::thread::spawn(|| unsafe { cudaGetLastError() }).join().unwrap(), MISSING);
    assert_eq!(unsafe { [cudaPeekAtLastError(), cudaGetLastError()] }, [MISSING; 2]);
    assert_ne!(unsafe { cudaGetLastError() }, MISSING);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_later_of_two_errors_is_the_last_error_whether_from_bindings_or_runtime() {
    let refuse = || unsafe { cudaSetDevice(-1) };
    let refused = refuse();
    call_a_missing_function();
    unsafe { cudaSetDevice(0) }.check();
    assert_eq!(
        unsafe { [cudaGetLastError(), cudaGetLastError()] },
        [MISSING, cudaError::cudaSuccess]
    );
    call_a_missing_function();
    assert_eq!(refuse(), refused);
    assert_eq!(
        unsafe { [cudaGetLastError(), cudaGetLastError()] },
        [refused, cudaError::cudaSuccess]
    );
}

#[test]
fn a_size_is_one_in_each_direction_that_is_not_given() {
    assert_eq!(dim3 { x: 256, ..Default::default() }, dim3 { x: 256, y: 1, z: 1 });
    assert_eq!(cudaLaunchConfig_t::default().gridDim, dim3 { x: 1, y: 1, z: 1 });
}
