//! Each argument is a file to `dlopen`, `<library>=<file>` for `load_from`, or the name of a check.
//! Prints the name of each check that passes, with the CUDA major version or 0, and then lists the
//! mapped files.

#![allow(unused_imports)]

use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::status::Check;
use gpu_compute_sys::*;

const RTLD_LAZY_AND_GLOBAL: c_int = 0x101;

unsafe extern "C" {
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
}

fn main() {
    for argument in std::env::args().skip(1) {
        match argument.split_once('=') {
            Some(("cudnn", file)) => drop(unsafe { cudnn::load_from(file) }.unwrap()),
            Some(("cublas", file)) => drop(unsafe { cublas::load_from(file) }.unwrap()),
            Some(("cublasLt", file)) => drop(unsafe { cublas_lt::load_from(file) }.unwrap()),
            _ if argument.starts_with('/') => {
                unsafe { dlopen(CString::new(argument).unwrap().as_ptr(), RTLD_LAZY_AND_GLOBAL) };
            }
            _ => {
                if let Some(major) = unsafe { check(&argument) } {
                    assert_load_agrees(&argument);
                    println!("{argument} {major}");
                }
            }
        }
    }
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    for file in BTreeSet::from_iter(maps.lines().filter_map(|line| Some(&line[line.find('/')?..]))) {
        println!("mapped {file}");
    }
}

/// Asserts that `load()` succeeds for a library whose call worked, unless the driver is too old.
fn assert_load_agrees(check: &str) {
    let outcome = match check {
        "cudart" => cudart::load(),
        "curand" => curand::load(),
        "cublas" => cublas::load(),
        "nccl" => nccl::load(),
        "cudnn" => cudnn::load(),
        _ => return,
    };
    if let Err(error) = outcome {
        assert_eq!(error.kind(), LoadErrorKind::DriverTooOld, "{error}");
    }
}

unsafe fn check(name: &str) -> Option<c_int> {
    let (mut number, major) = (0, cudart::libraryPropertyType::MAJOR_VERSION);
    unsafe {
        match name {
            "cudart" => runtime(),
            "curand" => philox().then_some(0),
            "cublas" => cublas::cublasGetProperty(major, &mut number).result().ok().map(|()| number),
            "nccl" => nccl::ncclGetVersion(&mut number).result().ok().map(|()| 0),
            "cudnn" => Some(cudnn::cudnnGetCudartVersion() as c_int / 1000).filter(|it| *it > 0),
            "cudnn-descriptor" => {
                cudnn::cudnnCreateConvolutionDescriptor(&mut null_mut()).result().ok().and(check("cudnn"))
            }
            "cudnn-engines" => finalize_tensor().ok().map(|()| 0),
            #[cfg(feature = "cufft")]
            "cufft" => cufft::cufftGetVersion(&mut number).result().ok().map(|()| 0),
            #[cfg(feature = "cusolver")]
            "cusolver" => cusolver::cusolverGetVersion(&mut number).result().ok().map(|()| 0),
            #[cfg(feature = "cusparse")]
            "cusparse" => cusparse::cusparseGetProperty(major, &mut number).result().ok().map(|()| 0),
            #[cfg(feature = "nvrtc")]
            "nvrtc" => compile().ok().map(|()| 0),
            #[cfg(feature = "nvjitlink")]
            "nvjitlink" => nvjitlink::nvJitLinkVersion(&mut 0, &mut 0).result().ok().map(|()| 0),
            _ => panic!("{name} is no check"),
        }
    }
}

fn runtime() -> Option<c_int> {
    use cudart::*;
    let mut version = 0;
    match unsafe { cudaRuntimeGetVersion(&mut version) } {
        cudaError::cudaSuccess => Some(version / 1000),
        cudaError::cudaErrorSharedObjectInitFailed | cudaError::cudaErrorSharedObjectSymbolNotFound => None,
        // CUDA 11 reports its version only with a real driver, so any status from the library
        // passes.
        _ => Some(0),
    }
}

fn philox() -> bool {
    use curand::*;
    let (mut generator, mut words) = (null_mut(), [0; 4]);
    let (kind, ok) = (curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10, curandStatus::CURAND_STATUS_SUCCESS);
    let is_ok = unsafe {
        curandCreateGeneratorHost(&mut generator, kind) == ok
            && curandGenerate(generator, words.as_mut_ptr(), words.len()) == ok
    };
    is_ok && words == [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]
}

/// Finalizes a tensor descriptor, which makes cuDNN load its engine libraries.
fn finalize_tensor() -> Result<(), cudnn::cudnnStatus_t> {
    use cudnn::{cudnnBackendAttributeName_t as Name, cudnnBackendAttributeType_t as Type, *};
    let (mut tensor, numbers) = (null_mut(), [16i64; 4]);
    unsafe {
        cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t::CUDNN_BACKEND_TENSOR_DESCRIPTOR, &mut tensor).result()?;
        let float = cudnnDataType_t::CUDNN_DATA_FLOAT;
        cudnnBackendSetAttribute(tensor, Name::CUDNN_ATTR_TENSOR_DATA_TYPE, Type::CUDNN_TYPE_DATA_TYPE, 1, (&raw const float).cast()).result()?;
        for (name, count) in [
            (Name::CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, 1),
            (Name::CUDNN_ATTR_TENSOR_DIMENSIONS, 4),
            (Name::CUDNN_ATTR_TENSOR_STRIDES, 4),
            (Name::CUDNN_ATTR_TENSOR_UNIQUE_ID, 1),
        ] {
            cudnnBackendSetAttribute(tensor, name, Type::CUDNN_TYPE_INT64, count, numbers.as_ptr().cast()).result()?;
        }
        cudnnBackendFinalize(tensor).result()
    }
}

/// Compiles a kernel, which makes NVRTC load its builtins library.
#[cfg(feature = "nvrtc")]
fn compile() -> Result<(), nvrtc::nvrtcResult> {
    let mut program = null_mut();
    unsafe {
        nvrtc::nvrtcCreateProgram(&mut program, c"__global__ void k() {}".as_ptr(), null(), 0, null(), null()).result()?;
        nvrtc::nvrtcCompileProgram(program, 0, null()).result()
    }
}
