//! Compiles only if the items of `later_core.h` and `later_extensions.h` are bound as shown.

use gpu_compute_sys::opencl::*;

const _: [cl_later_flags; 3] = [CL_LATER_FAST, CL_LATER_FIXED_SIZE, CL_LATER_ALL];
const _: [u8; CL_LATER_KEY_SIZE] = [0; 32];
const _: cl_kernel_work_group_info = CL_KERNEL_LATER_SIZE;
const _: cl_int = CL_INVALID_LATER_SIZE;
const _: cl_later_properties = CL_LATER_LIST_END;
const _: unsafe extern "system" fn(cl_kernel, cl_later_flags) -> cl_int = clLater;
const _: fn(cl_khr_later) -> clLaterKHR_fn = |table| table.clLaterKHR;
const _: fn(cl_khr_terminate_context) -> clResumeContextKHR_fn = |table| table.clResumeContextKHR;
const _: () = assert!(CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION == CL_MAKE_VERSION(0, 9, 8));
