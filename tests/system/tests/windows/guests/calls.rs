//! Calls each library in a way that needs no GPU, and prints the results and the loaded files.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas, cublas_lt, cudart, cufft, curand, cusolver, cusparse, driver, nccl, nvjitlink, nvrtc, opencl};
use gpu_compute_sys::{cublas::*, cublas_lt::*, cudart::*, curand::*, nvjitlink::*, nvrtc::*, opencl::*};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    unsafe {
        random_words()?;
        versions()?;
        compile_kernel()?;
        run_opencl_kernel();
        println!("driver: {:?}", driver::cuInit(0));
        println!("NCCL: {} {:?}", nccl::ncclGroupStart(), nccl::load().unwrap_err().kind());
    }
    cudart::load()?;
    opencl::load()?;
    println!("files:");
    for library in [curand::load, cublas::load, cublas_lt::load, cufft::load, cusolver::load, cusparse::load, nvrtc::load, nvjitlink::load] {
        println!("{}", library()?.path().display());
    }
    Ok(())
}

unsafe fn random_words() -> Outcome {
    let (mut generator, mut words) = (null_mut(), [0u32; 4]);
    let kind = curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10;
    unsafe { curandCreateGeneratorHost(&mut generator, kind) }.result()?;
    unsafe { curandGenerate(generator, words.as_mut_ptr(), words.len()) }.result()?;
    println!("{words:08x?}");
    Ok(())
}

unsafe fn versions() -> Outcome {
    let (mut blas, mut runtime) = (0, 0);
    unsafe {
        cublasGetProperty(libraryPropertyType::MAJOR_VERSION, &mut blas).result()?;
        println!("cuBLAS {blas}, cuBLASLt {}", cublasLtGetVersion() / 10000);
        println!("cuFFT {}", cufft::load()?.version().unwrap().major);
        cusolver::cusolverDnCreateSyevjInfo(&mut null_mut()).result()?;
        cusparse::cusparseCreateMatDescr(&mut null_mut()).result()?;
        let [solver, sparse] = [cusolver::load()?, cusparse::load()?].map(|it| it.version().unwrap().major);
        println!("cuSOLVER {solver}, cuSPARSE {sparse}");
        println!("runtime: {} {runtime}", cudaRuntimeGetVersion(&mut runtime));
        let _ = cudaGetLastError();
        // CUDA 12 needs the adapter.
        let status = cudaGetDeviceProperties(&mut Default::default(), 0);
        println!("properties: {status} {}", cudaGetLastError());
    }
    Ok(())
}

unsafe fn compile_kernel() -> Outcome {
    let source = c"#include <cuda_fp16.h>
        #include <curand_kernel.h>
        extern \"C\" __global__ void draw(__half *x) {
            curandState state;
            curand_init(1, 0, 0, &state);
            *x = __float2half(curand_normal(&state));
        }";
    let mut options = Vec::new();
    for dir in include_dirs()? {
        options.push(CString::new(format!("-I{}", dir.display()))?);
    }
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    let (mut program, mut size) = (null_mut(), 0);
    unsafe {
        nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).result()?;
        nvrtcCompileProgram(program, options.len() as i32, options.as_ptr()).result()?;
        nvrtcGetPTXSize(program, &mut size).result()?;
        let mut ptx = vec![0; size];
        nvrtcGetPTX(program, ptx.as_mut_ptr()).result()?;
        assert!(CStr::from_ptr(ptx.as_ptr()).to_str()?.contains(".entry draw("));
        link(&ptx)?;
    }
    println!("compiled by NVRTC {}", nvrtc::load()?.version().unwrap());
    Ok(())
}

unsafe fn link(ptx: &[std::ffi::c_char]) -> Outcome {
    let (mut linker, mut size, kind) = (null_mut(), 0, nvJitLinkInputType::NVJITLINK_INPUT_PTX);
    unsafe {
        nvJitLinkCreate(&mut linker, 1, &mut c"-arch=sm_80".as_ptr()).result()?;
        nvJitLinkAddData(linker, kind, ptx.as_ptr().cast(), ptx.len(), c"draw".as_ptr()).result()?;
        nvJitLinkComplete(linker).result()?;
        nvJitLinkGetLinkedCubinSize(linker, &mut size).result()?;
        let mut cubin = vec![0u8; size];
        nvJitLinkGetLinkedCubin(linker, cubin.as_mut_ptr().cast()).result()?;
        assert!(cubin.starts_with(b"\x7FELF"));
    }
    println!("linked by nvJitLink {}", nvjitlink::load()?.version().unwrap().major);
    Ok(())
}

unsafe fn run_opencl_kernel() {
    let (mut platform, mut device, mut numbers) = (null_mut(), null_mut(), [0, 1, 2, 3]);
    let source = c"kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }";
    let (size, host) = (size_of_val(&numbers), numbers.as_mut_ptr().cast());
    unsafe {
        assert_eq!(clGetPlatformIDs(1, &mut platform, null_mut()), CL_SUCCESS);
        assert_eq!(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()), 0);
        let context = clCreateContext(null(), 1, &device, None, null_mut(), null_mut());
        let queue = clCreateCommandQueueWithProperties(context, device, null(), null_mut());
        let program = clCreateProgramWithSource(context, 1, &mut source.as_ptr(), null(), null_mut());
        assert_eq!(clBuildProgram(program, 1, &device, null(), None, null_mut()), CL_SUCCESS);
        let kernel = clCreateKernel(program, c"square".as_ptr(), null_mut());
        let buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, null_mut());
        clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast());
        clEnqueueNDRangeKernel(queue, kernel, 1, null(), &4, null(), 0, null(), null_mut());
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host, 0, null(), null_mut());
        let table = cl_khr_il_program::load(platform);
        println!("squares: {numbers:?}, table: {}", table.clCreateProgramWithILKHR.is_some());
    }
}
