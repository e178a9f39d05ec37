//! Lists each CUDA and OpenCL device, with what its floating-point units can do.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cudart::*, opencl::*};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut count: c_int = 0;
    match unsafe { cudaGetDeviceCount(&mut count) }.result() {
        Ok(()) => (0..count).try_for_each(print_cuda_device)?,
        Err(error) => println!("No CUDA device: {error}"),
    }
    for (platform, device) in opencl_devices()? {
        unsafe { print_opencl_device(platform, device) }?;
    }
    Ok(())
}

fn print_cuda_device(device: c_int) -> Result<()> {
    // `cudaDeviceProp` changes with each release; attributes do not.
    let get = |attribute: cudaDeviceAttr| {
        let mut value: c_int = 0;
        unsafe { cudaDeviceGetAttribute(&mut value, attribute, device) }.result().map(|()| value)
    };
    let (mut free, mut total): (usize, usize) = (0, 0);
    unsafe {
        cudaSetDevice(device).result()?;
        cudaMemGetInfo(&mut free, &mut total).result()?;
    }
    println!(
        "CUDA device {device}: compute capability {}.{}, {} multiprocessors, {} of {} MiB free",
        get(cudaDeviceAttr::cudaDevAttrComputeCapabilityMajor)?,
        get(cudaDeviceAttr::cudaDevAttrComputeCapabilityMinor)?,
        get(cudaDeviceAttr::cudaDevAttrMultiProcessorCount)?,
        free >> 20,
        total >> 20,
    );
    assert_eq!(get(cudaDeviceAttr::cudaDevAttrWarpSize)?, 32);
    Ok(())
}

/// Prints a device's name and floating-point capabilities. Both handles must be valid.
unsafe fn print_opencl_device(platform: cl_platform_id, device: cl_device_id) -> Result<()> {
    let name: String = text(|size, out, needed| unsafe {
        clGetDeviceInfo(device, CL_DEVICE_NAME, size, out, needed)
    })?;
    let platform_name: String = text(|size, out, needed| unsafe {
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, out, needed)
    })?;
    println!("{name} ({platform_name})");
    for (label, precision) in [
        ("half", CL_DEVICE_HALF_FP_CONFIG),
        ("single", CL_DEVICE_SINGLE_FP_CONFIG),
        ("double", CL_DEVICE_DOUBLE_FP_CONFIG),
    ] {
        // A device may refuse the query for a precision that it lacks, which leaves no bit set.
        let mut bits: cl_device_fp_config = 0;
        let (size, out): (usize, *mut c_void) = (size_of_val(&bits), (&raw mut bits).cast());
        unsafe { clGetDeviceInfo(device, precision, size, out, null_mut()) };
        let names: Vec<&str> = FPConfig::values_of(bits).iter().map(FPConfig::name).collect();
        let shown: String = if bits == 0 { "not supported".into() } else { names.join(" ") };
        println!("  {label:<6} {shown}");
        // Every device must support at least one of these rounding modes in single precision.
        assert!(label != "single" || bits & (CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO) != 0);
    }
    Ok(())
}

/// Returns every device of every platform.
fn opencl_devices() -> Result<Vec<(cl_platform_id, cl_device_id)>> {
    let mut all: Vec<(cl_platform_id, cl_device_id)> = Vec::new();
    // Each call fails if it has nothing to list, which leaves its count at 0.
    let (mut platforms, mut count): ([cl_platform_id; 16], cl_uint) = ([null_mut(); 16], 0);
    unsafe { clGetPlatformIDs(16, platforms.as_mut_ptr(), &mut count) };
    for platform in platforms.into_iter().take(count as usize) {
        let (mut ids, mut count): ([cl_device_id; 64], cl_uint) = ([null_mut(); 64], 0);
        unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, ids.as_mut_ptr(), &mut count) };
        all.extend(ids.into_iter().take(count as usize).map(|device| (platform, device)));
    }
    if all.is_empty() {
        return Err("OpenCL has no device; install a driver, such as PoCL".into());
    }
    Ok(all)
}

/// Reads a string from a `clGet*Info` function. `query` receives the last three arguments.
fn text(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Result<String> {
    let mut size: usize = 0;
    check(query(0, null_mut(), &mut size))?;
    let mut bytes: Vec<u8> = vec![0; size];
    check(query(size, bytes.as_mut_ptr().cast(), null_mut()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

fn check(status: cl_int) -> Result<()> {
    match status {
        CL_SUCCESS => Ok(()),
        _ => Err(error_name(status).map_or_else(|| status.to_string(), String::from).into()),
    }
}
