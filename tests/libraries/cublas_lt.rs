use std::ptr::null_mut;

use gpu_compute_sys::cublas_lt::cublasLtMatmulDescAttributes_t::*;
use gpu_compute_sys::cublas_lt::cublasLtMatmulPreferenceAttributes_t::*;
use gpu_compute_sys::cublas_lt::cublasLtMatrixLayoutAttribute_t::*;
use gpu_compute_sys::cublas_lt::*;

use crate::matrix::Matrix;
use crate::support::{Buffer, Status};

const F32: cudaDataType = cudaDataType::CUDA_R_32F;
const COMPUTE: cublasComputeType_t = cublasComputeType_t::CUBLAS_COMPUTE_32F;

type Get<D, A> =
    unsafe extern "C" fn(*mut D, A, *mut std::ffi::c_void, usize, *mut usize) -> cublasStatus_t;
type Set<D, A> = unsafe extern "C" fn(*mut D, A, *const std::ffi::c_void, usize) -> cublasStatus_t;

/// Reads an attribute. `descriptor` must be valid, and any bytes must be a valid `T`.
unsafe fn get<T: Default, D, A>(getter: Get<D, A>, descriptor: *mut D, attribute: A) -> T {
    let (mut value, mut written) = (T::default(), 0);
    unsafe { getter(descriptor, attribute, (&raw mut value).cast(), size_of::<T>(), &mut written) }
        .check();
    assert_eq!(written, size_of::<T>());
    value
}

/// Sets an attribute. `descriptor` must be valid.
unsafe fn set<T, D, A>(
    setter: Set<D, A>,
    descriptor: *mut D,
    attribute: A,
    value: T,
) -> cublasStatus_t {
    unsafe { setter(descriptor, attribute, (&raw const value).cast(), size_of::<T>()) }
}

fn layout(rows: i32, columns: i32) -> cublasLtMatrixLayoutOpaque_t {
    let mut layout = Default::default();
    unsafe { cublasLtMatrixLayoutInit(&mut layout, F32, rows as u64, columns as u64, rows.into()) }
        .check();
    layout
}

#[test]
fn a_created_descriptor_keeps_its_attributes() {
    let mut product = null_mut();
    unsafe { cublasLtMatmulDescCreate(&mut product, COMPUTE, F32) }.check();
    let (setter, attribute) = (cublasLtMatmulDescSetAttribute, CUBLASLT_MATMUL_DESC_TRANSA);
    unsafe { set(setter, product, attribute, cublasOperation_t::CUBLAS_OP_T) }.check();
    let read: u32 = unsafe { get(cublasLtMatmulDescGetAttribute, product, attribute) };
    assert_eq!(read.try_into(), Ok(cublasOperation_t::CUBLAS_OP_T));
    assert_eq!(
        unsafe { set(setter, product, attribute, 1u8) },
        cublasStatus_t::CUBLAS_STATUS_INVALID_VALUE
    );
    unsafe { cublasLtMatmulDescDestroy(product) }.check();
}

#[test]
fn init_functions_fill_descriptors_of_the_largest_size() {
    let mut layout = layout(3, 5);
    assert_eq!(
        unsafe {
            get::<u64, _, _>(
                cublasLtMatrixLayoutGetAttribute,
                &mut layout,
                CUBLASLT_MATRIX_LAYOUT_COLS,
            )
        },
        5
    );

    let mut product = Default::default();
    unsafe { cublasLtMatmulDescInit(&mut product, COMPUTE, F32) }.check();
    let epilogue =
        unsafe { get(cublasLtMatmulDescGetAttribute, &mut product, CUBLASLT_MATMUL_DESC_EPILOGUE) };
    assert_eq!(cublasLtEpilogue_t(epilogue), cublasLtEpilogue_t::CUBLASLT_EPILOGUE_DEFAULT);

    let mut preference = Default::default();
    unsafe { cublasLtMatmulPreferenceInit(&mut preference) }.check();
    let alignment: u32 = unsafe {
        get(
            cublasLtMatmulPreferenceGetAttribute,
            &mut preference,
            CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
        )
    };
    assert_eq!(alignment, 256);

    let mut transform = Default::default();
    unsafe { cublasLtMatrixTransformDescInit(&mut transform, cudaDataType::CUDA_R_64F) }.check();
    let attribute =
        cublasLtMatrixTransformDescAttributes_t::CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE;
    assert_eq!(
        cudaDataType(unsafe {
            get(cublasLtMatrixTransformDescGetAttribute, &mut transform, attribute)
        }),
        cudaDataType::CUDA_R_64F
    );
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_heuristic_matmul_adds_its_bias() {
    const WORKSPACE: usize = 4 << 20;
    let (m, n, k) = (32, 16, 48);
    let [a, b, bias] =
        [(m, k, 1), (k, n, 2), (m, 1, 3)].map(|(m, n, seed)| Matrix::random::<f32>(m, n, seed));
    let [da, db, dbias] = [&a, &b, &bias].map(Matrix::upload::<f32>);
    let (dd, workspace) = (Buffer::from(&[0f32; 32 * 16]), Buffer::from(&vec![0u8; WORKSPACE]));
    let (mut la, mut lb, mut ld) = (layout(m, k), layout(k, n), layout(m, n));
    let (la, lb, ld) = (&raw mut la, &raw mut lb, &raw mut ld);
    let (mut handle, mut product, mut preference) =
        (null_mut(), Default::default(), Default::default());
    let (mut results, mut count, alpha, beta) =
        ([cublasLtMatmulHeuristicResult_t::default(); 4], 0, 1f32, 0f32);
    unsafe {
        cublasLtCreate(&mut handle).check();
        cublasLtMatmulDescInit(&mut product, COMPUTE, F32).check();
        let epilogue = cublasLtEpilogue_t::CUBLASLT_EPILOGUE_BIAS;
        set(cublasLtMatmulDescSetAttribute, &mut product, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue)
            .check();
        set(
            cublasLtMatmulDescSetAttribute,
            &mut product,
            CUBLASLT_MATMUL_DESC_BIAS_POINTER,
            dbias.pointer,
        )
        .check();
        cublasLtMatmulPreferenceInit(&mut preference).check();
        set(
            cublasLtMatmulPreferenceSetAttribute,
            &mut preference,
            CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
            WORKSPACE as u64,
        )
        .check();
        cublasLtMatmulAlgoGetHeuristic(
            handle,
            &mut product,
            la,
            lb,
            ld,
            ld,
            &mut preference,
            4,
            results.as_mut_ptr(),
            &mut count,
        )
        .check();
        assert!(count > 0);
        for result in &results[..count as usize] {
            result.state.check();
            assert!(result.workspaceSize <= WORKSPACE);
        }
        #[rustfmt::skip]
        let status = cublasLtMatmul(
            handle, &mut product, (&raw const alpha).cast(), da.pointer.cast(), la, db.pointer.cast(), lb,
            (&raw const beta).cast(), dd.pointer.cast(), ld, dd.pointer.cast(), ld,
            &results[0].algo, workspace.pointer.cast(), WORKSPACE, null_mut(),
        );
        status.check();
        cublasLtDestroy(handle).check();
    }
    let product = &a * &b;
    product.map(|i, j| product.at(i, j) + bias.at(i, 0)).assert_is(&dd.to_vec());
}
