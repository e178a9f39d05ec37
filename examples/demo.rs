//! A tour of all three libraries. Without a GPU it uses cuRAND's host generator and CPU OpenCL.

#[path = "support/opencl.rs"]
mod cl;
#[path = "support/cuda.rs"]
mod cuda;

use std::error::Error;
use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::{cublas, cublas::*, curand, curand::*, opencl, opencl::*};

fn main() -> Result<(), Box<dyn Error>> {
    for (name, library) in
        [("cuRAND", curand::load()?), ("cuBLAS", cublas::load()?), ("OpenCL", opencl::load()?)]
    {
        let version = library.version().map(|version| version.to_string()).unwrap_or_default();
        println!("{name} {version}: {}", library.path().display());
    }
    let gpus = cuda::gpu_count();
    estimate_pi(gpus.is_ok());

    let devices = cl::Device::all();
    if devices.is_empty() {
        return Err("OpenCL has no device; install a driver, such as PoCL".into());
    }
    for device in devices {
        println!();
        device.print();
        run_kernel(device)?;
    }

    match gpus {
        Ok(_) => multiply_matrices(),
        Err(error) => {
            println!("\nSkipped the cuBLAS multiplication: it needs an NVIDIA GPU ({error:?}).")
        }
    }
    Ok(())
}

fn estimate_pi(on_gpu: bool) {
    const POINTS: usize = 1 << 21;
    let (mut generator, mut xy) = (null_mut(), vec![0f32; 2 * POINTS]);
    let kind = curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10;
    unsafe {
        if on_gpu {
            let buffer = Buffer::from(&xy);
            curandCreateGenerator(&mut generator, kind).check();
            curandGenerateUniform(generator, buffer.pointer, xy.len()).check();
            xy = buffer.to_vec();
        } else {
            curandCreateGeneratorHost(&mut generator, kind).check();
            curandGenerateUniform(generator, xy.as_mut_ptr(), xy.len()).check();
        }
        curandDestroyGenerator(generator).check();
    }
    let inside = xy.chunks(2).filter(|point| point[0].hypot(point[1]) <= 1.0).count();
    let pi = 4.0 * inside as f64 / POINTS as f64;
    println!(
        "\nπ ≈ {pi:.4}, from {POINTS} points of cuRAND's {} generator",
        if on_gpu { "device" } else { "host" }
    );
    // Five standard errors.
    assert!((pi - std::f64::consts::PI).abs() < 0.006);
}

fn run_kernel(device: cl::Device) -> Result<(), String> {
    let session = cl::Session::new(device);
    let kernel = session
        .build(c"kernel void run(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }")?;
    let mut numbers: Vec<cl_int> = (0..1000).collect();
    let buffer = session.buffer(&numbers);
    unsafe {
        cl::check(clReleaseEvent(session.launch(kernel, &[buffer], numbers.len())));
        session.take(buffer, &mut numbers);
        cl::check(clReleaseKernel(kernel));
    }
    assert!(numbers.iter().zip(0..).all(|(square, root)| *square == root * root));
    println!("  a kernel squared {} numbers: {:?} ...", numbers.len(), &numbers[..6]);
    Ok(())
}

fn multiply_matrices() {
    const N: usize = 192;
    let (a, b) = (cuda::random_values(N * N, 1), cuda::random_values(N * N, 2));
    let (on_gpu_a, on_gpu_b, c) =
        (Buffer::from(&a), Buffer::from(&b), Buffer::from(&vec![0f32; N * N]));
    let (mut handle, n, plain) = (null_mut(), N as i32, cublasOperation_t::CUBLAS_OP_N);
    unsafe {
        cublasCreate(&mut handle).check();
        let (a, b) = (on_gpu_a.pointer, on_gpu_b.pointer);
        cublasSgemm(handle, plain, plain, n, n, n, &1.0, a, n, b, n, &0.0, c.pointer, n).check();
        cublasDestroy(handle).check();
    }
    let difference = cuda::largest_difference(&c.to_vec(), &cuda::multiply_on_cpu(&a, &b, N));
    println!("\ncuBLAS multiplied {N}×{N} matrices; the CPU differs by at most {difference:.1e}");
    assert!(difference < 1e-3);
}
