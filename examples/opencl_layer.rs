//! An OpenCL layer that counts a program's calls, and prints the counts when the program ends.
//!
//! ```sh
//! cargo build --example opencl_layer
//! OPENCL_LAYERS=target/debug/examples/libopencl_layer.so clinfo --list
//! ```
//!
//! In a crate of its own it is `src/lib.rs`, with `crate-type = ["cdylib"]`.

use std::ffi::{c_int, c_void};
use std::mem::offset_of;
use std::ptr::null;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_compute_sys::opencl::*;

const POINTER: usize = size_of::<*const c_void>();
const SLOTS: usize = size_of::<cl_icd_dispatch>() / POINTER;

/// The dispatch table of the next layer, or of the ICD loader itself.
static NEXT: OnceLock<cl_icd_dispatch> = OnceLock::new();
static COUNTS: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

unsafe extern "C" {
    fn atexit(callback: extern "C" fn()) -> c_int;
}

// The ICD loader finds these functions by name, so nothing else checks their signatures.
const _: clGetLayerInfo_fn = Some(clGetLayerInfo);
const _: clInitLayer_fn = Some(clInitLayer);
const _: clInitLayerWithProperties_fn = Some(clInitLayerWithProperties);
const _: clDeinitLayer_fn = Some(clDeinitLayer);

#[unsafe(no_mangle)]
unsafe extern "system" fn clGetLayerInfo(
    name: cl_layer_info,
    room: usize,
    out: *mut c_void,
    needed: *mut usize,
) -> cl_int {
    let answer: &[u8] = match name {
        CL_LAYER_API_VERSION => &CL_LAYER_API_VERSION_100.to_ne_bytes(),
        CL_LAYER_NAME => c"call counter".to_bytes_with_nul(),
        _ => return CL_INVALID_VALUE,
    };
    if !out.is_null() {
        if room < answer.len() {
            return CL_INVALID_VALUE;
        }
        unsafe { out.cast::<u8>().copy_from(answer.as_ptr(), answer.len()) };
    }
    if let Some(needed) = unsafe { needed.as_mut() } {
        *needed = answer.len();
    }
    CL_SUCCESS
}

/// The entry point for older ICD loaders, which never call `clDeinitLayer`.
#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayer(
    next_length: cl_uint,
    next: *const cl_icd_dispatch,
    own_length: *mut cl_uint,
    own: *mut *const cl_icd_dispatch,
) -> cl_int {
    let status = unsafe { clInitLayerWithProperties(next_length, next, own_length, own, null()) };
    if status == CL_SUCCESS {
        unsafe { atexit(print_counts) };
    }
    status
}

#[unsafe(no_mangle)]
unsafe extern "system" fn clInitLayerWithProperties(
    next_length: cl_uint,
    next: *const cl_icd_dispatch,
    own_length: *mut cl_uint,
    own: *mut *const cl_icd_dispatch,
    _properties: *const cl_layer_properties,
) -> cl_int {
    static OWN: OnceLock<cl_icd_dispatch> = OnceLock::new();
    if next.is_null() || own_length.is_null() || own.is_null() {
        return CL_INVALID_VALUE;
    }
    // An older ICD loader has a shorter table, so `*next` could read past its end.
    let (length, mut copy) = (SLOTS.min(next_length as usize), cl_icd_dispatch::default());
    unsafe { (&raw mut copy).cast::<*const c_void>().copy_from(next.cast(), length) };
    // The counts are global, so they can serve only one ICD loader.
    let Some(table) = counting_table(copy) else { return CL_INVALID_OPERATION };
    unsafe { (*own_length, *own) = (length as cl_uint, OWN.get_or_init(|| table)) };
    CL_SUCCESS
}

#[unsafe(no_mangle)]
extern "system" fn clDeinitLayer() -> cl_int {
    print_counts();
    CL_SUCCESS
}

extern "C" fn print_counts() {
    for (function, count) in counts().filter(|(_, count)| *count > 0) {
        eprintln!("{count:>8} {function}");
    }
}

/// A pointer to a function with any number of parameters.
trait Function {
    /// Returns a function of the same type that counts the call, and then forwards it to the slot
    /// of `NEXT` at `OFFSET`.
    fn counting<const OFFSET: usize>(self) -> Self;
}

macro_rules! impl_function {
    ($($argument:ident: $Type:ident),*) => {
        impl<$($Type,)* R> Function for unsafe extern "system" fn($($Type),*) -> R {
            fn counting<const OFFSET: usize>(self) -> Self {
                unsafe extern "system" fn call<const OFFSET: usize, $($Type,)* R>(
                    $($argument: $Type),*
                ) -> R {
                    COUNTS[OFFSET / POINTER].fetch_add(1, Ordering::Relaxed);
                    let table: *const cl_icd_dispatch = NEXT.get().expect("it is set first");
                    // `self` came from this slot, so the slot holds a function of this type.
                    unsafe {
                        let next: unsafe extern "system" fn($($Type),*) -> R =
                            *table.byte_add(OFFSET).cast();
                        next($($argument),*)
                    }
                }
                call::<OFFSET, $($Type,)* R>
            }
        }
        impl_function!(@shorter $($argument: $Type),*);
    };
    (@shorter) => {};
    (@shorter $_argument:ident: $_Type:ident $(, $argument:ident: $Type:ident)*) => {
        impl_function!($($argument: $Type),*);
    };
}

impl_function!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L, m: M, n: N);

macro_rules! count {
    ($($function:ident)*) => {
        /// Returns a table whose functions count and forward each call, or `None` if called twice.
        fn counting_table(next: cl_icd_dispatch) -> Option<cl_icd_dispatch> {
            NEXT.set(next).ok()?;
            // The ICD loader skips this layer for any slot that stays `None`.
            let mut table = cl_icd_dispatch::default();
            $(table.$function =
                next.$function.map(Function::counting::<{ offset_of!(cl_icd_dispatch, $function) }>);
            )*
            Some(table)
        }

        fn counts() -> impl Iterator<Item = (&'static str, u64)> {
            [$((stringify!($function), offset_of!(cl_icd_dispatch, $function))),*]
                .into_iter()
                .map(|(name, offset)| (name, COUNTS[offset / POINTER].load(Ordering::Relaxed)))
        }
    };
}

count! {
    clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext
    clCreateContextFromType clRetainContext clReleaseContext clGetContextInfo clCreateCommandQueue
    clRetainCommandQueue clReleaseCommandQueue clGetCommandQueueInfo clSetCommandQueueProperty
    clCreateBuffer clCreateImage2D clCreateImage3D clRetainMemObject clReleaseMemObject
    clGetSupportedImageFormats clGetMemObjectInfo clGetImageInfo clCreateSampler clRetainSampler
    clReleaseSampler clGetSamplerInfo clCreateProgramWithSource clCreateProgramWithBinary
    clRetainProgram clReleaseProgram clBuildProgram clUnloadCompiler clGetProgramInfo
    clGetProgramBuildInfo clCreateKernel clCreateKernelsInProgram clRetainKernel clReleaseKernel
    clSetKernelArg clGetKernelInfo clGetKernelWorkGroupInfo clWaitForEvents clGetEventInfo
    clRetainEvent clReleaseEvent clGetEventProfilingInfo clFlush clFinish clEnqueueReadBuffer
    clEnqueueWriteBuffer clEnqueueCopyBuffer clEnqueueReadImage clEnqueueWriteImage
    clEnqueueCopyImage clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage clEnqueueMapBuffer
    clEnqueueMapImage clEnqueueUnmapMemObject clEnqueueNDRangeKernel clEnqueueTask
    clEnqueueNativeKernel clEnqueueMarker clEnqueueWaitForEvents clEnqueueBarrier
    clGetExtensionFunctionAddress clCreateFromGLBuffer clCreateFromGLTexture2D
    clCreateFromGLTexture3D clCreateFromGLRenderbuffer clGetGLObjectInfo clGetGLTextureInfo
    clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clGetGLContextInfoKHR
    clGetDeviceIDsFromD3D10KHR clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR
    clCreateFromD3D10Texture3DKHR clEnqueueAcquireD3D10ObjectsKHR clEnqueueReleaseD3D10ObjectsKHR
    clSetEventCallback clCreateSubBuffer clSetMemObjectDestructorCallback clCreateUserEvent
    clSetUserEventStatus clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
    clCreateSubDevicesEXT clRetainDeviceEXT clReleaseDeviceEXT clCreateEventFromGLsyncKHR
    clCreateSubDevices clRetainDevice clReleaseDevice clCreateImage
    clCreateProgramWithBuiltInKernels clCompileProgram clLinkProgram clUnloadPlatformCompiler
    clGetKernelArgInfo clEnqueueFillBuffer clEnqueueFillImage clEnqueueMigrateMemObjects
    clEnqueueMarkerWithWaitList clEnqueueBarrierWithWaitList
    clGetExtensionFunctionAddressForPlatform clCreateFromGLTexture clGetDeviceIDsFromD3D11KHR
    clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR clCreateFromD3D11Texture3DKHR
    clCreateFromDX9MediaSurfaceKHR clEnqueueAcquireD3D11ObjectsKHR clEnqueueReleaseD3D11ObjectsKHR
    clGetDeviceIDsFromDX9MediaAdapterKHR clEnqueueAcquireDX9MediaSurfacesKHR
    clEnqueueReleaseDX9MediaSurfacesKHR clCreateFromEGLImageKHR clEnqueueAcquireEGLObjectsKHR
    clEnqueueReleaseEGLObjectsKHR clCreateEventFromEGLSyncKHR clCreateCommandQueueWithProperties
    clCreatePipe clGetPipeInfo clSVMAlloc clSVMFree clEnqueueSVMFree clEnqueueSVMMemcpy
    clEnqueueSVMMemFill clEnqueueSVMMap clEnqueueSVMUnmap clCreateSamplerWithProperties
    clSetKernelArgSVMPointer clSetKernelExecInfo clGetKernelSubGroupInfoKHR clCloneKernel
    clCreateProgramWithIL clEnqueueSVMMigrateMem clGetDeviceAndHostTimer clGetHostTimer
    clGetKernelSubGroupInfo clSetDefaultDeviceCommandQueue clSetProgramReleaseCallback
    clSetProgramSpecializationConstant clCreateBufferWithProperties clCreateImageWithProperties
    clSetContextDestructorCallback clGetKernelSuggestedLocalWorkSize
}
