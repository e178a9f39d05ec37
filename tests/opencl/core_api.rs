//! Tests of the core OpenCL functions.

use std::ffi::c_void;
use std::io::ErrorKind;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::offers::require;
use crate::support::{Session, check, create, value};

/// What clinfo prints, or `None` if it is not installed.
pub static CLINFO: LazyLock<Option<String>> =
    LazyLock::new(|| match Command::new("clinfo").arg("--raw").output() {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        listing => Some(String::from_utf8_lossy(&listing.unwrap().stdout).into_owned()),
    });

pub fn a_failed_build_has_a_log(session: &Session) -> Outcome {
    let log = session.build(c"kernel void run(global int *x) { *x = no_such_name; }").unwrap_err();
    assert!(log.contains("no_such_name"), "{log}");
    Ok(())
}

pub fn a_struct_of_vectors_is_laid_out_as_in_a_kernel(session: &Session) -> Outcome {
    #[repr(C)]
    #[derive(Clone, Copy, Default)]
    struct Particle(cl_float3, cl_float3, cl_float);
    let source = c"typedef struct { float3 a, b; float c; } P;
        kernel void run(global P *p) { p += get_global_id(0); p->b = 2 * p->a; p->c = sizeof(P); }";
    let mut particles = [1.0, 5.0].map(|x| Particle([x, 2.0, 3.0].into(), Default::default(), 0.0));
    let buffer = session.buffer(&particles);
    unsafe {
        session.launch(session.build(source).unwrap(), &[buffer], 2);
        session.take(buffer, &mut particles);
    }
    assert_eq!((size_of::<Particle>(), particles[1].2), (48, 48.0));
    assert_eq!(particles[1].1[..3], [10.0, 4.0, 6.0]);
    Ok(())
}

pub fn argument_qualifiers_take_eight_bytes(session: &Session) -> Outcome {
    let kernel = session.build(c"kernel void run(global const int *restrict x) {}").unwrap();
    let qualifiers = value::<cl_kernel_arg_type_qualifier>(|size, out, needed| unsafe {
        clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, size, out, needed)
    });
    assert_eq!(qualifiers, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    Ok(())
}

pub fn events_order_profile_and_call_back(session: &Session) -> Outcome {
    unsafe extern "system" fn report(_: cl_event, status: cl_int, sender: *mut c_void) {
        let _ = unsafe { Box::from_raw(sender.cast::<mpsc::Sender<cl_int>>()) }.send(status);
    }
    let kernel =
        session.build(c"kernel void run(global int *x) { x[get_global_id(0)] += 1; }").unwrap();
    let (mut numbers, (sender, receiver)) = ([41; 256], mpsc::channel::<cl_int>());
    let buffer = session.buffer(&numbers);
    unsafe {
        let gate = create(|status| clCreateUserEvent(session.context, status));
        check(clEnqueueBarrierWithWaitList(session.queue, 1, &gate, null_mut()));
        let event = session.launch(kernel, &[buffer], numbers.len());
        check(clSetEventCallback(
            event,
            CL_COMPLETE,
            Some(report),
            Box::into_raw(Box::new(sender)).cast(),
        ));
        let status: cl_int = value(|size, out, needed| {
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, size, out, needed)
        });
        assert!(matches!(status, CL_QUEUED | CL_SUBMITTED), "{status}");

        check(clSetUserEventStatus(gate, CL_COMPLETE));
        check(clWaitForEvents(1, &event));
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(CL_COMPLETE));
        let [start, end] = [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].map(|moment| {
            value::<cl_ulong>(|size, out, needed| {
                clGetEventProfilingInfo(event, moment, size, out, needed)
            })
        });
        assert!(0 < start && start <= end);
        session.take(buffer, &mut numbers);
    }
    assert_eq!(numbers, [42; 256]);
    Ok(())
}

pub fn a_kernel_reads_an_image(session: &Session) -> Outcome {
    require(session.device.info::<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE, "images")?;
    let source = c"kernel void run(read_only image2d_t image, global uint4 *out) {
        int i = get_global_id(0);
        out[i] = read_imageui(image, (int2)(i % 3, i / 3));
    }";
    let mut pixels: Vec<u8> = (100..124).collect();
    let format =
        cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNSIGNED_INT8 };
    let shape = cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE2D,
        image_width: 3,
        image_height: 2,
        ..Default::default()
    };
    let mut read = [cl_uint4::default(); 6];
    let (flags, out) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, session.buffer(&read));
    unsafe {
        let image = create(|status| {
            clCreateImage(
                session.context,
                flags,
                &format,
                &shape,
                pixels.as_mut_ptr().cast(),
                status,
            )
        });
        session.launch(session.build(source).unwrap(), &[image, out], 6);
        session.take(out, &mut read);
    }
    assert!(read.iter().flat_map(|pixel| pixel.s).eq(100..124));
    Ok(())
}

pub fn a_kernel_writes_shared_virtual_memory(session: &Session) -> Outcome {
    session.device.require_version(2, 0)?;
    let offered: cl_device_svm_capabilities = session.device.info(CL_DEVICE_SVM_CAPABILITIES);
    require(offered & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER != 0, "shared virtual memory")?;
    let kernel = session
        .build(c"kernel void run(global int *x) { x[get_global_id(0)] = 3 * get_global_id(0); }")
        .unwrap();
    unsafe {
        let memory = clSVMAlloc(session.context, CL_MEM_READ_WRITE, 16, 0);
        check(clSetKernelArgSVMPointer(kernel, 0, memory));
        session.launch(kernel, &[], 4);
        check(clEnqueueSVMMap(
            session.queue,
            CL_BLOCKING,
            CL_MAP_READ,
            memory,
            16,
            0,
            null(),
            null_mut(),
        ));
        assert_eq!(*memory.cast::<[cl_int; 4]>(), [0, 3, 6, 9]);
        check(clEnqueueSVMUnmap(session.queue, memory, 0, null(), null_mut()));
        check(clFinish(session.queue));
        clSVMFree(session.context, memory);
    }
    Ok(())
}

pub fn opencl_3_1_reports_a_uuid(session: &Session) -> Outcome {
    session.device.require_version(3, 1)?;
    assert_ne!(session.device.info::<[u8; CL_UUID_SIZE]>(CL_DEVICE_UUID), [0; CL_UUID_SIZE]);
    Ok(())
}

pub fn fp_config_agrees_with_clinfo(session: &Session) -> Outcome {
    require(CLINFO.is_some(), "clinfo")?;
    let (listing, device) = (CLINFO.as_ref().unwrap(), session.device);
    // Each line starts with the tag of its device, such as `[POCL/0]`.
    let name = device.text(CL_DEVICE_NAME);
    let line = listing
        .lines()
        .find(|line| line.contains("CL_DEVICE_NAME") && line.contains(name.trim()))
        .expect("clinfo should see this device");
    let tag = line.split(' ').next().unwrap();
    for (label, precision) in [
        ("CL_DEVICE_HALF_FP_CONFIG", CL_DEVICE_HALF_FP_CONFIG),
        ("CL_DEVICE_SINGLE_FP_CONFIG", CL_DEVICE_SINGLE_FP_CONFIG),
        ("CL_DEVICE_DOUBLE_FP_CONFIG", CL_DEVICE_DOUBLE_FP_CONFIG),
    ] {
        let line = listing
            .lines()
            .find(|line| line.starts_with(tag) && line.contains(label))
            .unwrap_or_default();
        let names = line.split(' ').filter_map(|word| word.strip_prefix("CL_FP_"));
        let mut expected: Vec<FPConfig> = names.map(|name| name.parse().unwrap()).collect();
        expected.sort();
        // clinfo shows this flag for single precision only.
        let is_shown = |flag: &FPConfig| {
            *flag != FPConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT
                || precision == CL_DEVICE_SINGLE_FP_CONFIG
        };
        // The half-precision query exists only with `cl_khr_fp16`.
        let is_known = precision != CL_DEVICE_HALF_FP_CONFIG || device.lists("cl_khr_fp16");
        let bits = if is_known { device.info(precision) } else { 0 };
        let decoded: Vec<FPConfig> = FPConfig::values_of(bits).iter().filter(is_shown).collect();
        assert_eq!(decoded, expected, "{label}");
    }
    assert!(!FPConfig::values_of(device.info(CL_DEVICE_SINGLE_FP_CONFIG)).is_empty());
    Ok(())
}
