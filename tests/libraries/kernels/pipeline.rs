//! cuRAND, a kernel of our own and cuBLAS, on one stream.

use std::ffi::c_void;
use std::ptr::null_mut;

use gpu_compute_sys::{cublas::*, cudart, cudart::*, curand::*, driver::*};

use super::setup::{
    AFFINE, argument, cubin_for_the_device, kernel, runtime_version, use_the_runtimes_context,
};
use crate::support::{Buffer, Status, largest_difference};

const N: usize = 64;
const SIZE: u32 = N as u32;

/// Returns the square of a column-major matrix.
fn square_on_cpu(x: &[f32]) -> Vec<f32> {
    let element = |at: usize| (0..N).map(|k| x[at % N + k * N] * x[k + at / N * N]).sum();
    (0..N * N).map(element).collect()
}

/// Generates a random matrix, has `launch` map it to between -1 and 1, squares it, and compares the
/// result with the CPU's.
fn assert_matches_the_cpu(launch: impl FnOnce(cudaStream_t, *mut *mut c_void)) {
    let (x, square, mut on_cpu) =
        (Buffer::from(&[0f32; N * N]), Buffer::from(&[0f32; N * N]), vec![0f32; N * N]);
    let (mut stream, mut generator, mut host_generator, mut blas) =
        (null_mut(), null_mut(), null_mut(), null_mut());
    let (kind, plain, n) =
        (curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10, cublasOperation_t::CUBLAS_OP_N, N as i32);
    unsafe {
        cudaDeviceSynchronize().check();
        cuStreamCreate(&mut stream, CUstream_flags::CU_STREAM_NON_BLOCKING.0).check();
        curandCreateGenerator(&mut generator, kind).check();
        curandSetStream(generator, stream).check();
        cublasCreate(&mut blas).check();
        cublasSetStream(blas, stream).check();

        curandGenerateUniform(generator, x.pointer, N * N).check();
        launch(stream, [argument(&x.pointer), argument(&2f32), argument(&-1f32)].as_mut_ptr());
        cublasSgemm(
            blas,
            plain,
            plain,
            n,
            n,
            n,
            &1.0,
            x.pointer,
            n,
            x.pointer,
            n,
            &0.0,
            square.pointer,
            n,
        )
        .check();
        cudaStreamSynchronize(stream).check();

        curandCreateGeneratorHost(&mut host_generator, kind).check();
        curandGenerateUniform(host_generator, on_cpu.as_mut_ptr(), N * N).check();
        [generator, host_generator].into_iter().for_each(|it| curandDestroyGenerator(it).check());
        cublasDestroy(blas).check();
        cudaStreamDestroy(stream).check();
    }
    on_cpu.iter_mut().for_each(|value| *value = *value * 2.0 - 1.0);
    assert!(largest_difference(&square.to_vec(), &square_on_cpu(&on_cpu)) < 1e-4);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_driver_launches_between_curand_and_cublas() {
    use_the_runtimes_context();
    let affine = kernel(AFFINE, c"affine");
    assert_matches_the_cpu(|stream, arguments| unsafe {
        cuLaunchKernel(affine, SIZE, 1, 1, SIZE, 1, 1, 0, stream, arguments, null_mut()).check();
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_runtime_launches_between_them_from_12_8_and_says_so_before() {
    use_the_runtimes_context();
    let (cubin, mut library, mut affine) = (cubin_for_the_device(AFFINE), null_mut(), null_mut());
    let status = unsafe {
        cudaLibraryLoadData(
            &mut library,
            cubin.as_ptr().cast(),
            null_mut(),
            null_mut(),
            0,
            null_mut(),
            null_mut(),
            0,
        )
    };
    let can_load = runtime_version() >= 12080;
    assert_eq!(cudart::load().unwrap().has("cudaLibraryLoadData"), can_load);
    if can_load {
        status.check();
        unsafe { cudaLibraryGetKernel(&mut affine, library, c"affine".as_ptr()) }.check();
        let size = dim3 { x: SIZE, y: 1, z: 1 };
        assert_matches_the_cpu(|stream, arguments| unsafe {
            cudaLaunchKernel(affine.cast(), size, size, arguments, 0, stream).check();
        });
        unsafe { cudaLibraryUnload(library) }.check();
    } else {
        assert_eq!(status, cudaError::cudaErrorSharedObjectSymbolNotFound);
    }
    assert_eq!(unsafe { cudaGetLastError() }, status);
}
