use gpu_compute_sys::{cublas, cublas::*, cublas_lt, cublas_xt, cudart, curand, curand::*};

#[test]
fn curand_method_is_exactly_as_promised() {
    use curandMethod::*;
    // No wildcard, so this stops compiling if the enum changes.
    let number = |method| match method {
        CURAND_CHOOSE_BEST => 0,
        CURAND_ITR => 1,
        CURAND_KNUTH => 2,
        CURAND_HITR => 3,
        CURAND_M1 => 4,
        CURAND_M2 => 5,
        CURAND_BINARY_SEARCH => 6,
        CURAND_DISCRETE_GAUSS => 7,
        CURAND_REJECTION => 8,
        CURAND_DEVICE_API => 9,
        CURAND_FAST_REJECTION => 10,
        CURAND_3RD => 11,
        CURAND_DEFINITION => 12,
        CURAND_POISSON => 13,
    };
    for value in 0..14 {
        let method = curandMethod::try_from(value).unwrap();
        assert_eq!((number(method), method as u32), (value, value));
    }
    assert_eq!(
        curandMethod::try_from(14).unwrap_err().to_string(),
        "14 is not a value of curandMethod"
    );
}

#[test]
fn side_mode_is_exactly_as_promised() {
    let sides = [0, 1].map(|value| match cublasSideMode_t::try_from(value).unwrap() {
        cublasSideMode_t::CUBLAS_SIDE_LEFT => "left",
        cublasSideMode_t::CUBLAS_SIDE_RIGHT => "right",
    });
    assert_eq!(sides, ["left", "right"]);
    assert!(cublasSideMode_t::try_from(2).is_err());
    assert!(cublasSideMode_t::CUBLAS_SIDE_LEFT < cublasSideMode_t::CUBLAS_SIDE_RIGHT);
}

#[test]
fn aliases_and_negative_values_work() {
    assert!(matches!(cublasOperation_t::CUBLAS_OP_C, cublasOperation_t::CUBLAS_OP_HERMITAN));
    assert_eq!(cublasGemmAlgo_t::try_from(-1i32), Ok(cublasGemmAlgo_t::CUBLAS_GEMM_DFALT));
    assert_eq!(format!("{:?}", cublasGemmAlgo_t::CUBLAS_GEMM_DFALT), "CUBLAS_GEMM_DEFAULT");
}

#[test]
fn newtypes_print_their_name_or_their_number() {
    assert_eq!(format!("{:?}", curandStatus_t(105)), "CURAND_STATUS_LENGTH_NOT_MULTIPLE");
    assert_eq!(
        format!("{:?} {:#x?}", cublasStatus_t(9999), cudart::cudaError_t(0xABCD)),
        "9999 0xabcd"
    );
}

#[test]
fn flags_have_the_bit_operators() {
    use cublas_lt::cublasLtEpilogue_t as Epilogue;
    let (relu, bias) = (Epilogue::CUBLASLT_EPILOGUE_RELU, Epilogue::CUBLASLT_EPILOGUE_BIAS);
    let mut both = relu;
    both |= bias;
    assert_eq!(both, Epilogue::CUBLASLT_EPILOGUE_RELU_BIAS);
    assert_eq!([both & bias, both ^ relu, both & !relu], [bias; 3]);
}

#[test]
fn shared_types_are_defined_once() {
    fn same<T: 'static, U: 'static>() -> bool {
        std::any::TypeId::of::<T>() == std::any::TypeId::of::<U>()
    }
    assert!(same::<curand::cudaStream_t, cublas_lt::cudaStream_t>());
    assert!(same::<curand::libraryPropertyType, cublas::libraryPropertyType>());
    assert!(same::<cublas::cudaDataType, cudart::cudaDataType_t>());
    assert!(same::<cublas_xt::cuComplex, cudart::cuComplex>());
    assert!(same::<cublas::__half, cudart::__half>());
    assert!(same::<cublas_lt::cublasStatus_t, cublas_xt::cublasStatus_t>());
    assert_eq!([align_of::<cuComplex>(), align_of::<cuDoubleComplex>()], [8, 16]);
}
