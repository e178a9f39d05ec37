//! cuSOLVER's factorizations, multiplied out again on the CPU. Each runs in `f32`, in complex `f64`,
//! and in complex `f64` through the API with 64-bit sizes.

use std::ffi::c_void;
use std::ptr::null_mut;

use gpu_compute_sys::cusolver::{self, *};

use crate::matrix::{Element, Matrix, Wide};
use crate::support::{Buffer, Status};

/// Tall matrices have `M` rows, and square ones `N`.
const M: i32 = 70;
const N: i32 = 45;
const M64: i64 = M as i64;
const N64: i64 = N as i64;

/// No element of a residual may exceed this multiple of epsilon, times the largest element of `A`.
const EPSILONS: f64 = 100.0;

const COMPLEX: cudaDataType = cudaDataType::CUDA_C_64F;
const REAL: cudaDataType = cudaDataType::CUDA_R_64F;
const LOWER: cublasFillMode_t = cublasFillMode_t::CUBLAS_FILL_MODE_LOWER;
const VECTORS: cusolverEigMode_t = cusolverEigMode_t::CUSOLVER_EIG_MODE_VECTOR;
/// Asks `gesvd` for as many singular vectors as there are singular values.
const THIN: i8 = b'S' as i8;

trait Precision: Element + Default {
    type Real: Element + Default;
    const EPSILON: f64;
}

impl Precision for f32 {
    type Real = f32;
    const EPSILON: f64 = f32::EPSILON as f64;
}

impl Precision for cuDoubleComplex {
    type Real = f64;
    const EPSILON: f64 = f64::EPSILON;
}

fn handle_and_params() -> (cusolverDnHandle_t, cusolverDnParams_t) {
    let (mut handle, mut params) = (null_mut(), null_mut());
    unsafe { cusolverDnCreate(&mut handle) }.check();
    unsafe { cusolverDnCreateParams(&mut params) }.check();
    (handle, params)
}

fn zeros<T: Copy + Default>(count: i32) -> Buffer<T> {
    Buffer::from(&vec![T::default(); count as usize])
}

/// Asks for the workspace's size, calls the function with it, and returns its `devInfo`.
fn with_workspace<T: Precision>(
    size: impl FnOnce(*mut i32) -> cusolverStatus_t,
    call: impl FnOnce(*mut T, i32, *mut i32) -> cusolverStatus_t,
) -> i32 {
    let (mut count, info) = (0, Buffer::from(&[-99]));
    size(&mut count).check();
    let workspace = zeros::<T>(count);
    call(workspace.pointer, count, info.pointer).check();
    info.to_vec()[0]
}

/// The same for the API with 64-bit sizes, whose two functions start with the same arguments.
macro_rules! with_workspaces {
    ($size:ident, $call:ident($($argument:expr),*)) => {
        with_workspaces!($size($($argument),*), $call($($argument),*))
    };
    ($size:ident($($asked:expr),*), $call:ident($($given:expr),*)) => {{
        let (mut on_device, mut on_host, info) = (0, 0, Buffer::from(&[-99]));
        unsafe { $size($($asked,)* &mut on_device, &mut on_host) }.check();
        let (device, mut host) = (zeros::<u8>(on_device as i32), vec![0u128; on_host.div_ceil(16)]);
        let [device_memory, host_memory]: [*mut c_void; 2] = [device.pointer.cast(), host.as_mut_ptr().cast()];
        unsafe { $call($($given,)* device_memory, on_device, host_memory, on_host, info.pointer) }.check();
        info.to_vec()[0]
    }};
}

#[track_caller]
fn assert_is_product<T: Precision>(a: &Matrix, product: &Matrix) {
    let largest =
        |it: &Matrix| it.values.iter().map(|it| it.norm()).max_by(f64::total_cmp).unwrap();
    let residual = largest(&a.map(|i, j| a.at(i, j) - product.at(i, j)));
    let epsilons = residual / largest(a) / T::EPSILON;
    println!("{}: a residual of {epsilons:.1} epsilons", std::panic::Location::caller());
    assert!(epsilons <= EPSILONS);
}

fn adjoint(a: &Matrix) -> Matrix {
    a.op(cublasOperation_t::CUBLAS_OP_C)
}

fn identity(order: i32) -> Matrix {
    Matrix::new(order as usize, order as usize, |i, j| f64::from(i == j).into())
}

/// `a` with zeros wherever `keeps` is false.
fn part(a: &Matrix, keeps: fn(usize, usize) -> bool) -> Matrix {
    a.map(|i, j| if keeps(i, j) { a.at(i, j) } else { Wide::ZERO })
}

fn positive_definite<T: Precision>() -> Matrix {
    let b = Matrix::random::<T>(N, N, 2);
    let a = &b * &adjoint(&b) + identity(N);
    a.map(|i, j| T::narrow(a.at(i, j)).widen())
}

/// `factorize` returns `devInfo` and the pivots.
fn check_lu<T: Precision>(factorize: impl Fn(*mut T) -> (i32, Vec<i64>)) {
    let mut a = Matrix::random::<T>(N, N, 1);
    let singular = part(&a, |_, column| column != 6).upload::<T>();
    assert_eq!(factorize(singular.pointer).0, 7, "the first zero pivot, counted from 1");

    let buffer = a.upload::<T>();
    let (info, pivots) = factorize(buffer.pointer);
    assert_eq!(info, 0);
    for column in a.values.chunks_mut(N as usize) {
        pivots.iter().enumerate().for_each(|(row, pivot)| column.swap(row, *pivot as usize - 1));
    }
    let factors = Matrix::download(N, &buffer);
    let lower = part(&factors, |i, j| i > j) + identity(N);
    assert_is_product::<T>(&a, &(&lower * &part(&factors, |i, j| i <= j)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn lu_factors_multiply_to_the_matrix_and_a_singular_one_is_reported() {
    let ((h, params), pivots, wide_pivots) =
        (handle_and_params(), zeros::<i32>(N), zeros::<i64>(N));
    let widened = || Vec::from_iter(pivots.to_vec().into_iter().map(i64::from));
    check_lu(|a| unsafe {
        let call = |work, _, info| cusolverDnSgetrf(h, N, N, a, N, work, pivots.pointer, info);
        (with_workspace(|size| cusolverDnSgetrf_bufferSize(h, N, N, a, N, size), call), widened())
    });
    check_lu(|a| unsafe {
        let call = |work, _, info| cusolverDnZgetrf(h, N, N, a, N, work, pivots.pointer, info);
        (with_workspace(|size| cusolverDnZgetrf_bufferSize(h, N, N, a, N, size), call), widened())
    });
    check_lu(|a: *mut cuDoubleComplex| {
        let info = with_workspaces!(
            cusolverDnXgetrf_bufferSize(h, params, N64, N64, COMPLEX, a.cast(), N64, COMPLEX),
            cusolverDnXgetrf(
                h,
                params,
                N64,
                N64,
                COMPLEX,
                a.cast(),
                N64,
                wide_pivots.pointer,
                COMPLEX
            )
        );
        (info, wide_pivots.to_vec())
    });
}

fn check_cholesky<T: Precision>(factorize: impl Fn(*mut T) -> i32) {
    let a = positive_definite::<T>();
    let indefinite = a.map(|i, j| if (i, j) == (4, 4) { -a.at(i, j) } else { a.at(i, j) });
    assert_eq!(factorize(indefinite.upload::<T>().pointer), 5, "the first minor that fails");

    let buffer = a.upload::<T>();
    assert_eq!(factorize(buffer.pointer), 0);
    let lower = part(&Matrix::download(N, &buffer), |i, j| i >= j);
    assert_is_product::<T>(&a, &(&lower * &adjoint(&lower)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_cholesky_factor_multiplies_to_the_matrix_and_an_indefinite_one_is_reported() {
    let (h, params) = handle_and_params();
    check_cholesky(|a| unsafe {
        let call = |work, size, info| cusolverDnSpotrf(h, LOWER, N, a, N, work, size, info);
        with_workspace(|size| cusolverDnSpotrf_bufferSize(h, LOWER, N, a, N, size), call)
    });
    check_cholesky(|a| unsafe {
        let call = |work, size, info| cusolverDnZpotrf(h, LOWER, N, a, N, work, size, info);
        with_workspace(|size| cusolverDnZpotrf_bufferSize(h, LOWER, N, a, N, size), call)
    });
    check_cholesky(|a: *mut cuDoubleComplex| {
        with_workspaces!(
            cusolverDnXpotrf_bufferSize,
            cusolverDnXpotrf(h, params, LOWER, N64, COMPLEX, a.cast(), N64, COMPLEX)
        )
    });
}

fn check_qr<T: Precision>(factorize: impl Fn(*mut T, *mut T) -> i32) {
    let a = Matrix::random::<T>(M, N, 3);
    let (buffer, tau) = (a.upload::<T>(), zeros::<T>(N));
    assert_eq!(factorize(buffer.pointer, tau.pointer), 0);
    let (factors, tau) = (Matrix::download(M, &buffer), tau.to_vec());
    let product = (0..N as usize).rfold(part(&factors, |i, j| i <= j), |product, k| {
        let element = |i, _| if i > k { factors.at(i, k) } else { f64::from(i == k).into() };
        let v = Matrix::new(M as usize, 1, element);
        &v * &(&adjoint(&v) * &product) * -tau[k].widen() + product
    });
    assert_is_product::<T>(&a, &product);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn qr_factors_multiply_to_the_matrix() {
    let (h, params) = handle_and_params();
    check_qr(|a, tau| unsafe {
        let call = |work, size, info| cusolverDnSgeqrf(h, M, N, a, M, tau, work, size, info);
        with_workspace(|size| cusolverDnSgeqrf_bufferSize(h, M, N, a, M, size), call)
    });
    check_qr(|a, tau| unsafe {
        let call = |work, size, info| cusolverDnZgeqrf(h, M, N, a, M, tau, work, size, info);
        with_workspace(|size| cusolverDnZgeqrf_bufferSize(h, M, N, a, M, size), call)
    });
    check_qr(|a: *mut cuDoubleComplex, tau| {
        with_workspaces!(
            cusolverDnXgeqrf_bufferSize,
            cusolverDnXgeqrf(
                h,
                params,
                M64,
                N64,
                COMPLEX,
                a.cast(),
                M64,
                COMPLEX,
                tau.cast(),
                COMPLEX
            )
        )
    });
}

/// Checks that `a = u diag(values) vh`, and that `u` and `vh` are orthonormal.
#[track_caller]
fn assert_decomposes<T: Precision>(a: &Matrix, u: &Matrix, values: &Matrix, vh: &Matrix) {
    assert_is_product::<T>(a, &(&u.map(|i, j| u.at(i, j) * values.at(j, 0)) * vh));
    assert_is_product::<T>(&identity(N), &(&adjoint(u) * u));
    assert_is_product::<T>(&identity(N), &(vh * &adjoint(vh)));
}

fn check_eigenvalues<T: Precision>(decompose: impl Fn(*mut T, *mut T::Real) -> i32) {
    let a = positive_definite::<T>();
    let (buffer, values) = (a.upload::<T>(), zeros::<T::Real>(N));
    assert_eq!(decompose(buffer.pointer, values.pointer), 0);
    let (vectors, values) = (Matrix::download(N, &buffer), Matrix::download(N, &values));
    assert!(values.values.is_sorted_by_key(|it| it.re));
    assert_decomposes::<T>(&a, &vectors, &values, &adjoint(&vectors));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn eigenvectors_and_eigenvalues_multiply_to_the_matrix() {
    let (h, params) = handle_and_params();
    check_eigenvalues(|a, w| unsafe {
        let call =
            |work, size, info| cusolverDnSsyevd(h, VECTORS, LOWER, N, a, N, w, work, size, info);
        with_workspace(
            |size| cusolverDnSsyevd_bufferSize(h, VECTORS, LOWER, N, a, N, w, size),
            call,
        )
    });
    check_eigenvalues(|a, w| unsafe {
        let call =
            |work, size, info| cusolverDnZheevd(h, VECTORS, LOWER, N, a, N, w, work, size, info);
        with_workspace(
            |size| cusolverDnZheevd_bufferSize(h, VECTORS, LOWER, N, a, N, w, size),
            call,
        )
    });
    check_eigenvalues(|a: *mut cuDoubleComplex, w: *mut f64| {
        with_workspaces!(
            cusolverDnXsyevd_bufferSize,
            cusolverDnXsyevd(
                h,
                params,
                VECTORS,
                LOWER,
                N64,
                COMPLEX,
                a.cast(),
                N64,
                REAL,
                w.cast(),
                COMPLEX
            )
        )
    });
}

fn check_svd<T: Precision>(decompose: impl Fn(*mut T, *mut T::Real, *mut T, *mut T) -> i32) {
    let a = Matrix::random::<T>(M, N, 4);
    let (buffer, values) = (a.upload::<T>(), zeros::<T::Real>(N));
    let (u, vh) = (zeros::<T>(M * N), zeros::<T>(N * N));
    assert_eq!(decompose(buffer.pointer, values.pointer, u.pointer, vh.pointer), 0);
    let values = Matrix::download(N, &values);
    assert!(values.values.is_sorted_by_key(|it| -it.re));
    assert_decomposes::<T>(&a, &Matrix::download(M, &u), &values, &Matrix::download(N, &vh));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn singular_vectors_and_values_multiply_to_the_matrix() {
    let (h, params) = handle_and_params();
    check_svd(|a, s, u, vh| unsafe {
        let call = |work, size, info| cusolverDnSgesvd(h, THIN, THIN, M, N, a, M, s, u, M, vh, N, work, size, null_mut(), info);
        with_workspace(|size| cusolverDnSgesvd_bufferSize(h, M, N, size), call)
    });
    check_svd(|a, s, u, vh| unsafe {
        let call = |work, size, info| cusolverDnZgesvd(h, THIN, THIN, M, N, a, M, s, u, M, vh, N, work, size, null_mut(), info);
        with_workspace(|size| cusolverDnZgesvd_bufferSize(h, M, N, size), call)
    });
    check_svd(|a: *mut cuDoubleComplex, s: *mut f64, u, vh| with_workspaces!(
        cusolverDnXgesvd_bufferSize,
        cusolverDnXgesvd(h, params, THIN, THIN, M64, N64, COMPLEX, a.cast(), M64, REAL, s.cast(), COMPLEX, u.cast(), M64, COMPLEX, vh.cast(), N64, COMPLEX)
    ));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn gesvd_refuses_a_wide_matrix() {
    let ((h, _), info) = (handle_and_params(), zeros::<i32>(1));
    let [a, s, u, vh, work] = [(); 5].map(|()| zeros::<f32>(1 << 20));
    let status = unsafe {
        cusolverDnSgesvd(h, THIN, THIN, N, M, a.pointer, N, s.pointer, u.pointer, N, vh.pointer, N, work.pointer, 1 << 20, null_mut(), info.pointer)
    };
    assert_ne!(status, cusolverStatus_t::CUSOLVER_STATUS_SUCCESS);
}

#[test]
fn its_version_is_the_one_that_it_reports_and_options_need_no_gpu() {
    let (version, mut number) = (cusolver::load().unwrap().version().unwrap(), 0);
    unsafe { cusolverGetVersion(&mut number) }.check();
    assert_eq!(version.major * 1000 + version.minor * 100 + version.patch, number as u32);
    let mut options: syevjInfo_t = null_mut();
    unsafe { cusolverDnCreateSyevjInfo(&mut options) }.check();
    unsafe { cusolverDnXsyevjSetMaxSweeps(options, 7) }.check();
    unsafe { cusolverDnDestroySyevjInfo(options) }.check();
}

#[test]
#[rustfmt::skip]
fn a_function_that_cuda_13_dropped_returns_a_status() {
    let library = cusolver::load().unwrap();
    let is_there = library.version().unwrap().major < 12;
    assert_eq!(library.has("cusolverDnGetrf_bufferSize"), is_there);
    // A release that has the function may crash on the null handle.
    if !is_there {
        let status = unsafe { cusolverDnGetrf_bufferSize(null_mut(), null_mut(), 1, 1, REAL, null_mut(), 1, REAL, &mut 0) };
        assert_eq!(status, cusolverStatus_t::CUSOLVER_STATUS_NOT_SUPPORTED);
    }
}
