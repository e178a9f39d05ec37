//! In a process of its own, because other threads' use of the device would spoil the capture.

#[path = "../examples/support/cuda.rs"]
mod cuda;

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

use cuda::Status;
use gpu_compute_sys::cudart::*;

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
