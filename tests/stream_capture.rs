//! A separate test program, because other threads that use the device would invalidate the capture.

use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU32, Ordering};

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::status::Check;

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_captured_graph_sets_copies_and_calls_back() -> Result<(), cudaError> {
    unsafe extern "C" fn count_call(calls: *mut c_void) {
        unsafe { &*calls.cast::<AtomicU32>() }.fetch_add(1, Ordering::SeqCst);
    }
    let (mut stream, mut graph, mut executable) = (null_mut(), null_mut(), null_mut());
    let (mut device, mut pinned, mut events) = (null_mut(), null_mut(), [null_mut(); 2]);
    let (calls, mut milliseconds) = (AtomicU32::new(0), -1.0);
    let mut capture = cudaStreamCaptureStatus::cudaStreamCaptureStatusNone;
    unsafe {
        cudaMalloc(&mut device, 64).result()?;
        cudaHostAlloc(&mut pinned, 64, cudaHostAllocDefault).result()?;
        cudaStreamCreateWithFlags(&mut stream, cudaStreamNonBlocking).result()?;
        events.iter_mut().try_for_each(|event| cudaEventCreate(event).result())?;

        cudaStreamBeginCapture(stream, cudaStreamCaptureMode::cudaStreamCaptureModeThreadLocal)
            .result()?;
        cudaMemsetAsync(device, 0x5A, 64, stream).result()?;
        let (mut status, mut id, mut captured, mut last, mut count) =
            (cudaStreamCaptureStatus(9), 0, null_mut(), null(), 0);
        cudaStreamGetCaptureInfo(
            stream,
            &mut status,
            &mut id,
            &mut captured,
            &mut last,
            null_mut(),
            &mut count,
        )
        .result()?;
        assert_eq!((status, count), (cudaStreamCaptureStatus::cudaStreamCaptureStatusActive, 1));
        assert_ne!(id, 0);
        let (first_node, mut root) = (*last, null_mut());
        cudaMemcpyAsync(pinned, device, 64, cudaMemcpyKind::cudaMemcpyDeviceToHost, stream)
            .result()?;
        cudaLaunchHostFunc(stream, Some(count_call), calls.as_ptr().cast()).result()?;
        cudaStreamIsCapturing(stream, &mut capture).result()?;
        cudaStreamEndCapture(stream, &mut graph).result()?;
        cudaGraphGetRootNodes(graph, &mut root, &mut count).result()?;
        assert_eq!((captured, first_node), (graph, root));

        cudaGraphInstantiateWithFlags(&mut executable, graph, 0).result()?;
        for event in events {
            cudaGraphLaunch(executable, stream).result()?;
            cudaEventRecord(event, stream).result()?;
        }
        cudaStreamSynchronize(stream).result()?;
        cudaEventElapsedTime(&mut milliseconds, events[0], events[1]).result()?;
        assert_eq!(*pinned.cast::<[u8; 64]>(), [0x5A; 64]);

        events.into_iter().try_for_each(|event| cudaEventDestroy(event).result())?;
        cudaGraphExecDestroy(executable).result()?;
        cudaGraphDestroy(graph).result()?;
        cudaStreamDestroy(stream).result()?;
        cudaFreeHost(pinned).result()?;
        cudaFree(device).result()?;
    }
    assert_eq!(
        (capture, calls.into_inner()),
        (cudaStreamCaptureStatus::cudaStreamCaptureStatusActive, 2)
    );
    assert!(milliseconds >= 0.0);
    Ok(())
}
