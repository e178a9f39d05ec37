//! Times the same GPU calls from Rust and from `c/gpu.c`, whose shared library is the first
//! argument. The two alternate on the same handles and data, so that clocks and heat affect both
//! equally. Any further arguments select benchmarks by name.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null, null_mut};
use std::time::Instant;

use gpu_compute_sys::{
    cublas::*, cublas_lt::*, cudart::*, cudnn::*, cufft::*, curand::*, cusolver::*, cusparse::*,
    driver::*, nccl::*, opencl::*,
};

const N: c_int = 8192;
const LU_ORDER: c_int = 2048;
const ELEMENTS: usize = (N * N) as usize;
const WORKSPACE: usize = 32 << 20;
const ROUNDS: usize = 101;
const SINGLE: dim3 = dim3 { x: 1, y: 1, z: 1 };
const EMPTY_KERNEL: &CStr = c".version 7.0 .target sm_70 .address_size 64 .entry empty() { ret; }";

#[repr(C)]
struct Work {
    blas: cublasHandle_t,
    lt: cublasLtHandle_t,
    product: cublasLtMatmulDesc_t,
    layout: cublasLtMatrixLayout_t,
    philox: curandGenerator_t,
    /// One small transform, and a batch of large ones.
    plans: [cufftHandle; 2],
    ranks: ncclComm_t,
    dnn: cudnnHandle_t,
    convolution: cudnnConvolutionDescriptor_t,
    filter: cudnnFilterDescriptor_t,
    /// A small and a large batch.
    images: [cudnnTensorDescriptor_t; 2],
    solver: cusolverDnHandle_t,
    /// The identity is its own LU factorization, so each call gets the same input.
    identity: *mut f32,
    /// `devInfo`, and then the pivots.
    pivots: *mut c_int,
    sparse: cusparseHandle_t,
    /// A small and a large sparse product.
    products: [SparseProduct; 2],
    a: *mut c_void,
    b: *mut c_void,
    c: *mut c_void,
    workspace: *mut c_void,
    queue: cl_command_queue,
    kernel: cl_kernel,
    function: CUfunction,
    runtime_kernel: cudaKernel_t,
    launch: *mut c_void,
}

#[repr(C)]
struct SparseProduct {
    a: cusparseSpMatDescr_t,
    x: cusparseDnVecDescr_t,
    y: cusparseDnVecDescr_t,
}

/// Makes the given number of calls, and returns their statuses OR-ed.
type Loop = unsafe extern "C" fn(&Work, c_int) -> c_int;

macro_rules! loops {
    ($($name:ident, $calls:literal, $amount:expr, $unit:literal, |$w:ident| $call:expr;)*) => {
        /// Each benchmark's name, calls per batch, units of work per call, unit and loop.
        const LOOPS: &[(&str, c_int, f64, &str, Loop)] = &[$({
            unsafe extern "C" fn run($w: &Work, count: c_int) -> c_int {
                (0..count).fold(0, |status, _| status | unsafe { $call } as c_int)
            }
            (stringify!($name), $calls, $amount, $unit, run)
        }),*];
    };
}

const PLAIN: cublasOperation_t = cublasOperation_t::CUBLAS_OP_N;
const FLOAT: ncclDataType_t = ncclDataType_t::ncclFloat;
const SUM: ncclRedOp_t = ncclRedOp_t::ncclSum;
const TERAFLOP: f64 = 2e-12 * ELEMENTS as f64 * N as f64;

#[inline]
unsafe fn convolve(w: &Work, images: cudnnTensorDescriptor_t) -> u32 {
    let [one, zero] = [&1f32, &0f32].map(|it| (it as *const f32).cast());
    let how = cudnnConvolutionFwdAlgo_t::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
    unsafe {
        cudnnConvolutionForward(
            w.dnn,
            one,
            images,
            w.a,
            w.filter,
            w.b,
            w.convolution,
            how,
            w.workspace,
            WORKSPACE,
            zero,
            images,
            w.c,
        )
        .0
    }
}

#[inline]
unsafe fn factorize(w: &Work, n: c_int) -> u32 {
    unsafe {
        cusolverDnSgetrf(
            w.solver,
            n,
            n,
            w.identity,
            LU_ORDER,
            w.workspace.cast(),
            w.pivots.add(1),
            w.pivots,
        )
        .0
    }
}

#[inline]
unsafe fn multiply(w: &Work, &SparseProduct { a, x, y }: &SparseProduct) -> u32 {
    let [one, zero] = [&1f32, &0f32].map(|it| (it as *const f32).cast());
    let plain = cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;
    let (float, how) = (cudaDataType::CUDA_R_32F, cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT);
    unsafe { cusparseSpMV(w.sparse, plain, one, a, x, zero, y, float, how, w.workspace).0 }
}

loops! {
    small_convolution, 500, 1e-3, "k calls/s", |w| convolve(w, w.images[0]);
    large_convolution, 4, 1.0, "calls/s", |w| convolve(w, w.images[1]);
    sgemm, 1, TERAFLOP, "TFLOP/s", |w| cublasSgemm(
        w.blas, PLAIN, PLAIN, N, N, N, &1.0, w.a.cast(), N, w.b.cast(), N, &0.0, w.c.cast(), N
    ).0;
    bf16_matmul, 4, TERAFLOP, "TFLOP/s", |w| cublasLtMatmul(
        w.lt, w.product, (&1f32 as *const f32).cast(), w.a, w.layout, w.b, w.layout,
        (&0f32 as *const f32).cast(), w.c, w.layout, w.c, w.layout, null(), w.workspace, WORKSPACE,
        null_mut()
    ).0;
    philox_fill, 50, 1e-9 * ELEMENTS as f64, "G samples/s",
        |w| curandGenerateUniform(w.philox, w.c.cast(), ELEMENTS).0;
    small_fft, 2000, 1e-3, "k calls/s",
        |w| cufftExecC2C(w.plans[0], w.a.cast(), w.c.cast(), CUFFT_FORWARD).0;
    fft_batch, 20, 1e-6 * N as f64, "M transforms/s",
        |w| cufftExecC2C(w.plans[1], w.a.cast(), w.c.cast(), CUFFT_FORWARD).0;
    small_lu, 100, 1e-3, "k calls/s", |w| factorize(w, 32);
    large_lu, 1, 1.0, "calls/s", |w| factorize(w, LU_ORDER);
    small_spmv, 1000, 1e-3, "k calls/s", |w| multiply(w, &w.products[0]);
    large_spmv, 100, 1e-3, "k calls/s", |w| multiply(w, &w.products[1]);
    small_saxpy, 2000, 1e-3, "k calls/s",
        |w| cublasSaxpy(w.blas, 32, &1.0, w.a.cast(), 1, w.c.cast(), 1).0;
    small_all_reduce, 2000, 1e-3, "k calls/s",
        |w| ncclAllReduce(w.a, w.c, 32, FLOAT, SUM, w.ranks, null_mut()).0;
    large_all_reduce, 50, 4e-9 * ELEMENTS as f64, "GB/s",
        |w| ncclAllReduce(w.a, w.c, ELEMENTS, FLOAT, SUM, w.ranks, null_mut()).0;
    opencl_launch, 2000, 1e-3, "k launches/s",
        |w| clEnqueueNDRangeKernel(w.queue, w.kernel, 1, null(), &32, null(), 0, null(), null_mut());
    driver_launch, 2000, 1e-3, "k launches/s",
        |w| cuLaunchKernel(w.function, 1, 1, 1, 32, 1, 1, 0, null_mut(), null_mut(), null_mut()).0;
    runtime_launch, 2000, 1e-3, "k launches/s",
        |w| cudaLaunchKernel(w.runtime_kernel.cast(), SINGLE, SINGLE, null_mut(), 0, null_mut()).0;
}

fn main() {
    let c_library =
        unsafe { libloading::Library::new(std::env::args_os().nth(1).expect("a path")) };
    let c_library = c_library.expect("the C side loads");
    let Some((device, name)) = nvidias_opencl_device() else {
        eprintln!("The GPU benchmarks need an NVIDIA GPU with its OpenCL driver.");
        std::process::exit(1);
    };
    let work = unsafe { set_up(device) };
    println!("{name}");

    let picked: Vec<String> = std::env::args().skip(2).collect();
    let loops = LOOPS.iter().filter(|it| picked.is_empty() || picked.contains(&it.0.into()));
    for &(name, calls, amount, unit, in_rust) in loops {
        let in_c: Loop =
            *unsafe { c_library.get(name.as_bytes()) }.expect("the C library has this benchmark");
        let rate = |run: Loop| {
            let start = Instant::now();
            let statuses = unsafe {
                [run(&work, calls), cudaDeviceSynchronize().0 as c_int, clFinish(work.queue)]
            };
            assert_eq!(statuses, [0; 3], "{name}");
            f64::from(calls) * amount / start.elapsed().as_secs_f64()
        };
        let round = |_| {
            let [c, rust, rust_again, c_again] = [in_c, in_rust, in_rust, in_c].map(rate);
            ((rust + rust_again) / (c + c_again), (c + c_again) / 2.0)
        };
        let (ratios, c_rates): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).unzip();
        println!(
            "  {name:<18} {:.3}× C, which reached {:.1} {unit}",
            median(ratios),
            median(c_rates)
        );
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Returns the first NVIDIA OpenCL device and its name.
fn nvidias_opencl_device() -> Option<(cl_device_id, String)> {
    let (mut platforms, mut count): ([cl_platform_id; 16], cl_uint) = ([null_mut(); 16], 0);
    unsafe { clGetPlatformIDs(16, platforms.as_mut_ptr(), &mut count) };
    platforms.into_iter().take(count as usize).find_map(|platform| {
        let mut device: cl_device_id = null_mut();
        let status: cl_int =
            unsafe { clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &mut device, null_mut()) };
        let text = |query: cl_device_info| {
            let mut bytes: [u8; 256] = [0; 256];
            unsafe { clGetDeviceInfo(device, query, 256, bytes.as_mut_ptr().cast(), null_mut()) };
            String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
        };
        let is_nvidias: bool = status == CL_SUCCESS && text(CL_DEVICE_VENDOR).contains("NVIDIA");
        is_nvidias.then(|| (device, text(CL_DEVICE_NAME)))
    })
}

/// Creates a queue, and a kernel whose argument is set for 32 work items.
unsafe fn set_up_opencl(device: cl_device_id) -> (cl_command_queue, cl_kernel) {
    const SOURCE: &CStr = c"kernel void run(global int *x) { x[get_global_id(0)] += 1; }";
    let mut statuses: [cl_int; 7] = [CL_SUCCESS; 7];
    unsafe {
        let context: cl_context =
            clCreateContext(null(), 1, &device, None, null_mut(), &mut statuses[0]);
        let queue: cl_command_queue =
            clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &mut statuses[1]);
        let program: cl_program =
            clCreateProgramWithSource(context, 1, &mut SOURCE.as_ptr(), null(), &mut statuses[2]);
        statuses[3] = clBuildProgram(program, 1, &device, null(), None, null_mut());
        let kernel: cl_kernel = clCreateKernel(program, c"run".as_ptr(), &mut statuses[4]);
        let size: usize = 32 * size_of::<cl_int>();
        let buffer: cl_mem =
            clCreateBuffer(context, CL_MEM_READ_WRITE, size, null_mut(), &mut statuses[5]);
        statuses[6] = clSetKernelArg(kernel, 0, size_of::<cl_mem>(), (&raw const buffer).cast());
        assert_eq!(statuses, [CL_SUCCESS; 7]);
        (queue, kernel)
    }
}

/// Sets up 3 × 3 filters that preserve the shape of images with 8 channels.
unsafe fn set_up_cudnn(w: &mut Work) {
    let (float, layout) =
        (cudnnDataType_t::CUDNN_DATA_FLOAT, cudnnTensorFormat_t::CUDNN_TENSOR_NCHW);
    let mode = cudnnConvolutionMode_t::CUDNN_CROSS_CORRELATION;
    let statuses = unsafe {
        [
            cudnnCreate(&mut w.dnn),
            cudnnCreateConvolutionDescriptor(&mut w.convolution),
            cudnnSetConvolution2dDescriptor(w.convolution, 1, 1, 1, 1, 1, 1, mode, float),
            cudnnCreateFilterDescriptor(&mut w.filter),
            cudnnSetFilter4dDescriptor(w.filter, float, layout, 8, 8, 3, 3),
            cudnnCreateTensorDescriptor(&mut w.images[0]),
            cudnnSetTensor4dDescriptor(w.images[0], layout, float, 1, 8, 4, 4),
            cudnnCreateTensorDescriptor(&mut w.images[1]),
            cudnnSetTensor4dDescriptor(w.images[1], layout, float, 32, 8, 512, 512),
        ]
    };
    assert_eq!(statuses, [cudnnStatus_t::CUDNN_STATUS_SUCCESS; 9]);
}

fn upload<T: Copy>(host: &[T]) -> *mut c_void {
    let (mut device, size) = (null_mut(), size_of_val(host));
    let direction = cudaMemcpyKind::cudaMemcpyHostToDevice;
    let statuses = unsafe {
        [cudaMalloc(&mut device, size), cudaMemcpy(device, host.as_ptr().cast(), size, direction)]
    };
    assert_eq!(statuses, [cudaError::cudaSuccess; 2]);
    device
}

/// Creates the operands of a product whose square matrix has 16 evenly spread entries per row.
unsafe fn sparse_product(w: &Work, rows: c_int) -> SparseProduct {
    let offsets = upload(&Vec::from_iter((0..=rows).map(|row| 16 * row)));
    let columns =
        upload(&Vec::from_iter((0..16 * rows).map(|at| at % 16 * (rows / 16) + at / 256)));
    let (rows, float) = (i64::from(rows), cudaDataType::CUDA_R_32F);
    let (index, base) =
        (cusparseIndexType_t::CUSPARSE_INDEX_32I, cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO);
    let (mut a, mut x, mut y) = (null_mut(), null_mut(), null_mut());
    let statuses = unsafe {
        [
            cusparseCreateCsr(
                &mut a,
                rows,
                rows,
                16 * rows,
                offsets,
                columns,
                w.a,
                index,
                index,
                base,
                float,
            )
            .0,
            cusparseCreateDnVec(&mut x, rows, w.b, float).0,
            cusparseCreateDnVec(&mut y, rows, w.c, float).0,
        ]
    };
    assert_eq!(statuses, [0; 3]);
    SparseProduct { a, x, y }
}

unsafe fn set_up_solvers(w: &mut Work) {
    let mut elements: c_int = 0;
    let n: c_int = LU_ORDER;
    w.identity = upload(&Vec::from_iter((0..n * n).map(|at| f32::from(at % (n + 1) == 0)))).cast();
    w.pivots = upload(&[0; 1 + LU_ORDER as usize]).cast();
    unsafe {
        let statuses = [
            cusparseCreate(&mut w.sparse).0,
            cusolverDnCreate(&mut w.solver).0,
            cusolverDnSgetrf_bufferSize(w.solver, n, n, w.identity, n, &mut elements).0,
        ];
        assert!(statuses == [0; 3] && 4 * elements as usize <= WORKSPACE);
        w.products = [32, 1 << 20].map(|rows| sparse_product(w, rows));
    }
}

unsafe fn set_up(device: cl_device_id) -> Work {
    let (compute, n) = (cublasComputeType_t::CUBLAS_COMPUTE_32F, N as u64);
    unsafe {
        let mut w: Work = std::mem::zeroed();
        let (mut library, code) = (null_mut(), EMPTY_KERNEL.as_ptr().cast());
        let statuses = [
            cublasCreate(&mut w.blas).0,
            cublasLtCreate(&mut w.lt).0,
            cublasLtMatmulDescCreate(&mut w.product, compute, cudaDataType::CUDA_R_32F).0,
            cublasLtMatrixLayoutCreate(&mut w.layout, cudaDataType::CUDA_R_16BF, n, n, N.into()).0,
            curandCreateGenerator(&mut w.philox, curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10).0,
            cufftPlan1d(&mut w.plans[0], 32, cufftType::CUFFT_C2C, 1).0,
            cufftPlan1d(&mut w.plans[1], N / 2, cufftType::CUFFT_C2C, N).0,
            // With one rank, no network latency hides the cost of a call.
            ncclCommInitAll(&mut w.ranks, 1, null()).0,
            cudaMalloc(&mut w.a, 4 * ELEMENTS).0,
            cudaMalloc(&mut w.b, 4 * ELEMENTS).0,
            cudaMalloc(&mut w.c, 4 * ELEMENTS).0,
            cudaMalloc(&mut w.workspace, WORKSPACE).0,
            // These bytes are about 0.01 both as `f32` and as bfloat16.
            cudaMemset(w.a, 0x3C, 4 * ELEMENTS).0,
            cudaMemset(w.b, 0x3C, 4 * ELEMENTS).0,
            cudaLibraryLoadData(
                &mut library,
                code,
                null_mut(),
                null_mut(),
                0,
                null_mut(),
                null_mut(),
                0,
            )
            .0,
            cudaLibraryGetKernel(&mut w.runtime_kernel, library, c"empty".as_ptr()).0,
            cuKernelGetFunction(&mut w.function, w.runtime_kernel).0,
        ];
        assert_eq!(statuses, [0; 17]);
        let driver = gpu_compute_sys::driver::load().expect("there is a driver");
        w.launch = driver.symbol("cuLaunchKernel").expect("it can launch").as_ptr();
        set_up_cudnn(&mut w);
        set_up_solvers(&mut w);
        (w.queue, w.kernel) = set_up_opencl(device);
        w
    }
}
