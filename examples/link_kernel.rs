//! Compiles two device functions and a kernel separately, links them, and runs the kernel.

use std::error::Error;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::driver::*;
use gpu_compute_sys::nvjitlink::*;
use gpu_compute_sys::nvrtc::*;
use gpu_compute_sys::status::Check;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The sources, each with a file name to show in the logs.
const SOURCES: [(&CStr, &CStr); 3] = [
    (c"square.cu", c"__device__ int square(int x) { return x * x; }"),
    (c"increment.cu", c"__device__ int increment(int x) { return x + 1; }"),
    (
        c"kernel.cu",
        cr#"__device__ int square(int), increment(int);
        extern "C" __global__ void fill(int *out) { out[threadIdx.x] = increment(square(threadIdx.x)); }"#,
    ),
];

fn main() -> Outcome<()> {
    use CUdevice_attribute as Attribute;
    let (mut device, mut major, mut minor) = (0, 0, 0);
    let (mut context, mut module, mut fill) = (null_mut(), null_mut(), null_mut());
    let (mut on_gpu, mut numbers): (CUdeviceptr, [c_int; 6]) = (0, [0; 6]);
    unsafe {
        cuInit(0).result()?;
        cuDeviceGet(&mut device, 0).result()?;
        for (number, attribute) in [
            (&mut major, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
            (&mut minor, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        ] {
            cuDeviceGetAttribute(number, attribute, device).result()?;
        }
        let cubin = link(&CString::new(format!("-arch=sm_{major}{minor}"))?)?;

        cuDevicePrimaryCtxRetain(&mut context, device).result()?;
        cuCtxSetCurrent(context).result()?;
        cuModuleLoadData(&mut module, cubin.as_ptr().cast()).result()?;
        cuModuleGetFunction(&mut fill, module, c"fill".as_ptr()).result()?;
        cuMemAlloc(&mut on_gpu, size_of_val(&numbers)).result()?;
        let mut argument: *mut c_void = (&raw mut on_gpu).cast();
        let threads = numbers.len() as u32;
        cuLaunchKernel(fill, 1, 1, 1, threads, 1, 1, 0, null_mut(), &mut argument, null_mut())
            .result()?;
        cuMemcpyDtoH(numbers.as_mut_ptr().cast(), on_gpu, size_of_val(&numbers)).result()?;

        cuMemFree(on_gpu).result()?;
        cuModuleUnload(module).result()?;
        cuDevicePrimaryCtxRelease(device).result()?;
    }
    println!("x² + 1: {numbers:?}");
    assert_eq!(numbers, [1, 2, 5, 10, 17, 26]);
    Ok(())
}

/// Compiles and links `SOURCES` into a cubin. With `-lto` the linker optimizes across its inputs,
/// and so can inline the two functions.
fn link(target: &CStr) -> Outcome<Vec<u8>> {
    let (mut linker, mut size) = (null_mut(), 0);
    unsafe {
        nvJitLinkCreate(&mut linker, 2, [c"-lto".as_ptr(), target.as_ptr()].as_mut_ptr())
            .result()?;
        for (name, source) in SOURCES {
            let code = compile(name, source, target)?;
            let kind = nvJitLinkInputType::NVJITLINK_INPUT_LTOIR;
            nvJitLinkAddData(linker, kind, code.as_ptr().cast(), code.len(), name.as_ptr())
                .result()?;
        }
        if let Err(status) = nvJitLinkComplete(linker).result() {
            nvJitLinkGetErrorLogSize(linker, &mut size).result()?;
            let mut log = vec![0u8; size + 1];
            nvJitLinkGetErrorLog(linker, log.as_mut_ptr().cast()).result()?;
            return Err(format!("{status}: {:?}", CStr::from_bytes_until_nul(&log)?).into());
        }
        nvJitLinkGetLinkedCubinSize(linker, &mut size).result()?;
        let mut cubin = vec![0u8; size];
        nvJitLinkGetLinkedCubin(linker, cubin.as_mut_ptr().cast()).result()?;
        nvJitLinkDestroy(&mut linker).result()?;
        Ok(cubin)
    }
}

/// Compiles `source` to LTO IR.
fn compile(name: &CStr, source: &CStr, target: &CStr) -> Outcome<Vec<u8>> {
    let options = [c"-dlto", c"-rdc=true", target].map(CStr::as_ptr);
    let (mut program, mut size) = (null_mut(), 0);
    unsafe {
        nvrtcCreateProgram(&mut program, source.as_ptr(), name.as_ptr(), 0, null(), null())
            .result()?;
        nvrtcCompileProgram(program, options.len() as c_int, options.as_ptr()).result()?;
        nvrtcGetLTOIRSize(program, &mut size).result()?;
        let mut code = vec![0u8; size];
        nvrtcGetLTOIR(program, code.as_mut_ptr().cast()).result()?;
        nvrtcDestroyProgram(&mut program).result()?;
        Ok(code)
    }
}
