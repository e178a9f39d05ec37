//! cuBLAS beyond the classic routines, and cuBLASXt.

use std::ffi::CStr;
use std::ptr::null_mut;

use gpu_compute_sys::cublas::cublasOperation_t::CUBLAS_OP_N as PLAIN;
use gpu_compute_sys::{cublas::*, cublas_xt::*, cudart::*, curand::*};

use crate::matrix::{Element, Handle, Matrix};
use crate::support::{Buffer, Status};

#[test]
fn a_null_handle_returns_a_status_with_a_name() {
    let status = unsafe { cublasSetMathMode(null_mut(), cublasMath_t::CUBLAS_DEFAULT_MATH) };
    assert_eq!(status, cublasStatus_t::CUBLAS_STATUS_NOT_INITIALIZED);
    assert_eq!(
        unsafe { CStr::from_ptr(cublasGetStatusName(status)) }.to_str(),
        Ok(&*format!("{status:?}"))
    );
}

#[test]
fn a_handle_is_created_exactly_if_there_is_a_gpu() {
    let mut handle = Handle(null_mut());
    let expected = match crate::support::gpu_count() {
        Ok(_) => cublasStatus_t::CUBLAS_STATUS_SUCCESS,
        Err(_) => cublasStatus_t::CUBLAS_STATUS_NOT_INITIALIZED,
    };
    assert_eq!(unsafe { cublasCreate(&mut handle.0) }, expected);
}

#[test]
fn both_names_are_one_function() {
    assert_eq!(
        std::any::type_name_of_val(&cublasSgemm),
        std::any::type_name_of_val(&cublasSgemm_v2)
    );
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_math_mode_comes_back_with_its_flag() {
    let handle = Handle::new();
    let mode = cublasMath_t::CUBLAS_TF32_TENSOR_OP_MATH
        | cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    let mut read = cublasMath_t::CUBLAS_DEFAULT_MATH;
    unsafe {
        cublasSetMathMode(handle.0, mode).check();
        cublasGetMathMode(handle.0, &mut read).check();
    }
    assert_eq!((read, format!("{read:?}")), (mode, "19".into()));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn hgemm() {
    let (handle, (m, n, k)) = (Handle::new(), (16, 8, 24));
    let (a, b) = (Matrix::random::<__half>(m, k, 1), Matrix::random::<__half>(k, n, 2));
    let (da, db, dc) = (a.upload(), b.upload(), Buffer::from(&[__half::default(); 16 * 8]));
    let (one, zero) = (__half { __x: 0x3C00 }, __half { __x: 0 });
    assert_eq!(one.widen(), 1.0.into());
    unsafe {
        cublasHgemm(
            handle.0, PLAIN, PLAIN, m, n, k, &one, da.pointer, m, db.pointer, k, &zero, dc.pointer,
            m,
        )
    }
    .check();
    (&a * &b).assert_is(&dc.to_vec());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn bf16_strided_batched_gemm_ex() {
    let (handle, (m, n, k)) = (Handle::new(), (16, 8, 24));
    let a = [1, 2, 3].map(|seed| Matrix::random::<__nv_bfloat16>(m, k, seed));
    let b = [4, 5, 6].map(|seed| Matrix::random::<__nv_bfloat16>(k, n, seed));
    let [da, db] = [&a, &b]
        .map(|all| Buffer::from(&all.each_ref().map(Matrix::narrow::<__nv_bfloat16>).concat()));
    let (dc, alpha, beta) = (Buffer::from(&[0f32; 3 * 16 * 8]), 2f32, 0f32);
    #[rustfmt::skip]
    let status = unsafe {
        cublasGemmStridedBatchedEx(
            handle.0, PLAIN, PLAIN, m, n, k, (&raw const alpha).cast(),
            da.pointer.cast(), cudaDataType::CUDA_R_16BF, m, (m * k).into(),
            db.pointer.cast(), cudaDataType::CUDA_R_16BF, k, (k * n).into(), (&raw const beta).cast(),
            dc.pointer.cast(), cudaDataType::CUDA_R_32F, m, (m * n).into(),
            3, cublasComputeType_t::CUBLAS_COMPUTE_32F, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        )
    };
    status.check();
    for (batch, c) in dc.to_vec().chunks(16 * 8).enumerate() {
        (&a[batch] * &b[batch] * 2.0.into()).assert_is(c);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU and CUDA 12"]
fn a_64_bit_call_writes_a_64_bit_index() {
    let (handle, mut values) = (Handle::new(), crate::support::random_values(100_000, 1));
    values[77_777] = -2.0;
    let (x, mut index) = (Buffer::from(&values), -1i64);
    unsafe { cublasIsamax_64(handle.0, 100_000, x.pointer, 1, &mut index) }.check();
    assert_eq!(index, 77_778);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn xt_multiplies_host_memory_in_tiles() {
    let (m, n, k) = (100, 70, 90);
    let (a, b) = (Matrix::random::<f64>(m, k, 1), Matrix::random::<f64>(k, n, 2));
    let (host_a, host_b, mut c, mut handle) =
        (a.narrow(), b.narrow(), vec![0.0; 100 * 70], null_mut());
    let [m, n, k] = [m, n, k].map(|size| size as usize);
    unsafe {
        cublasXtCreate(&mut handle).check();
        cublasXtDeviceSelect(handle, 1, &mut 0).check();
        cublasXtSetBlockDim(handle, 32).check();
        cublasXtDgemm(
            handle,
            PLAIN,
            PLAIN,
            m,
            n,
            k,
            &1.0,
            host_a.as_ptr(),
            m,
            host_b.as_ptr(),
            k,
            &0.0,
            c.as_mut_ptr(),
            m,
        )
        .check();
        cublasXtDestroy(handle).check();
    }
    (&a * &b).assert_is(&c);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn curand_feeds_cublas_on_one_stream() {
    const COUNT: usize = 1 << 20;
    let (handle, kind) = (Handle::new(), curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10);
    let (mut stream, mut device, mut host, mut x) =
        (null_mut(), null_mut(), null_mut(), null_mut());
    let (mut sum, mut on_host) = (0.0, vec![0.0; COUNT]);
    unsafe {
        cudaStreamCreateWithFlags(&mut stream, cudaStreamNonBlocking).check();
        curandCreateGenerator(&mut device, kind).check();
        curandSetStream(device, stream).check();
        cublasSetStream(handle.0, stream).check();
        cudaMallocAsync(&mut x, COUNT * 8, stream).check();
        curandGenerateUniformDouble(device, x.cast(), COUNT).check();
        cublasDasum(handle.0, COUNT as i32, x.cast(), 1, &mut sum).check();
        cudaFreeAsync(x, stream).check();
        cudaStreamSynchronize(stream).check();
        curandDestroyGenerator(device).check();
        drop(handle);
        cudaStreamDestroy(stream).check();

        curandCreateGeneratorHost(&mut host, kind).check();
        curandGenerateUniformDouble(host, on_host.as_mut_ptr(), COUNT).check();
        curandDestroyGenerator(host).check();
    }
    assert!((sum - on_host.iter().sum::<f64>()).abs() < 1e-5, "{sum}");
}
