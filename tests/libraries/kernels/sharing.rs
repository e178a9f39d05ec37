//! Sharing a buffer with OpenGL, in an EGL context that needs no display.

use std::ffi::{CStr, c_char, c_void};
use std::mem::{transmute, transmute_copy};
use std::ptr::{null, null_mut};

use gpu_compute_sys::{cudart::*, driver::*};

use super::setup::{AFFINE, argument, kernel, use_the_runtimes_context};
use crate::support::Status;

const EGL_PLATFORM_DEVICE_EXT: u32 = 0x313F;
const EGL_CUDA_DEVICE_NV: i32 = 0x323A;
const EGL_OPENGL_API: u32 = 0x30A2;
const GL_ARRAY_BUFFER: u32 = 0x8892;
const GL_DYNAMIC_DRAW: u32 = 0x88E8;

type Handle = *mut c_void;

/// Calls a function of EGL or OpenGL.
macro_rules! call {
    ($name:literal($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {
        transmute::<Handle, unsafe extern "C" fn($($ty),*) $(-> $result)?>(address($name))($($argument),*)
    };
}

unsafe fn address(name: &CStr) -> Handle {
    unsafe {
        let egl = libloading::Library::new("libEGL.so.1").expect("install libegl1");
        let find: Handle = *egl.get(b"eglGetProcAddress").unwrap();
        std::mem::forget(egl);
        let find: unsafe extern "C" fn(*const c_char) -> Handle = transmute_copy(&find);
        Some(find(name.as_ptr())).filter(|it| !it.is_null()).expect("EGL has the function")
    }
}

/// Makes an OpenGL context current on CUDA's first device, and returns a buffer holding `values`.
unsafe fn opengl_buffer(values: &[f32; 4]) -> u32 {
    let (mut devices, mut count, mut buffer) = ([null_mut(); 16], 0, 0);
    unsafe {
        call!(c"eglQueryDevicesEXT"(16 => i32, devices.as_mut_ptr() => *mut Handle, &mut count => *mut i32) -> u32);
        let device = devices[..count as usize].iter().find(|device| {
            let mut number = -1;
            call!(c"eglQueryDeviceAttribEXT"(**device => Handle, EGL_CUDA_DEVICE_NV => i32, &mut number => *mut isize) -> u32);
            number == 0
        });
        let device = *device.expect("EGL sees NVIDIA's GPU");
        let display = call!(c"eglGetPlatformDisplayEXT"(EGL_PLATFORM_DEVICE_EXT => u32, device => Handle, null() => *const i32) -> Handle);
        call!(c"eglInitialize"(display => Handle, &mut 0 => *mut i32, &mut 0 => *mut i32) -> u32);
        call!(c"eglBindAPI"(EGL_OPENGL_API => u32) -> u32);
        let none = null_mut();
        let context = call!(c"eglCreateContext"(display => Handle, none => Handle, none => Handle, null() => *const i32) -> Handle);
        assert!(!context.is_null());
        let is_current = call!(c"eglMakeCurrent"(display => Handle, none => Handle, none => Handle, context => Handle) -> u32);
        assert_eq!(is_current, 1);
        call!(c"glGenBuffers"(1 => i32, &mut buffer => *mut u32));
        call!(c"glBindBuffer"(GL_ARRAY_BUFFER => u32, buffer => u32));
        call!(c"glBufferData"(GL_ARRAY_BUFFER => u32, 16 => isize, values.as_ptr() => *const f32, GL_DYNAMIC_DRAW => u32));
    }
    buffer
}

unsafe fn read_with_opengl() -> [f32; 4] {
    let mut values = [0.0; 4];
    unsafe {
        call!(c"glGetBufferSubData"(GL_ARRAY_BUFFER => u32, 0 => isize, 16 => isize, values.as_mut_ptr() => *mut f32));
    }
    values
}

unsafe fn double_and_add_one(values: CUdeviceptr) {
    let mut arguments = [argument(&values), argument(&2f32), argument(&1f32)];
    let (affine, none) = (kernel(AFFINE, c"affine"), null_mut());
    unsafe {
        cuLaunchKernel(affine, 1, 1, 1, 4, 1, 1, 0, none, arguments.as_mut_ptr(), null_mut())
    }
    .check();
}

#[test]
#[ignore = "needs an NVIDIA GPU, with its EGL driver and libEGL"]
fn a_kernel_changes_an_opengl_buffer_through_the_runtime_and_the_driver() {
    use_the_runtimes_context();
    let (mut size, mut count, mut device, stream) = (0, 0, -1, null_mut());
    unsafe {
        let buffer = opengl_buffer(&[1.0, 2.0, 3.0, 4.0]);

        let (mut resource, mut values) = (null_mut(), null_mut());
        cudaGLGetDevices(&mut count, &mut device, 1, cudaGLDeviceList::cudaGLDeviceListAll).check();
        assert_eq!((count, device), (1, 0));
        cudaGraphicsGLRegisterBuffer(&mut resource, buffer, 0).check();
        cudaGraphicsMapResources(1, &mut resource, stream).check();
        cudaGraphicsResourceGetMappedPointer(&mut values, &mut size, resource).check();
        double_and_add_one(values as CUdeviceptr);
        cudaGraphicsUnmapResources(1, &mut resource, stream).check();
        cudaGraphicsUnregisterResource(resource).check();
        assert_eq!((size, read_with_opengl()), (16, [3.0, 5.0, 7.0, 9.0]));

        let (mut resource, mut values, mut device) = (null_mut(), 0, -1);
        cuGLGetDevices(&mut count, &mut device, 1, CUGLDeviceList::CU_GL_DEVICE_LIST_ALL).check();
        assert_eq!((count, device), (1, 0));
        cuGraphicsGLRegisterBuffer(&mut resource, buffer, 0).check();
        cuGraphicsMapResources(1, &mut resource, stream).check();
        cuGraphicsResourceGetMappedPointer(&mut values, &mut size, resource).check();
        double_and_add_one(values);
        cuGraphicsUnmapResources(1, &mut resource, stream).check();
        cuGraphicsUnregisterResource(resource).check();
        assert_eq!(read_with_opengl(), [7.0, 11.0, 15.0, 19.0]);
    }
}
