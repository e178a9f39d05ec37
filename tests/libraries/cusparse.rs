//! cuSPARSE's generic API, compared with dense products on the CPU.

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::cusparse::{self, *};

use crate::matrix::{Matrix, Wide};
use crate::support::{Buffer, Status};

const DOUBLE: cudaDataType = cudaDataType::CUDA_R_64F;
const PLAIN: cusparseOperation_t = cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;
const ZERO: *const c_void = (&0f64 as *const f64).cast();
const ONE: *const c_void = (&1f64 as *const f64).cast();
const TWO: *const c_void = (&2f64 as *const f64).cast();

fn handle() -> cusparseHandle_t {
    let mut handle = null_mut();
    unsafe { cusparseCreate(&mut handle) }.check();
    handle
}

/// Returns a random matrix in which about a fifth of the elements are nonzero.
fn sparse_matrix(rows: i32, columns: i32, seed: u64) -> Matrix {
    let dense = Matrix::random::<f64>(rows, columns, seed);
    dense.map(|i, j| if dense.at(i, j).norm() > 0.8 { dense.at(i, j) } else { Wide::ZERO })
}

struct Csr {
    descriptor: cusparseSpMatDescr_t,
    offsets: Buffer<i32>,
    columns: Buffer<i32>,
    values: Buffer<f64>,
}

impl Csr {
    #[rustfmt::skip]
    fn of(a: &Matrix) -> Csr {
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..a.rows {
            for column in (0..a.columns()).filter(|column| a.at(row, *column) != Wide::ZERO) {
                columns.push(column as i32);
                values.push(a.at(row, column).re);
            }
            offsets.push(columns.len() as i32);
        }
        let (count, index) = (values.len() as i64, cusparseIndexType_t::CUSPARSE_INDEX_32I);
        let (offsets, columns, values) = (Buffer::from(&offsets), Buffer::from(&columns), Buffer::from(&values));
        let mut descriptor = null_mut();
        unsafe {
            cusparseCreateCsr(
                &mut descriptor, a.rows as i64, a.columns() as i64, count, offsets.pointer.cast(), columns.pointer.cast(),
                values.pointer.cast(), index, index, cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO, DOUBLE,
            )
        }.check();
        Csr { descriptor, offsets, columns, values }
    }

    /// Returns the dense matrix in column-major order.
    fn to_dense(&self, column_count: usize) -> Vec<f64> {
        let (offsets, columns, values) =
            (self.offsets.to_vec(), self.columns.to_vec(), self.values.to_vec());
        let mut dense = vec![0.0; (offsets.len() - 1) * column_count];
        for (row, ends) in offsets.windows(2).enumerate() {
            for at in ends[0] as usize..ends[1] as usize {
                dense[row + columns[at] as usize * (offsets.len() - 1)] = values[at];
            }
        }
        dense
    }
}

fn vector(x: &Matrix) -> (cusparseDnVecDescr_t, Buffer<f64>) {
    let (mut descriptor, values) = (null_mut(), x.upload::<f64>());
    unsafe { cusparseCreateDnVec(&mut descriptor, x.rows as i64, values.pointer.cast(), DOUBLE) }
        .check();
    (descriptor, values)
}

fn dense_matrix(b: &Matrix) -> (cusparseDnMatDescr_t, Buffer<f64>) {
    let (mut descriptor, values) = (null_mut(), b.upload::<f64>());
    let (rows, columns, order) =
        (b.rows as i64, b.columns() as i64, cusparseOrder_t::CUSPARSE_ORDER_COL);
    unsafe {
        cusparseCreateDnMat(
            &mut descriptor,
            rows,
            columns,
            rows,
            values.pointer.cast(),
            DOUBLE,
            order,
        )
    }
    .check();
    (descriptor, values)
}

/// Allocates a workspace of the size that `ask` reports.
fn workspace(ask: impl FnOnce(*mut usize) -> cusparseStatus_t) -> (Buffer<u8>, usize) {
    let mut size = 0;
    ask(&mut size).check();
    (Buffer::from(&vec![0; size]), size)
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn a_product_with_a_vector_agrees_with_the_cpu() {
    let (a, x, y) = (sparse_matrix(60, 41, 1), Matrix::random::<f64>(41, 1, 2), Matrix::random::<f64>(60, 1, 3));
    let (h, csr, (input, _values), (output, result)) = (handle(), Csr::of(&a), vector(&x), vector(&y));
    let method = cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT;
    unsafe {
        let (work, _) = workspace(|size| cusparseSpMV_bufferSize(h, PLAIN, TWO, csr.descriptor, input, ONE, output, DOUBLE, method, size));
        cusparseSpMV(h, PLAIN, TWO, csr.descriptor, input, ONE, output, DOUBLE, method, work.pointer.cast()).check();
    }
    (&a * &x * Wide::from(2.0) + y).assert_is(&result.to_vec());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn a_product_with_a_dense_matrix_agrees_with_the_cpu() {
    let (a, b, c) = (sparse_matrix(60, 41, 1), Matrix::random::<f64>(41, 9, 2), Matrix::random::<f64>(60, 9, 3));
    let (h, csr, (input, _values), (output, result)) = (handle(), Csr::of(&a), dense_matrix(&b), dense_matrix(&c));
    let method = cusparseSpMMAlg_t::CUSPARSE_SPMM_ALG_DEFAULT;
    unsafe {
        let (work, _) = workspace(|size| cusparseSpMM_bufferSize(h, PLAIN, PLAIN, TWO, csr.descriptor, input, ONE, output, DOUBLE, method, size));
        cusparseSpMM(h, PLAIN, PLAIN, TWO, csr.descriptor, input, ONE, output, DOUBLE, method, work.pointer.cast()).check();
    }
    (&a * &b * Wide::from(2.0) + c).assert_is(&result.to_vec());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn a_triangular_solve_undoes_a_product_on_the_cpu() {
    let (entries, y) = (sparse_matrix(50, 50, 1), Matrix::random::<f64>(50, 1, 2));
    let a = entries.map(|i, j| if i == j { 8.0.into() } else if i < j { entries.at(i, j) } else { Wide::ZERO });
    let (h, csr, (input, _values), (output, result)) = (handle(), Csr::of(&a), vector(&(&a * &y)), vector(&y.map(|_, _| Wide::ZERO)));
    let (method, mut analysis) = (cusparseSpSVAlg_t::CUSPARSE_SPSV_ALG_DEFAULT, null_mut());
    let (fill_mode, mut upper) = (cusparseSpMatAttribute_t::CUSPARSE_SPMAT_FILL_MODE, cusparseFillMode_t::CUSPARSE_FILL_MODE_UPPER);
    unsafe {
        cusparseSpMatSetAttribute(csr.descriptor, fill_mode, (&raw mut upper).cast(), size_of_val(&upper)).check();
        cusparseSpSV_createDescr(&mut analysis).check();
        let (work, _) = workspace(|size| cusparseSpSV_bufferSize(h, PLAIN, ONE, csr.descriptor, input, output, DOUBLE, method, analysis, size));
        cusparseSpSV_analysis(h, PLAIN, ONE, csr.descriptor, input, output, DOUBLE, method, analysis, work.pointer.cast()).check();
        cusparseSpSV_solve(h, PLAIN, ONE, csr.descriptor, input, output, DOUBLE, method, analysis).check();
        y.assert_is(&result.to_vec());
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[rustfmt::skip]
fn a_product_of_two_sparse_matrices_agrees_with_the_cpu() {
    let (left, right) = (sparse_matrix(30, 21, 1), sparse_matrix(21, 35, 2));
    let (h, factors, mut product) = (handle(), [&left, &right].map(Csr::of), Csr::of(&Matrix::new(30, 35, |_, _| Wide::ZERO)));
    let (a, b, c) = (factors[0].descriptor, factors[1].descriptor, product.descriptor);
    let (method, mut state, mut count) = (cusparseSpGEMMAlg_t::CUSPARSE_SPGEMM_DEFAULT, null_mut(), 0);
    unsafe {
        cusparseSpGEMM_createDescr(&mut state).check();
        let _workspaces = [cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute].map(|step| {
            let (work, mut size) = workspace(|size| step(h, PLAIN, PLAIN, ONE, a, b, ZERO, c, DOUBLE, method, state, size, null_mut()));
            step(h, PLAIN, PLAIN, ONE, a, b, ZERO, c, DOUBLE, method, state, &mut size, work.pointer.cast()).check();
            work
        });
        cusparseSpMatGetSize(c, &mut 0, &mut 0, &mut count).check();
        (product.columns, product.values) = (Buffer::from(&vec![0; count as usize]), Buffer::from(&vec![0.0; count as usize]));
        cusparseCsrSetPointers(c, product.offsets.pointer.cast(), product.columns.pointer.cast(), product.values.pointer.cast()).check();
        cusparseSpGEMM_copy(h, PLAIN, PLAIN, ONE, a, b, ZERO, c, DOUBLE, method, state).check();
        (&left * &right).assert_is(&product.to_dense(35));
    }
}

#[test]
fn versions_names_and_descriptors_need_no_gpu() {
    assert!(cusparse::load().unwrap().version().unwrap().major >= 11);
    let status = cusparseStatus_t::CUSPARSE_STATUS_ZERO_PIVOT;
    assert_eq!(
        unsafe { CStr::from_ptr(cusparseGetErrorName(status)) }.to_str(),
        Ok(&*status.to_string())
    );
    let (mut descriptor, base) = (null_mut(), cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ONE);
    unsafe {
        cusparseCreateMatDescr(&mut descriptor).check();
        cusparseSetMatIndexBase(descriptor, base).check();
        assert_eq!(cusparseGetMatIndexBase(descriptor), base);
        cusparseDestroyMatDescr(descriptor).check();
    }
}

/// CUDA 12 made this function's descriptor `const`.
#[test]
fn a_function_whose_parameter_became_const_works_on_each_release() {
    let (mut descriptor, mut values) = (null_mut(), [0f64; 2]);
    unsafe { cusparseCreateDnVec(&mut descriptor, 2, values.as_mut_ptr().cast(), DOUBLE) }.check();
    unsafe { cusparseDestroyDnVec(descriptor.cast_const()) }.check();
}

#[test]
fn a_function_that_cuda_12_dropped_returns_a_status() {
    let library = cusparse::load().unwrap();
    let is_there = library.version().unwrap().major == 11;
    assert_eq!(library.has("cusparseCreateCsrsv2Info"), is_there);
    let expected =
        if is_there { "CUSPARSE_STATUS_SUCCESS" } else { "CUSPARSE_STATUS_NOT_SUPPORTED" };
    assert_eq!(unsafe { cusparseCreateCsrsv2Info(&mut null_mut()) }.to_string(), expected);
}
