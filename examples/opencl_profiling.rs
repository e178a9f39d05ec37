//! Times a kernel on each OpenCL device, and calls an extension through its platform's table.

#[path = "support/opencl.rs"]
mod cl;

use std::ptr::null_mut;

use gpu_compute_sys::opencl::*;

const COUNT: usize = 1 << 20;

fn main() -> Result<(), String> {
    let devices = cl::Device::all();
    assert!(!devices.is_empty(), "OpenCL has no device; install a driver, such as PoCL");
    for device in devices {
        println!("{}: {} µs for {COUNT} dot products", device.name(), time_kernel(device)? / 1000);

        // Each platform has its own pointers, and `None` for an extension that it lacks.
        if let Some(list_platforms) =
            unsafe { cl_khr_icd::load(device.platform) }.clIcdGetPlatformIDsKHR
        {
            let mut count = 0;
            cl::check(unsafe { list_platforms(0, null_mut(), &mut count) });
            println!("  cl_khr_icd: its driver has {count} platform(s)");
            assert!(count >= 1);
        }
    }
    Ok(())
}

/// In nanoseconds, by the device's clock.
fn time_kernel(device: cl::Device) -> Result<cl_ulong, String> {
    let session = cl::Session::new(device);
    let kernel = session.build(
        c"kernel void run(global const float4 *v, global float *squares) {
            size_t i = get_global_id(0);
            squares[i] = dot(v[i], v[i]);
        }",
    )?;
    let vectors: Vec<cl_float4> =
        (0..COUNT).map(|i| [1.0, 2.0, 3.0, (i % 100) as f32].into()).collect();
    let mut squares = vec![0f32; COUNT];
    let (input, output) = (session.buffer(&vectors), session.buffer(&squares));
    let [start, end] = unsafe {
        let event = session.launch(kernel, &[input, output], COUNT);
        session.take(output, &mut squares);
        let times = [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].map(|moment| {
            cl::value::<cl_ulong>(|size, out, needed| {
                clGetEventProfilingInfo(event, moment, size, out, needed)
            })
        });
        cl::check(clReleaseEvent(event));
        cl::check(clReleaseMemObject(input));
        cl::check(clReleaseKernel(kernel));
        times.map(|time| time.expect("the queue profiles"))
    };
    assert!(squares.iter().zip(&vectors).all(|(square, v)| *square == 14.0 + v[3] * v[3]));
    Ok(end - start)
}
