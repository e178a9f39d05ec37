//! Compares what the bindings see of the CUDA runtime with what the crate's own CUDA C++ sees.

use std::collections::BTreeSet;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::status::Check;

const SUCCESS: cudaError = cudaError::cudaSuccess;

unsafe extern "C" {
    fn own_launch(values: *mut c_void, threads: c_int);
    safe fn own_kernel() -> *const c_void;
    safe fn own_peek() -> cudaError;
    safe fn own_version() -> c_int;
    safe fn own_multiprocessors(count: &mut c_int) -> cudaError;
}

/// Prints the runtime's release and how many shared runtimes the process has. A failure aborts.
#[unsafe(no_mangle)]
pub extern "C" fn check(has_gpu: bool) {
    let (mut version, mut properties, mut count) = (0, cudaDeviceProp::default(), 0);
    unsafe { cudaRuntimeGetVersion(&mut version) }.result().unwrap();
    assert_eq!(version, own_version());

    let status = unsafe { cudaGetDeviceProperties(&mut properties, 0) };
    assert_eq!((status, status == SUCCESS), (own_multiprocessors(&mut count), has_gpu));
    // This field has a different offset in each major version.
    assert_eq!(properties.multiProcessorCount, count);
    #[cfg(feature = "std")]
    check_description(version);
    if has_gpu {
        check_launches();
    }

    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let files = maps.lines().filter_map(|line| line.rsplit(' ').next());
    let shared = BTreeSet::from_iter(files.filter(|file| file.contains("/libcudart.so")));
    println!("CUDA {}.{}, {} shared", version / 1000, version % 1000 / 10, shared.len());
}

#[cfg(feature = "std")]
fn check_description(version: c_int) {
    let runtime = load().unwrap();
    let described = runtime.version().unwrap();
    assert_eq!(described.major * 1000 + described.minor * 10, version as u32);
    assert!(runtime.has("cudaMalloc") && runtime.has("cudaGetDeviceProperties"));
    assert_eq!(runtime.has("cudaLogsCurrent"), described.major >= 13);
    assert_eq!(runtime.has("cudaThreadExit"), described.major < 13);
    println!("in {}", runtime.path().file_name().unwrap().to_string_lossy());
}

fn check_launches() {
    let (mut values, mut squares) = (null_mut(), [0; 4]);
    unsafe {
        cudaMalloc(&mut values, size_of_val(&squares)).result().unwrap();
        own_launch(values, 4);
        assert_eq!(cudaGetLastError(), SUCCESS);
        let (size, to_host) = (size_of_val(&squares), cudaMemcpyKind::cudaMemcpyDeviceToHost);
        cudaMemcpy(squares.as_mut_ptr().cast(), values, size, to_host).result().unwrap();
        assert_eq!(squares, [0, 1, 4, 9]);

        own_launch(values, 4096);
        let failure = own_peek();
        assert_ne!(failure, SUCCESS);
        // The adapters of these calls make queries of their own, which must not lose the failure.
        let mut attributes = cudaFuncAttributes::default();
        cudaFuncGetAttributes(&mut attributes, own_kernel()).result().unwrap();
        assert_eq!(attributes.maxThreadsPerBlock, 1024);
        cudaGetDeviceProperties(&mut Default::default(), 0).result().unwrap();
        assert_eq!([own_peek(), cudaGetLastError(), own_peek()], [failure, failure, SUCCESS]);

        // A call that the bindings reject must not lose it either. CUDA 12 removed this function.
        own_launch(values, 4096);
        assert_ne!(cudaUnbindTexture(std::ptr::null()), SUCCESS);
        assert_eq!(own_peek(), failure);
        assert_ne!(cudaGetLastError(), SUCCESS);
        cudaFree(values).result().unwrap();
    }
}
