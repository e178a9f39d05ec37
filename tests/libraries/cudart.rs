use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

use gpu_compute_sys::cudart::*;

use crate::cuda::Status;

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
fn a_captured_graph_sets_copies_and_calls_back() {
    unsafe extern "C" fn count(calls: *mut c_void) {
        unsafe { &*calls.cast::<AtomicU32>() }.fetch_add(1, Ordering::SeqCst);
    }
    let (mut stream, mut graph, mut executable) = (null_mut(), null_mut(), null_mut());
    let (mut device, mut pinned, mut events) = (null_mut(), null_mut(), [null_mut(); 2]);
    let (calls, mut milliseconds) = (AtomicU32::new(0), -1.0);
    let mut capture = cudaStreamCaptureStatus::cudaStreamCaptureStatusNone;
    unsafe {
        cudaMalloc(&mut device, 64).check();
        cudaHostAlloc(&mut pinned, 64, cudaHostAllocDefault).check();
        cudaStreamCreateWithFlags(&mut stream, cudaStreamNonBlocking).check();
        events.iter_mut().for_each(|event| cudaEventCreate(event).check());

        cudaStreamBeginCapture(stream, cudaStreamCaptureMode::cudaStreamCaptureModeThreadLocal)
            .check();
        cudaMemsetAsync(device, 0x5A, 64, stream).check();
        cudaMemcpyAsync(pinned, device, 64, cudaMemcpyKind::cudaMemcpyDeviceToHost, stream).check();
        cudaLaunchHostFunc(stream, Some(count), calls.as_ptr().cast()).check();
        cudaStreamIsCapturing(stream, &mut capture).check();
        cudaStreamEndCapture(stream, &mut graph).check();

        cudaGraphInstantiateWithFlags(&mut executable, graph, 0).check();
        for event in events {
            cudaGraphLaunch(executable, stream).check();
            cudaEventRecord(event, stream).check();
        }
        cudaStreamSynchronize(stream).check();
        cudaEventElapsedTime(&mut milliseconds, events[0], events[1]).check();
        assert_eq!(*pinned.cast::<[u8; 64]>(), [0x5A; 64]);

        events.into_iter().for_each(|event| cudaEventDestroy(event).check());
        cudaGraphExecDestroy(executable).check();
        cudaGraphDestroy(graph).check();
        cudaStreamDestroy(stream).check();
        cudaFreeHost(pinned).check();
        cudaFree(device).check();
    }
    assert_eq!(
        (capture, calls.into_inner()),
        (cudaStreamCaptureStatus::cudaStreamCaptureStatusActive, 2)
    );
    assert!(milliseconds >= 0.0);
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
