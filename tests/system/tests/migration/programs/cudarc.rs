//! Draws numbers and compiles a kernel with cudarc's `sys` modules. With a GPU, it also runs the
//! kernel on the numbers and takes their norm.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

use cudarc::cublas::sys as blas;
use cudarc::cublaslt::sys as lt;
use cudarc::cudnn::sys as dnn;
use cudarc::cufft::sys as fft;
use cudarc::curand::sys as rand;
use cudarc::cusolver::sys as solver;
use cudarc::cusparse::sys as sparse;
use cudarc::driver::sys as cu;
use cudarc::nccl::sys as nc;
use cudarc::nvrtc::sys as rtc;
use cudarc::runtime::sys as rt;

const KERNEL: &CStr = c"extern \"C\" __global__ void scale(float *x) { x[threadIdx.x] *= 3; }";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

unsafe fn draw() -> Outcome<[f32; 4]> {
    let (mut generator, mut numbers) = (null_mut(), [0.0; 4]);
    let kind = rand::curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10;
    unsafe {
        rand::curandCreateGeneratorHost(&mut generator, kind).result()?;
        rand::curandSetPseudoRandomGeneratorSeed(generator, 7).result()?;
        rand::curandGenerateUniform(generator, numbers.as_mut_ptr(), 4).result()?;
        let status = rand::curandSetQuasiRandomGeneratorDimensions(generator, 2);
        println!("a wrong call gives {status:?}, {}", status as u32);
        rand::curandDestroyGenerator(generator).result()?;
    }
    Ok(numbers)
}

unsafe fn compile(source: &CStr) -> Result<CString, rtc::nvrtcResult> {
    let (mut program, mut size) = (null_mut(), 0);
    unsafe {
        let mut calls = || {
            rtc::nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).result()?;
            rtc::nvrtcCompileProgram(program, 0, null()).result()?;
            rtc::nvrtcGetPTXSize(program, &mut size).result()?;
            let mut ptx = vec![0u8; size];
            rtc::nvrtcGetPTX(program, ptx.as_mut_ptr().cast()).result().map(|()| ptx)
        };
        let ptx = calls().map_err(|error| error.0);
        assert!(rtc::nvrtcDestroyProgram(&mut program).result().is_ok());
        Ok(CString::from_vec_with_nul(ptx?).unwrap())
    }
}

unsafe fn print_structs() {
    let mut copy: rt::cudaMemcpy3DParms = unsafe { std::mem::zeroed() };
    copy.kind = rt::cudaMemcpyKind::cudaMemcpyDefault;
    let inner = size_of::<cu::CUDA_RESOURCE_DESC_st__bindgen_ty_1>();
    println!("kind {} in {} bytes, and a union of {inner}", copy.kind as u32, size_of_val(&copy));
}

unsafe fn print_nccl() {
    let (mut version, mut id) = (0, nc::ncclUniqueId { internal: [0; 128] });
    let config: nc::ncclConfig_v22800 = unsafe { std::mem::zeroed() };
    unsafe {
        assert!(nc::ncclGetVersion(&mut version).result().is_ok());
        assert!(nc::ncclGetUniqueId(&mut id).result().is_ok());
        let unopened = nc::ncclGroupEnd();
        println!("NCCL {version} gives {unopened:?}; {} {:?}", config.blocking, nc::ncclRedOp_t::ncclAvg);
    }
}

unsafe fn print_cudnn() -> Outcome<()> {
    let (mut images, mut size) = (null_mut(), 0);
    let (layout, half) = (dnn::cudnnTensorFormat_t::CUDNN_TENSOR_NHWC, dnn::cudnnDataType_t::CUDNN_DATA_HALF);
    unsafe {
        dnn::cudnnCreateTensorDescriptor(&mut images).result()?;
        dnn::cudnnSetTensor4dDescriptor(images, layout, half, 1, 2, 3, 4).result()?;
        dnn::cudnnGetTensorSizeInBytes(images, &mut size).result()?;
        println!("cuDNN {} has {size} bytes of {half:?}", dnn::cudnnGetVersion());
    }
    Ok(())
}

unsafe fn print_solvers() {
    let (mut version, mut options, mut matrix) = (0, null_mut(), null_mut());
    unsafe {
        solver::cusolverGetVersion(&mut version).result().unwrap();
        solver::cusolverDnCreateSyevjInfo(&mut options).result().unwrap();
        let tuned = solver::cusolverDnXsyevjSetTolerance(options, 1e-3);
        println!("cuSOLVER {version} gives {tuned:?} for {}", solver::cusolverEigMode_t::CUSOLVER_EIG_MODE_VECTOR as u32);
        sparse::cusparseCreateMatDescr(&mut matrix).result().unwrap();
        sparse::cusparseSetMatIndexBase(matrix, sparse::cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ONE).result().unwrap();
        println!("cuSPARSE counts from {:?}", sparse::cusparseGetMatIndexBase(matrix));
    }
}

unsafe fn scaled_norm(ptx: &CStr, numbers: &[f32; 4]) -> Outcome<f32> {
    let (mut context, mut stream, mut module) = (null_mut(), null_mut(), null_mut());
    let (mut kernel, mut handle, mut x, mut norm) = (null_mut(), null_mut(), 0, 0.0);
    unsafe {
        cu::cuInit(0).result()?;
        cu::cuDevicePrimaryCtxRetain(&mut context, 0).result()?;
        cu::cuCtxSetCurrent(context).result()?;
        let flags = cu::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        cu::cuStreamCreate(&mut stream, flags).result()?;
        cu::cuMemAlloc_v2(&mut x, 16).result()?;
        cu::cuMemcpyHtoDAsync_v2(x, numbers.as_ptr().cast(), 16, stream).result()?;
        cu::cuModuleLoadData(&mut module, ptx.as_ptr().cast()).result()?;
        cu::cuModuleGetFunction(&mut kernel, module, c"scale".as_ptr()).result()?;
        let mut arguments: [*mut c_void; 1] = [(&raw mut x).cast()];
        cu::cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut())
            .result()?;
        blas::cublasCreate_v2(&mut handle).result()?;
        blas::cublasSetStream_v2(handle, stream as blas::cudaStream_t).result()?;
        blas::cublasSnrm2_v2(handle, 4, x as *const f32, 1, &mut norm).result()?;
        rt::cudaStreamSynchronize(stream as rt::cudaStream_t).result()?;
    }
    Ok(norm)
}

fn main() -> Outcome<()> {
    unsafe {
        let mut version = 0;
        rt::cudaRuntimeGetVersion(&mut version).result()?;
        println!("runtime {version}, cuBLASLt {}", lt::cublasLtGetVersion());
        fft::cufftGetVersion(&mut version).result()?;
        let (kind, number) = (fft::cufftType::CUFFT_R2C, fft::float2 { x: 1.0, y: 2.0 });
        println!("cuFFT {version}: {kind:?} gives {} + {}i", number.x, number.y);
        print_structs();
        print_solvers();
        print_nccl();
        print_cudnn()?;
        let numbers = draw()?;
        println!("{numbers:?}");
        let ptx = compile(KERNEL).unwrap();
        println!("{}", ptx.to_str()?.lines().find(|line| line.contains(".entry")).unwrap());
        println!("bad source gives {:?}", compile(c"oops").unwrap_err());
        match cu::is_culib_present() {
            true => println!("norm {}", scaled_norm(&ptx, &numbers)?),
            false => println!("no driver"),
        }
    }
    Ok(())
}
