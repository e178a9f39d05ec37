//! Lists each CUDA and OpenCL device, with what its floating-point units can do.

#[path = "support/opencl.rs"]
mod cl;
#[path = "support/cuda.rs"]
mod cuda;

use cuda::Status;
use gpu_compute_sys::{cudart::*, opencl::*};

fn main() {
    match cuda::gpu_count() {
        Ok(count) => (0..count).for_each(print_cuda_device),
        Err(error) => println!("No CUDA device: {error:?}"),
    }
    let devices = cl::Device::all();
    assert!(!devices.is_empty(), "OpenCL has no device; install a driver, such as PoCL");
    for device in devices {
        device.print();
        // Every device must round one way or the other.
        let single = device.fp_config(CL_DEVICE_SINGLE_FP_CONFIG);
        assert!(
            single.contains(FPConfig::ROUND_TO_NEAREST) || single.contains(FPConfig::ROUND_TO_ZERO)
        );
    }
}

fn print_cuda_device(device: i32) {
    // `cudaDeviceProp` changes with each release; attributes do not.
    let get = |attribute: cudaDeviceAttr| {
        let mut value = 0;
        unsafe { cudaDeviceGetAttribute(&mut value, attribute, device) }.check();
        value
    };
    let (mut free, mut total) = (0, 0);
    unsafe {
        cudaSetDevice(device).check();
        cudaMemGetInfo(&mut free, &mut total).check();
    }
    println!(
        "CUDA device {device}: compute capability {}.{}, {} multiprocessors, {} of {} MiB free",
        get(cudaDeviceAttr::cudaDevAttrComputeCapabilityMajor),
        get(cudaDeviceAttr::cudaDevAttrComputeCapabilityMinor),
        get(cudaDeviceAttr::cudaDevAttrMultiProcessorCount),
        free >> 20,
        total >> 20,
    );
    assert_eq!(get(cudaDeviceAttr::cudaDevAttrWarpSize), 32);
}
