//! Compares the documented type of each core query with the size that the driver reports.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::offers::require;
use crate::support::{Session, check, create};

const SOURCE: &CStr = c"kernel void run(global int *x) { *x = 1; }";

/// Queries where a driver writes four bytes instead of the specified eight, as the docs warn.
const KNOWN_SHORT_RESULTS: [(&str, &str); 4] = [
    ("Portable Computing Language", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"),
    ("NVIDIA CUDA", "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES"),
    ("NVIDIA CUDA", "CL_QUEUE_DEVICE_DEFAULT"),
    ("NVIDIA CUDA", "CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE"),
];

/// The errors by which a driver says that a query is unknown, or does not apply to the object.
const REFUSALS: [cl_int; 5] = [
    CL_INVALID_VALUE,
    CL_INVALID_OPERATION,
    CL_INVALID_COMMAND_QUEUE,
    CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    CL_PROFILING_INFO_NOT_AVAILABLE,
];

/// Whether a value of the reported size can be of this type.
trait Value {
    fn fits(size: usize) -> bool;
}

impl<T> Value for T {
    fn fits(size: usize) -> bool {
        size == size_of::<T>()
    }
}

impl<T> Value for [T] {
    fn fits(size: usize) -> bool {
        size % size_of::<T>() == 0
    }
}

impl Value for CStr {
    fn fits(size: usize) -> bool {
        size > 0
    }
}

struct Query {
    function: &'static str,
    name: &'static str,
    number: cl_uint,
    is_text: bool,
    fits: fn(usize) -> bool,
}

macro_rules! values {
    ($($owner:ident { $($name:ident: $ty:ty $(=> $remark:literal)?,)* })*) => {
        [$($(Query {
            function: stringify!($owner),
            name: stringify!($name),
            number: $name,
            is_text: stringify!($ty) == "CStr",
            fits: <$ty>::fits,
        },)*)*]
    };
}

/// Calls a `clGet*Info` function with these as its last four arguments.
type Get<'a> = &'a dyn Fn(cl_uint, usize, *mut c_void, *mut usize) -> cl_int;

/// Returns the problems in the results of `function`, and prints the queries that it rejected.
fn faults(function: &str, get: Get) -> Vec<String> {
    let queries = include!("query_types.in");
    let (mut answered, mut refused, mut faults) = (0, Vec::new(), Vec::new());
    for query in queries.iter().filter(|query| query.function == function) {
        let mut size = 0;
        let status = get(query.number, 0, null_mut(), &mut size);
        if status != CL_SUCCESS {
            assert!(REFUSALS.contains(&status), "{} returned the error {status}", query.name);
            refused.push(query.name);
            continue;
        }
        answered += 1;
        if !(query.fits)(size) {
            faults.push(format!("{} takes {size} bytes", query.name));
        }
        if query.is_text && size > 0 {
            let mut text = vec![1u8; size];
            check(get(query.number, size, text.as_mut_ptr().cast(), null_mut()));
            if text.last() != Some(&0) {
                faults.push(format!("{} does not end in NUL", query.name));
            }
        }
    }
    println!("  {function}: {answered} answered, refused {refused:?}");
    faults.extend((answered == 0).then(|| format!("{function} answers nothing")));
    faults
}

macro_rules! faults {
    ($function:ident($($object:expr),*)) => {
        faults(stringify!($function), &|query, size, out, needed| unsafe {
            $function($($object,)* query, size, out, needed)
        })
    };
}

fn expect_none(faults: &[Vec<String>]) -> Outcome {
    assert_eq!(faults.concat(), [""; 0]);
    Ok(())
}

pub fn queries_have_the_documented_types(session: &Session) -> Outcome {
    let (device, buffer) = (session.device.id, session.buffer(&[0]));
    // Intel's runtime forgets a program that only its kernel holds, so avoid `session.build`.
    let program = create(|status| unsafe {
        clCreateProgramWithSource(session.context, 1, &mut SOURCE.as_ptr(), null(), status)
    });
    let options = c"-cl-kernel-arg-info".as_ptr();
    check(unsafe { clBuildProgram(program, 1, &device, options, None, null_mut()) });
    let kernel = create(|status| unsafe { clCreateKernel(program, c"run".as_ptr(), status) });
    let event = unsafe { session.launch(kernel, &[buffer], 1) };
    check(unsafe { clFinish(session.queue) });
    let mut faults = [
        faults!(clGetPlatformInfo(session.device.platform)),
        faults!(clGetDeviceInfo(device)),
        faults!(clGetContextInfo(session.context)),
        faults!(clGetCommandQueueInfo(session.queue)),
        faults!(clGetMemObjectInfo(buffer)),
        faults!(clGetProgramInfo(program)),
        faults!(clGetProgramBuildInfo(program, device)),
        faults!(clGetKernelInfo(kernel)),
        faults!(clGetKernelArgInfo(kernel, 0)),
        faults!(clGetKernelWorkGroupInfo(kernel, device)),
        faults!(clGetEventInfo(event)),
        faults!(clGetEventProfilingInfo(event)),
    ];
    unsafe {
        check(clReleaseEvent(event));
        check(clReleaseMemObject(buffer));
        check(clReleaseKernel(kernel));
        check(clReleaseProgram(program));
    }
    let platform = session.device.platform_name();
    for (_, query) in KNOWN_SHORT_RESULTS.iter().filter(|(driver, _)| *driver == platform) {
        let known = format!("{query} takes 4 bytes");
        faults.iter_mut().for_each(|faults| faults.retain(|fault| *fault != known));
    }
    expect_none(&faults)
}

pub fn image_queries_have_the_documented_types(session: &Session) -> Outcome {
    require(session.device.info::<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE, "images")?;
    let context = session.context;
    let format =
        cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_FLOAT };
    let image = create(|status| unsafe {
        clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 4, 4, 0, null_mut(), status)
    });
    let sampler = create(|status| unsafe {
        clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, status)
    });
    let faults = [faults!(clGetImageInfo(image)), faults!(clGetSamplerInfo(sampler))];
    check(unsafe { clReleaseMemObject(image) });
    check(unsafe { clReleaseSampler(sampler) });
    expect_none(&faults)
}

pub fn pipe_queries_have_the_documented_types(session: &Session) -> Outcome {
    session.device.require_version(2, 0)?;
    require(session.device.info::<cl_uint>(CL_DEVICE_MAX_PIPE_ARGS) > 0, "pipes")?;
    let pipe = create(|status| unsafe { clCreatePipe(session.context, 0, 4, 16, null(), status) });
    let faults = [faults!(clGetPipeInfo(pipe))];
    check(unsafe { clReleaseMemObject(pipe) });
    expect_none(&faults)
}

pub fn sub_group_queries_have_the_documented_types(session: &Session) -> Outcome {
    session.device.require_version(2, 1)?;
    require(session.device.info::<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0, "sub-groups")?;
    // This value serves both as a one-dimensional local size and as a count of sub-groups.
    let input: usize = 1;
    let (device, kernel) = (session.device.id, session.build(SOURCE).unwrap());
    let faults = faults("clGetKernelSubGroupInfo", &|query, _, _, needed| unsafe {
        // The buffer's size says how many dimensions are wanted, so a buffer is required.
        let mut value: usize = 0;
        let (size, out) = (size_of_val(&value), (&raw mut value).cast());
        let input = (&raw const input).cast();
        clGetKernelSubGroupInfo(kernel, device, query, size, input, size, out, needed)
    });
    check(unsafe { clReleaseKernel(kernel) });
    expect_none(&[faults])
}
