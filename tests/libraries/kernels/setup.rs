use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::{cudart::*, driver::*, nvrtc::*};

use crate::support::Status;

pub const AFFINE: &CStr =
    cr#"extern "C" __global__ void affine(float *x, float scale, float shift) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = x[i] * scale + shift;
}"#;

/// Makes the runtime's context current on this thread, which driver API calls need.
pub fn use_the_runtimes_context() {
    unsafe { cudaFree(null_mut()) }.check();
}

pub fn attribute(which: cudaDeviceAttr) -> i32 {
    let mut value = -1;
    unsafe { cudaDeviceGetAttribute(&mut value, which, 0) }.check();
    value
}

pub fn runtime_version() -> i32 {
    let mut version = 0;
    unsafe { cudaRuntimeGetVersion(&mut version) }.check();
    version
}

/// Returns the cubin, or the compiler's log as the error.
pub fn compile(source: &CStr, architecture: i32) -> Result<Vec<u8>, String> {
    let option = CString::new(format!("-arch=sm_{architecture}")).unwrap();
    let (mut program, mut size) = (null_mut(), 0);
    unsafe {
        nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null()).check();
        let status = nvrtcCompileProgram(program, 1, &option.as_ptr());
        let is_compiled = status == nvrtcResult::NVRTC_SUCCESS;
        (if is_compiled { nvrtcGetCUBINSize } else { nvrtcGetProgramLogSize })(program, &mut size)
            .check();
        let mut output = vec![0u8; size];
        (if is_compiled { nvrtcGetCUBIN } else { nvrtcGetProgramLog })(
            program,
            output.as_mut_ptr().cast(),
        )
        .check();
        nvrtcDestroyProgram(&mut program).check();
        if is_compiled {
            Ok(output)
        } else {
            Err(format!("{status}: {}", String::from_utf8_lossy(&output)))
        }
    }
}

pub fn cubin_for_the_device(source: &CStr) -> Vec<u8> {
    let major = attribute(cudaDeviceAttr::cudaDevAttrComputeCapabilityMajor);
    let minor = attribute(cudaDeviceAttr::cudaDevAttrComputeCapabilityMinor);
    compile(source, major * 10 + minor).unwrap()
}

pub fn kernel(source: &CStr, name: &CStr) -> CUfunction {
    let (mut module, mut kernel) = (null_mut(), null_mut());
    unsafe {
        cuModuleLoadData(&mut module, cubin_for_the_device(source).as_ptr().cast()).check();
        cuModuleGetFunction(&mut kernel, module, name.as_ptr()).check();
    }
    kernel
}

/// Returns the pointer that a kernel launch takes for one argument.
pub fn argument<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}
