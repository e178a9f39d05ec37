//! NVRTC, which needs no GPU.

use std::ffi::CStr;

use gpu_compute_sys::nvrtc::{self, *};

use super::setup::{AFFINE, compile};

#[test]
fn a_kernel_compiles_to_a_cubin() {
    let cubin = compile(AFFINE, 80).unwrap();
    assert!(cubin.starts_with(b"\x7FELF"));
    assert!(cubin.windows(12).any(|bytes| bytes == b".text.affine"));
}

#[test]
fn an_error_is_in_the_log() {
    let log = compile(c"__global__ void broken() { undeclared = 1; }", 80).unwrap_err();
    assert!(
        log.starts_with("NVRTC_ERROR_COMPILATION: ") && log.contains("\"undeclared\""),
        "{log}"
    );
}

#[test]
fn a_function_that_the_release_lacks_returns_a_status() {
    let library = nvrtc::load().unwrap();
    println!("NVRTC {}", library.version().unwrap());
    let (major, program) = (library.version().unwrap().major, std::ptr::null_mut());
    let answers = unsafe {
        [
            ("nvrtcGetLTOIRSize", major >= 12, nvrtcGetLTOIRSize(program, &mut 0)),
            ("nvrtcGetNVVMSize", major < 13, nvrtcGetNVVMSize(program, &mut 0)),
        ]
    };
    for (name, is_there, status) in answers {
        assert_eq!(library.has(name), is_there, "{name}");
        let expected =
            if is_there { "NVRTC_ERROR_INVALID_PROGRAM" } else { "NVRTC_ERROR_INTERNAL_ERROR" };
        assert_eq!(status.to_string(), expected);
        assert_eq!(unsafe { CStr::from_ptr(nvrtcGetErrorString(status)) }.to_str(), Ok(expected));
    }
}
