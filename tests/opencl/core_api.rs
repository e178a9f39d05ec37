//! The functions of OpenCL itself.

use std::ffi::c_void;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use gpu_compute_sys::opencl::*;

use crate::Outcome;
use crate::cl::{Session, check, create, value};
use crate::offers::require;

pub static CLINFO: LazyLock<Option<String>> = LazyLock::new(|| {
    let listing = Command::new("clinfo").arg("--raw").output().ok()?;
    Some(String::from_utf8_lossy(&listing.stdout).into_owned())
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
    assert_eq!(qualifiers, Ok(CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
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
        let status = value(|size, out, needed| {
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, size, out, needed)
        });
        assert!(matches!(status, Ok(CL_QUEUED | CL_SUBMITTED)), "{status:?}");

        check(clSetUserEventStatus(gate, CL_COMPLETE));
        check(clWaitForEvents(1, &event));
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(CL_COMPLETE));
        let [start, end] = [CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END].map(|moment| {
            value::<cl_ulong>(|size, out, needed| {
                clGetEventProfilingInfo(event, moment, size, out, needed)
            })
            .unwrap()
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

fn require_3_1(session: &Session) -> Outcome {
    let version: cl_version = session.device.info(CL_DEVICE_NUMERIC_VERSION);
    require(version >= CL_MAKE_VERSION(3, 1, 0), "a device of OpenCL 3.1")
}

pub fn opencl_3_1_gives_a_uuid(session: &Session) -> Outcome {
    require_3_1(session)?;
    assert_ne!(session.device.info::<[u8; CL_UUID_SIZE]>(CL_DEVICE_UUID), [0; CL_UUID_SIZE]);
    Ok(())
}

pub fn opencl_3_1_suggests_a_work_size(session: &Session) -> Outcome {
    const FUNCTION: &str = "clGetKernelSuggestedLocalWorkSize";
    require_3_1(session)?;
    let address = load().unwrap().symbol(FUNCTION).ok_or("needs a loader of OpenCL 3.1")?;
    // Intel's runtime 2026.2.1 leaves this slot of its table null, and the loader would jump to it.
    let table: &cl_icd_dispatch = unsafe { *session.queue.cast() };
    let is_loaders_table = *table.clGetPlatformIDs_icd2_tag() == CL_ICD2_TAG_KHR;
    let is_there = is_loaders_table || table.clGetKernelSuggestedLocalWorkSize.is_some();
    require(is_there, "a function that the driver's dispatch table lacks")?;
    // A plain call would not link to an older loader.
    let suggest: clGetKernelSuggestedLocalWorkSize_fn = unsafe { std::mem::transmute(address) };
    #[cfg(loaded = "OpenCL")]
    let suggest = suggest.and(Some(clGetKernelSuggestedLocalWorkSize));

    let (kernel, mut local) = (session.build(c"kernel void run() {}").unwrap(), 0);
    check(unsafe { suggest.unwrap()(session.queue, kernel, 1, null(), &96, &mut local) });
    assert!((1..=96).contains(&local), "{local}");
    Ok(())
}

pub fn fp_config_agrees_with_clinfo(session: &Session) -> Outcome {
    let listing = CLINFO.as_ref().ok_or("needs clinfo")?;
    // Each line starts with the tag of its device, such as `[POCL/0]`.
    let name = session.device.name();
    let line = listing
        .lines()
        .find(|line| line.contains("CL_DEVICE_NAME") && line.contains(name.trim()))
        .ok_or("clinfo does not see this device")?;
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
        // clinfo shows this one for single precision only.
        let is_shown = |flag: &FPConfig| {
            *flag != FPConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT
                || precision == CL_DEVICE_SINGLE_FP_CONFIG
        };
        let decoded: Vec<FPConfig> =
            session.device.fp_config(precision).iter().filter(is_shown).collect();
        assert_eq!(decoded, expected, "{label}");
    }
    assert!(!session.device.fp_config(CL_DEVICE_SINGLE_FP_CONFIG).is_empty());
    Ok(())
}
