//! Times a kernel on each OpenCL device, and calls an extension through its platform's table.

use std::error::Error;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::opencl::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COUNT: usize = 1 << 20;
const SOURCE: &CStr = c"kernel void run(global const float4 *v, global float *squares) {
    size_t i = get_global_id(0);
    squares[i] = dot(v[i], v[i]);
}";

fn main() -> Result<()> {
    for (platform, device) in opencl_devices()? {
        let name: String = text(|size, out, needed| unsafe {
            clGetDeviceInfo(device, CL_DEVICE_NAME, size, out, needed)
        })?;
        println!("{name}: {} µs for {COUNT} dot products", unsafe { time_kernel(device) }? / 1000);

        // Each platform has its own pointers, and `None` for an extension that it lacks.
        if let Some(list_platforms) = unsafe { cl_khr_icd::load(platform) }.clIcdGetPlatformIDsKHR {
            let mut count: cl_uint = 0;
            check(unsafe { list_platforms(0, null_mut(), &mut count) })?;
            println!("  cl_khr_icd: its driver has {count} platform(s)");
            assert!(count >= 1);
        }
    }
    Ok(())
}

/// Returns the kernel's run time in nanoseconds, as measured by `device`, which must be valid.
unsafe fn time_kernel(device: cl_device_id) -> Result<cl_ulong> {
    let mut vectors: Vec<cl_float4> =
        (0..COUNT).map(|i| [1.0, 2.0, 3.0, (i % 100) as f32].into()).collect();
    let mut squares: Vec<f32> = vec![0.0; COUNT];
    let (mut event, mut start, mut end): (cl_event, cl_ulong, cl_ulong) = (null_mut(), 0, 0);
    unsafe {
        let context: cl_context =
            create(|status| clCreateContext(null(), 1, &device, None, null_mut(), status))?;
        let queue: cl_command_queue = create(|status| {
            clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, status)
        })?;
        let program: cl_program = create(|status| {
            clCreateProgramWithSource(context, 1, &mut SOURCE.as_ptr(), null(), status)
        })?;
        if let Err(error) = check(clBuildProgram(program, 1, &device, null(), None, null_mut())) {
            let log: String = text(|size, out, needed| {
                clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, out, needed)
            })?;
            return Err(format!("{error}: {log}").into());
        }
        let kernel: cl_kernel = create(|status| clCreateKernel(program, c"run".as_ptr(), status))?;

        let (size, host): (usize, *mut c_void) =
            (size_of_val(&*vectors), vectors.as_mut_ptr().cast());
        let input: cl_mem =
            create(|status| clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, status))?;
        let (size, host): (usize, *mut c_void) =
            (size_of_val(&*squares), squares.as_mut_ptr().cast());
        let output: cl_mem =
            create(|status| clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, null_mut(), status))?;
        check(clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const input).cast()))?;
        check(clSetKernelArg(kernel, 1, size_of::<cl_mem>(), (&raw const output).cast()))?;
        #[rustfmt::skip]
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &COUNT, null(), 0, null(), &mut event))?;
        #[rustfmt::skip]
        check(clEnqueueReadBuffer(queue, output, CL_BLOCKING, 0, size, host, 1, &event, null_mut()))?;
        for (moment, time) in
            [(CL_PROFILING_COMMAND_START, &raw mut start), (CL_PROFILING_COMMAND_END, &raw mut end)]
        {
            check(clGetEventProfilingInfo(
                event,
                moment,
                size_of::<cl_ulong>(),
                time.cast(),
                null_mut(),
            ))?;
        }

        check(clReleaseEvent(event))?;
        check(clReleaseMemObject(output))?;
        check(clReleaseMemObject(input))?;
        check(clReleaseKernel(kernel))?;
        check(clReleaseProgram(program))?;
        check(clReleaseCommandQueue(queue))?;
        check(clReleaseContext(context))?;
    }
    assert!(squares.iter().zip(&vectors).all(|(square, v)| *square == 14.0 + v[3] * v[3]));
    Ok(end - start)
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

/// Calls a function that returns its status through its last argument.
fn create<T>(call: impl FnOnce(&mut cl_int) -> T) -> Result<T> {
    let mut status: cl_int = CL_SUCCESS;
    let created: T = call(&mut status);
    check(status).map(|()| created)
}

fn check(status: cl_int) -> Result<()> {
    match status {
        CL_SUCCESS => Ok(()),
        _ => Err(error_name(status).map_or_else(|| status.to_string(), String::from).into()),
    }
}
