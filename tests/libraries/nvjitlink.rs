//! nvJitLink, with NVRTC's output as its input.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use gpu_compute_sys::nvjitlink::{self, *};
use gpu_compute_sys::nvrtc::{self, *};

use crate::support::Status;

const TARGET: &CStr = c"-arch=sm_80";
const TRIPLE: &CStr = c"__device__ int triple(int x) { return 3 * x; }";
const KERNEL: &CStr = cr#"__device__ int triple(int);
    extern "C" __global__ void fill(int *out) { out[threadIdx.x] = triple(threadIdx.x); }"#;

fn lto_ir(source: &CStr) -> Vec<u8> {
    let options = [c"-dlto", c"-rdc=true", TARGET].map(CStr::as_ptr);
    let (mut program, mut size) = (null_mut(), 0);
    unsafe {
        nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).check();
        nvrtcCompileProgram(program, 3, options.as_ptr()).check();
        nvrtcGetLTOIRSize(program, &mut size).check();
        let mut code = vec![0u8; size];
        nvrtcGetLTOIR(program, code.as_mut_ptr().cast()).check();
        nvrtcDestroyProgram(&mut program).check();
        code
    }
}

/// Returns the cubin, or the linker's log as the error.
fn link(sources: &[&CStr]) -> Result<Vec<u8>, String> {
    let (mut linker, mut size) = (null_mut(), 0);
    unsafe {
        nvJitLinkCreate(&mut linker, 2, [c"-lto".as_ptr(), TARGET.as_ptr()].as_mut_ptr()).check();
        for code in sources.iter().map(|source| lto_ir(source)) {
            let (kind, data) = (nvJitLinkInputType::NVJITLINK_INPUT_LTOIR, code.as_ptr());
            nvJitLinkAddData(linker, kind, data.cast(), code.len(), c"input".as_ptr()).check();
        }
        let outcome = if nvJitLinkComplete(linker) == nvJitLinkResult::NVJITLINK_SUCCESS {
            nvJitLinkGetLinkedCubinSize(linker, &mut size).check();
            let mut cubin = vec![0u8; size];
            nvJitLinkGetLinkedCubin(linker, cubin.as_mut_ptr().cast()).check();
            Ok(cubin)
        } else {
            nvJitLinkGetErrorLogSize(linker, &mut size).check();
            let mut log = vec![0u8; size + 1];
            nvJitLinkGetErrorLog(linker, log.as_mut_ptr().cast()).check();
            Err(String::from_utf8_lossy(&log).into_owned())
        };
        nvJitLinkDestroy(&mut linker).check();
        outcome
    }
}

#[test]
fn nvrtcs_output_is_linked_to_a_cubin() {
    let cubin = link(&[KERNEL, TRIPLE]).unwrap();
    assert!(cubin.starts_with(b"\x7FELF"));
    assert!(cubin.windows(10).any(|bytes| bytes == b".text.fill"));
}

#[test]
fn a_function_that_no_input_has_is_in_the_log() {
    let log = link(&[KERNEL]).unwrap_err();
    assert!(log.contains("triple"), "{log}");
}

#[test]
fn it_is_no_older_than_nvrtc_and_has_the_names_that_c_writes() {
    let library = nvjitlink::load().unwrap();
    let (own, compilers) = (library.version().unwrap(), nvrtc::load().unwrap().version().unwrap());
    println!("nvJitLink {own}");
    assert!(own.major == compilers.major && own >= compilers, "{own} {compilers}");
    assert!(library.has("nvJitLinkCreate") && !library.has("nvJitLinkNothing"));
}

/// cuFFT opens nvJitLink itself, to link the callback.
#[test]
#[ignore = "needs an NVIDIA GPU"]
#[cfg(feature = "cufft")]
fn cufft_runs_a_callback_that_nvrtc_compiled() {
    use crate::cufft::{assert_close, complex_values, direct_sum, interleaved};
    use crate::support::Buffer;
    use gpu_compute_sys::cufft::*;

    let code = lto_ir(
        c"__device__ double2 twice(void *in, unsigned long long at, void *, void *) {
            double2 value = ((double2 *)in)[at];
            return { 2 * value.x, 2 * value.y };
        }",
    );
    let (signal, mut plan) = (complex_values(64), 0);
    let numbers = Buffer::from(&interleaved(&signal));
    unsafe {
        cufftCreate(&mut plan).check();
        let (name, kind) = (c"twice".as_ptr(), cufftXtCallbackType::CUFFT_CB_LD_COMPLEX_DOUBLE);
        cufftXtSetJITCallback(plan, name, code.as_ptr().cast(), code.len(), kind, null_mut())
            .check();
        cufftMakePlan1d(plan, 64, cufftType::CUFFT_Z2Z, 1, &mut 0).check();
        cufftExecZ2Z(plan, numbers.pointer.cast(), numbers.pointer.cast(), CUFFT_FORWARD).check();
    }
    let doubled = Vec::from_iter(signal.iter().map(|it| 2.0 * it));
    assert_close(&numbers.to_vec(), &interleaved(&direct_sum(&doubled, 64, CUFFT_FORWARD)), 1e-11);
    unsafe { cufftDestroy(plan) }.check();
}
