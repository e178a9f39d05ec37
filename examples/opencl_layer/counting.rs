//! A dispatch table whose functions count a call and pass it on.

use std::ffi::c_void;
use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use gpu_compute_sys::opencl::cl_icd_dispatch;

const POINTER: usize = size_of::<*const c_void>();
pub const SLOTS: usize = size_of::<cl_icd_dispatch>() / POINTER;

/// The table of the next layer, or of the loader itself.
static NEXT: OnceLock<cl_icd_dispatch> = OnceLock::new();
static COUNTS: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

/// A pointer to a function with any number of parameters.
trait Function {
    /// One of the same type that counts, and then calls what `NEXT` has at `OFFSET`.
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
        /// The counting table, or `None` if there is one already.
        pub fn in_front_of(next: cl_icd_dispatch) -> Option<cl_icd_dispatch> {
            NEXT.set(next).ok()?;
            // The loader passes over a slot that stays `None`.
            let mut table = cl_icd_dispatch::default();
            $(table.$function =
                next.$function.map(Function::counting::<{ offset_of!(cl_icd_dispatch, $function) }>);
            )*
            Some(table)
        }

        pub fn counts() -> impl Iterator<Item = (&'static str, u64)> {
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
