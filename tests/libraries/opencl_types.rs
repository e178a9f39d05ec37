use gpu_compute_sys::opencl::*;

#[test]
fn constants_have_the_type_that_they_are_used_as() {
    let (status, kind, fma, largest): (cl_int, cl_device_type, cl_device_fp_config, cl_float) =
        (CL_SUCCESS, CL_DEVICE_TYPE_GPU, CL_FP_FMA, CL_FLT_MAX);
    assert_eq!((status, kind, fma, largest), (0, 4, 32, f32::MAX));
    assert_eq!(
        (CL_LONG_MAX, CL_ULONG_MAX, CL_CHAR_MIN, CL_DBL_EPSILON),
        (i64::MAX, u64::MAX, i8::MIN, f64::EPSILON)
    );
    assert_eq!((CL_CONTEXT_PLATFORM, CL_COMPLETE, CL_UUID_SIZE_KHR), (0x1084isize, 0i32, 16usize));
    assert_eq!(([0u8; CL_UUID_SIZE].len(), [0u8; CL_LUID_SIZE].len()), (16, 8));
    let capabilities: cl_svm_capabilities_khr = CL_SVM_TYPE_MACRO_HOST_KHR;
    assert_ne!(capabilities & CL_SVM_CAPABILITY_HOST_READ_KHR, 0);
}

#[test]
fn vectors_are_aligned_to_their_size() {
    assert_eq!([align_of::<cl_float2>(), align_of::<cl_int2>(), align_of::<cl_char8>()], [8; 3]);
    assert_eq!(
        [align_of::<cl_float3>(), align_of::<cl_float8>(), align_of::<cl_double16>()],
        [16, 32, 128]
    );
}

#[test]
fn versions_pack_as_the_headers_do() {
    assert_eq!(CL_MAKE_VERSION(0, 9, 8), CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION);
    let version = CL_MAKE_VERSION(3, 1023, 4095);
    assert_eq!(
        [CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version), CL_VERSION_PATCH(version)],
        [3, 1023, 4095]
    );
}
