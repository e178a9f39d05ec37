//! A tour of all three libraries. Without a GPU it uses cuRAND's host generator and CPU OpenCL.

use std::error::Error;
use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas, cublas::*, cudart::*, curand, curand::*, opencl, opencl::*};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    for (name, library) in
        [("cuRAND", curand::load()?), ("cuBLAS", cublas::load()?), ("OpenCL", opencl::load()?)]
    {
        let version: String = library.version().map(|it| it.to_string()).unwrap_or_default();
        println!("{name} {version}: {}", library.path().display());
    }
    let gpu_error: Option<cudaError> = unsafe { cudaGetDeviceCount(&mut 0) }.result().err();
    estimate_pi(gpu_error.is_none())?;

    for (platform, device) in opencl_devices()? {
        println!();
        unsafe { print_opencl_device(platform, device) }?;
        unsafe { square_numbers(device) }?;
    }

    match gpu_error {
        None => multiply_matrices()?,
        Some(error) => {
            println!("\nSkipped the cuBLAS multiplication: it needs an NVIDIA GPU ({error}).")
        }
    }
    Ok(())
}

fn estimate_pi(on_gpu: bool) -> Result<()> {
    const POINTS: usize = 1 << 21;
    const PHILOX: curandRngType_t = curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10;
    let (mut generator, mut xy): (curandGenerator_t, Vec<f32>) =
        (null_mut(), vec![0.0; 2 * POINTS]);
    unsafe {
        if on_gpu {
            let drawn: *mut f32 = upload(&xy)?;
            curandCreateGenerator(&mut generator, PHILOX).result()?;
            curandGenerateUniform(generator, drawn, xy.len()).result()?;
            download(drawn, &mut xy)?;
        } else {
            curandCreateGeneratorHost(&mut generator, PHILOX).result()?;
            curandGenerateUniform(generator, xy.as_mut_ptr(), xy.len()).result()?;
        }
        curandDestroyGenerator(generator).result()?;
    }
    let inside: usize = xy.chunks(2).filter(|point| point[0].hypot(point[1]) <= 1.0).count();
    let pi: f64 = 4.0 * inside as f64 / POINTS as f64;
    let location: &str = if on_gpu { "device" } else { "host" };
    println!("\nπ ≈ {pi:.4}, from {POINTS} points of cuRAND's {location} generator");
    // The tolerance is five standard errors.
    assert!((pi - std::f64::consts::PI).abs() < 0.006);
    Ok(())
}

fn multiply_matrices() -> Result<()> {
    const N: usize = 192;
    const PLAIN: cublasOperation_t = cublasOperation_t::CUBLAS_OP_N;
    let mut noise = (1u32..).map(|index| f64::from(index).powi(2).sin() as f32);
    let a: Vec<f32> = noise.by_ref().take(N * N).collect();
    let b: Vec<f32> = noise.take(N * N).collect();
    let mut product: Vec<f32> = vec![0.0; N * N];
    let (mut handle, n): (cublasHandle_t, c_int) = (null_mut(), N as c_int);
    unsafe {
        let [a, b, c]: [*mut f32; 3] = [upload(&a)?, upload(&b)?, upload(&product)?];
        cublasCreate(&mut handle).result()?;
        cublasSgemm(handle, PLAIN, PLAIN, n, n, n, &1.0, a, n, b, n, &0.0, c, n).result()?;
        download(c, &mut product)?;
        cublasDestroy(handle).result()?;
    }
    // The matrices are column-major.
    let on_cpu = |at: usize| -> f32 { (0..N).map(|k| a[at % N + k * N] * b[k + at / N * N]).sum() };
    let differences = (0..N * N).map(|at| (product[at] - on_cpu(at)).abs());
    let difference: f32 = differences.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("\ncuBLAS multiplied {N}×{N} matrices; the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-3);
    Ok(())
}

/// Copies `host` to device memory, which is freed when the process ends.
fn upload<T: Copy>(host: &[T]) -> Result<*mut T> {
    let (mut device, size): (*mut c_void, usize) = (null_mut(), size_of_val(host));
    unsafe {
        cudaMalloc(&mut device, size).result()?;
        cudaMemcpy(device, host.as_ptr().cast(), size, cudaMemcpyKind::cudaMemcpyHostToDevice)
            .result()?;
    }
    Ok(device.cast())
}

/// Waits for the default stream, and fills `host` from `device`, which must hold as many `T`s.
unsafe fn download<T: Copy>(device: *const T, host: &mut [T]) -> Result<()> {
    let direction: cudaMemcpyKind = cudaMemcpyKind::cudaMemcpyDeviceToHost;
    unsafe { cudaMemcpy(host.as_mut_ptr().cast(), device.cast(), size_of_val(host), direction) }
        .result()?;
    Ok(())
}

/// Squares some numbers in a kernel on `device`, which must be valid.
unsafe fn square_numbers(device: cl_device_id) -> Result<()> {
    const COUNT: usize = 1000;
    const SOURCE: &CStr =
        c"kernel void run(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }";
    let mut numbers: Vec<cl_int> = (0..).take(COUNT).collect();
    let (size, host): (usize, *mut c_void) = (size_of_val(&*numbers), numbers.as_mut_ptr().cast());
    unsafe {
        let context: cl_context =
            create(|status| clCreateContext(null(), 1, &device, None, null_mut(), status))?;
        let queue: cl_command_queue =
            create(|status| clCreateCommandQueue(context, device, 0, status))?;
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
        let buffer: cl_mem =
            create(|status| clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, status))?;
        check(clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast()))?;
        #[rustfmt::skip]
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null(), &COUNT, null(), 0, null(), null_mut()))?;
        #[rustfmt::skip]
        check(clEnqueueReadBuffer(queue, buffer, CL_BLOCKING, 0, size, host, 0, null(), null_mut()))?;
        check(clReleaseMemObject(buffer))?;
        check(clReleaseKernel(kernel))?;
        check(clReleaseProgram(program))?;
        check(clReleaseCommandQueue(queue))?;
        check(clReleaseContext(context))?;
    }
    assert!(numbers.iter().zip(0..).all(|(square, root)| *square == root * root));
    println!("  a kernel squared {COUNT} numbers: {:?} ...", &numbers[..6]);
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
