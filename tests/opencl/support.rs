//! Helpers for queries, and for creating a context with a queue.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::opencl::*;

#[track_caller]
pub fn check(status: cl_int) {
    assert_eq!(status, CL_SUCCESS, "{}", error_name(status).unwrap_or("an unknown error"));
}

/// Calls a function that reports through `errcode_ret`.
#[track_caller]
pub fn create<T>(call: impl FnOnce(*mut cl_int) -> T) -> T {
    let mut status = CL_INVALID_VALUE;
    let created = call(&mut status);
    check(status);
    created
}

/// Reads a string from a `clGet*Info` function. `query` receives the last three arguments.
pub fn text(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> String {
    let mut size = 0;
    check(query(0, null_mut(), &mut size));
    let mut bytes = vec![0u8; size];
    check(query(size, bytes.as_mut_ptr().cast(), null_mut()));
    String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned()
}

/// A type that a driver can fill in.
///
/// # Safety
///
/// Any bytes must be a valid value.
pub unsafe trait Plain: Default {}

unsafe impl Plain for u8 {}
unsafe impl Plain for i32 {}
unsafe impl Plain for u32 {}
unsafe impl Plain for u64 {}
unsafe impl Plain for usize {}
unsafe impl Plain for cl_device_pci_bus_info_khr {}
unsafe impl<T: Plain, const N: usize> Plain for [T; N] where [T; N]: Default {}

/// Reads a value from a `clGet*Info` function. `query` receives the last three arguments.
#[track_caller]
pub fn value<T: Plain>(query: impl FnOnce(usize, *mut c_void, *mut usize) -> cl_int) -> T {
    let mut value = T::default();
    check(query(size_of::<T>(), (&raw mut value).cast(), null_mut()));
    value
}

/// Lists handles with a `clGet*IDs` function. `query` receives the last three arguments, and `none`
/// is the status that means an empty list.
fn list<T>(
    none: cl_int,
    query: impl Fn(cl_uint, *mut *mut T, *mut cl_uint) -> cl_int,
) -> Vec<*mut T> {
    let mut count = 0;
    match query(0, null_mut(), &mut count) {
        status if status == none || (status, count) == (CL_SUCCESS, 0) => return Vec::new(),
        status => check(status),
    }
    let mut handles = vec![null_mut(); count as usize];
    check(query(count, handles.as_mut_ptr(), null_mut()));
    handles
}

#[derive(Clone, Copy)]
pub struct Device {
    pub platform: cl_platform_id,
    pub id: cl_device_id,
}

impl Device {
    /// Returns every device of every platform.
    pub fn all() -> Vec<Device> {
        let platforms = list(CL_PLATFORM_NOT_FOUND_KHR, |room, out, count| unsafe {
            clGetPlatformIDs(room, out, count)
        });
        let devices_of = |platform| {
            let ids = list(CL_DEVICE_NOT_FOUND, |room, out, count| unsafe {
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, out, count)
            });
            ids.into_iter().map(move |id| Device { platform, id })
        };
        platforms.into_iter().flat_map(devices_of).collect()
    }

    #[track_caller]
    pub fn info<T: Plain>(self, name: cl_device_info) -> T {
        value(|size, out, needed| unsafe { clGetDeviceInfo(self.id, name, size, out, needed) })
    }

    pub fn text(self, name: cl_device_info) -> String {
        text(|size, out, needed| unsafe { clGetDeviceInfo(self.id, name, size, out, needed) })
    }

    pub fn platform_name(self) -> String {
        text(|size, out, needed| unsafe {
            clGetPlatformInfo(self.platform, CL_PLATFORM_NAME, size, out, needed)
        })
    }
}

/// A context and a profiling queue for one device.
pub struct Session {
    pub device: Device,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

impl Session {
    pub fn new(device: Device) -> Session {
        let properties = [CL_CONTEXT_PLATFORM, device.platform as cl_context_properties, 0];
        let context = create(|status| unsafe {
            clCreateContext(properties.as_ptr(), 1, &device.id, None, null_mut(), status)
        });
        let queue = create(|status| unsafe {
            clCreateCommandQueue(context, device.id, CL_QUEUE_PROFILING_ENABLE, status)
        });
        Session { device, context, queue }
    }

    /// Builds `source` and returns its kernel `run`, or the build log as the error.
    pub fn build(&self, source: &CStr) -> Result<cl_kernel, String> {
        let device = self.device.id;
        unsafe {
            let program = create(|status| {
                clCreateProgramWithSource(self.context, 1, &mut source.as_ptr(), null(), status)
            });
            let options = c"-cl-kernel-arg-info".as_ptr();
            let kernel = match clBuildProgram(program, 1, &device, options, None, null_mut()) {
                CL_SUCCESS => Ok(create(|status| clCreateKernel(program, c"run".as_ptr(), status))),
                _ => Err(text(|size, out, needed| {
                    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, out, needed)
                })),
            };
            check(clReleaseProgram(program));
            kernel
        }
    }

    pub fn buffer<T: Copy>(&self, host: &[T]) -> cl_mem {
        let (flags, data) =
            (CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, host.as_ptr().cast_mut().cast());
        create(|status| unsafe {
            clCreateBuffer(self.context, flags, size_of_val(host), data, status)
        })
    }

    /// Starts `kernel` on `count` work items, with `buffers` as its first arguments.
    ///
    /// # Safety
    ///
    /// The kernel must stay within its arguments.
    pub unsafe fn launch(&self, kernel: cl_kernel, buffers: &[cl_mem], count: usize) -> cl_event {
        let mut event = null_mut();
        unsafe {
            for (index, buffer) in (0..).zip(buffers) {
                check(clSetKernelArg(
                    kernel,
                    index,
                    size_of::<cl_mem>(),
                    (&raw const *buffer).cast(),
                ));
            }
            check(clEnqueueNDRangeKernel(
                self.queue,
                kernel,
                1,
                null(),
                &count,
                null(),
                0,
                null(),
                &mut event,
            ));
        }
        event
    }

    /// Waits for the queue, copies `buffer` back and releases it.
    ///
    /// # Safety
    ///
    /// `buffer` must be of this context and hold valid `T`s.
    pub unsafe fn take<T>(&self, buffer: cl_mem, host: &mut [T]) {
        let (size, out) = (size_of_val(host), host.as_mut_ptr().cast());
        unsafe {
            check(clEnqueueReadBuffer(
                self.queue,
                buffer,
                CL_BLOCKING,
                0,
                size,
                out,
                0,
                null(),
                null_mut(),
            ));
            check(clReleaseMemObject(buffer));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        unsafe {
            clReleaseCommandQueue(self.queue);
            clReleaseContext(self.context);
        }
    }
}
