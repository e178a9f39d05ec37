//! Solves Poisson's equation on a grid by conjugate gradients. cuSPARSE multiplies by the matrix, and
//! cuBLAS does the arithmetic on the vectors.

use std::error::Error;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cudart::*, cusparse::*};

const SIDE: usize = 64;
const N: usize = SIDE * SIDE;
const TOLERANCE: f64 = 1e-10;

/// A matrix in compressed sparse row format. Row `i` has the entries `offsets[i]..offsets[i + 1]`.
struct Csr {
    offsets: Vec<c_int>,
    columns: Vec<c_int>,
    values: Vec<f64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let (a, b) = (laplacian(), vec![1.0; N]);
    let (x, iterations) = solve(&a, &b)?;

    let residual = |row: usize| {
        let entries = a.offsets[row] as usize..a.offsets[row + 1] as usize;
        entries.map(|at| a.values[at] * x[a.columns[at] as usize]).sum::<f64>() - b[row]
    };
    let residual: f64 = (0..N).map(|row| residual(row).powi(2)).sum::<f64>().sqrt();
    println!("{N} unknowns took {iterations} iterations, and left a residual of {residual:.1e}");
    assert!(residual < 100.0 * TOLERANCE);
    Ok(())
}

/// Builds the matrix: each grid point has 4 on the diagonal, and -1 for each of its neighbours.
fn laplacian() -> Csr {
    let mut a = Csr { offsets: vec![0], columns: Vec::new(), values: Vec::new() };
    for row in 0..N {
        let (x, y) = (row % SIDE, row / SIDE);
        let stencil =
            [(x, y.wrapping_sub(1)), (x.wrapping_sub(1), y), (x, y), (x + 1, y), (x, y + 1)];
        for (x, y) in stencil.into_iter().filter(|(x, y)| *x < SIDE && *y < SIDE) {
            a.columns.push((x + y * SIDE) as c_int);
            a.values.push(if x + y * SIDE == row { 4.0 } else { -1.0 });
        }
        a.offsets.push(a.columns.len() as c_int);
    }
    a
}

/// Returns the solution of `A x = b` for a positive definite `A`, and the number of iterations.
#[rustfmt::skip]
fn solve(a: &Csr, b: &[f64]) -> Result<(Vec<f64>, usize), Box<dyn Error>> {
    let (mut solution, n, double) = (vec![0.0; N], N as c_int, cudaDataType::CUDA_R_64F);
    // The estimate, the residual, the direction of the search, and `A p`.
    let (x, r, p, ap) = (upload(&solution)?, upload(b)?, upload(b)?, upload(&solution)?);
    let (mut sparse, mut blas) = (null_mut(), null_mut());
    let (mut matrix, mut input, mut output) = (null_mut(), null_mut(), null_mut());
    let [one, zero] = [&1.0, &0.0].map(|it: &f64| (it as *const f64).cast::<c_void>());
    let plain = cusparseOperation_t::CUSPARSE_OPERATION_NON_TRANSPOSE;
    let (method, index) = (cusparseSpMVAlg_t::CUSPARSE_SPMV_ALG_DEFAULT, cusparseIndexType_t::CUSPARSE_INDEX_32I);
    let mut iterations = 0;
    unsafe {
        cusparseCreate(&mut sparse).result()?;
        cublasCreate(&mut blas).result()?;
        cusparseCreateCsr(
            &mut matrix, N as i64, N as i64, a.values.len() as i64,
            upload(&a.offsets)?.cast(), upload(&a.columns)?.cast(), upload(&a.values)?.cast(),
            index, index, cusparseIndexBase_t::CUSPARSE_INDEX_BASE_ZERO, double,
        ).result()?;
        cusparseCreateDnVec(&mut input, N as i64, p.cast(), double).result()?;
        cusparseCreateDnVec(&mut output, N as i64, ap.cast(), double).result()?;
        let (mut size, mut workspace) = (0, null_mut());
        cusparseSpMV_bufferSize(sparse, plain, one, matrix, input, zero, output, double, method, &mut size).result()?;
        cudaMalloc(&mut workspace, size).result()?;

        let dot = |u: *const f64, v: *const f64| {
            let mut result = 0.0;
            cublasDdot(blas, n, u, 1, v, 1, &mut result).result().map(|()| result)
        };
        let mut squared_residual: f64 = dot(r, r)?;
        while squared_residual.sqrt() > TOLERANCE && iterations < N {
            cusparseSpMV(sparse, plain, one, matrix, input, zero, output, double, method, workspace).result()?;
            let step: f64 = squared_residual / dot(p, ap)?;
            cublasDaxpy(blas, n, &step, p, 1, x, 1).result()?;
            cublasDaxpy(blas, n, &-step, ap, 1, r, 1).result()?;
            let previous: f64 = std::mem::replace(&mut squared_residual, dot(r, r)?);
            cublasDscal(blas, n, &(squared_residual / previous), p, 1).result()?;
            cublasDaxpy(blas, n, &1.0, r, 1, p, 1).result()?;
            iterations += 1;
        }
        cudaMemcpy(solution.as_mut_ptr().cast(), x.cast(), size_of_val(b), cudaMemcpyKind::cudaMemcpyDeviceToHost).result()?;

        cusparseDestroyDnVec(input).result()?;
        cusparseDestroyDnVec(output).result()?;
        cusparseDestroySpMat(matrix).result()?;
        cusparseDestroy(sparse).result()?;
        cublasDestroy(blas).result()?;
    }
    Ok((solution, iterations))
}

/// Copies `host` to device memory, which is freed when the process ends.
fn upload<T: Copy>(host: &[T]) -> Result<*mut T, cudaError> {
    let (mut device, size): (*mut c_void, usize) = (null_mut(), size_of_val(host));
    unsafe {
        cudaMalloc(&mut device, size).result()?;
        cudaMemcpy(device, host.as_ptr().cast(), size, cudaMemcpyKind::cudaMemcpyHostToDevice)
            .result()?;
    }
    Ok(device.cast())
}
