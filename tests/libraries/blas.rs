//! BLAS levels 1 to 3 in each precision. No two dimensions are equal, so swapped arguments fail.

use gpu_compute_sys::cublas::cublasOperation_t::*;
use gpu_compute_sys::cublas::cublasSideMode_t::*;
use gpu_compute_sys::cublas::*;

use crate::matrix::{Element, Handle, Matrix, Wide};
use crate::support::{Buffer, Status};

const M: i32 = 13;
const N: i32 = 9;
const K: i32 = 21;
const LOWER: cublasFillMode_t = cublasFillMode_t::CUBLAS_FILL_MODE_LOWER;

fn scalars<T: Element>() -> (T, T) {
    (T::narrow(Wide::new(0.75, -0.5)), T::narrow(Wide::new(-1.5, 0.25)))
}

/// A side mode, the order of the square matrix on that side, and the corresponding product.
type Side = (cublasSideMode_t, i32, fn(&Matrix, &Matrix) -> Matrix);
const SIDES: [Side; 2] =
    [(CUBLAS_SIDE_LEFT, M, |a, b| a * b), (CUBLAS_SIDE_RIGHT, N, |a, b| b * a)];

macro_rules! precision {
    ($module:ident: $T:ty, $axpy:ident $dot:ident $nrm2:ident $amax:ident $gemv:ident $ger:ident $gemm:ident
        $trsm:ident $symm:ident $dgmm:ident $getrf:ident $getrs:ident) => {
        mod $module {
            use super::*;
            type T = $T;

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn level_1() {
                let (handle, (alpha, _)) = (Handle::new(), scalars::<T>());
                let (x, y) = (Matrix::random::<T>(K, 1, 1), Matrix::random::<T>(K, 1, 2));
                let (dx, dy) = (x.upload::<T>(), y.upload::<T>());
                let (mut dot, mut norm, mut largest) = (T::default(), 0.0, 0);
                unsafe {
                    $dot(handle.0, K, dx.pointer, 1, dy.pointer, 1, &mut dot).check();
                    $nrm2(handle.0, K, dx.pointer, 1, &mut norm).check();
                    $amax(handle.0, K, dx.pointer, 1, &mut largest).check();
                    $axpy(handle.0, K, &alpha, dx.pointer, 1, dy.pointer, 1).check();
                }
                (&x.op(CUBLAS_OP_C) * &y).assert_is(&[dot]);
                (&x.op(CUBLAS_OP_C) * &x).assert_is(&[norm * norm]);
                let size = |value: &Wide| value.l1_norm();
                assert!(
                    x.values
                        .iter()
                        .all(|value| size(value) <= size(&x.values[largest as usize - 1]))
                );
                (x * alpha.widen() + y).assert_is(&dy.to_vec());
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn level_2() {
                let (handle, (alpha, beta)) = (Handle::new(), scalars::<T>());
                let [a, x, y] = [(M, N, 1), (N, 1, 2), (M, 1, 3)]
                    .map(|(m, n, seed)| Matrix::random::<T>(m, n, seed));
                let (da, dx, dy) = (a.upload::<T>(), x.upload::<T>(), y.upload::<T>());
                unsafe {
                    $gemv(
                        handle.0,
                        CUBLAS_OP_N,
                        M,
                        N,
                        &alpha,
                        da.pointer,
                        M,
                        dx.pointer,
                        1,
                        &beta,
                        dy.pointer,
                        1,
                    )
                    .check();
                    $ger(handle.0, M, N, &alpha, dy.pointer, 1, dx.pointer, 1, da.pointer, M)
                        .check();
                }
                let y = &a * &x * alpha.widen() + y * beta.widen();
                y.assert_is(&dy.to_vec());
                (&y * &x.op(CUBLAS_OP_T) * alpha.widen() + a).assert_is(&da.to_vec());
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn gemm_with_each_operation() {
                let (handle, (alpha, beta)) = (Handle::new(), scalars::<T>());
                for op in [CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C] {
                    let [a, b, c] = [(M, K, 1), (K, N, 2), (M, N, 3)]
                        .map(|(m, n, seed)| Matrix::random::<T>(m, n, seed));
                    let (da, db, dc) = (a.op(op).upload::<T>(), b.upload::<T>(), c.upload::<T>());
                    let lda = a.op(op).rows as i32;
                    unsafe {
                        $gemm(
                            handle.0,
                            op,
                            CUBLAS_OP_N,
                            M,
                            N,
                            K,
                            &alpha,
                            da.pointer,
                            lda,
                            db.pointer,
                            K,
                            &beta,
                            dc.pointer,
                            M,
                        )
                    }
                    .check();
                    (&a * &b * alpha.widen() + c * beta.widen()).assert_is(&dc.to_vec());
                }
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn trsm_on_each_side() {
                let (handle, (alpha, _)) = (Handle::new(), scalars::<T>());
                for (side, k, product) in SIDES {
                    let (a, b) = (Matrix::random::<T>(k, k, 1), Matrix::random::<T>(M, N, 2));
                    let a = a.map(|i, j| if i == j { 4.0.into() } else { a.at(i, j) });
                    let (da, db, diagonal) =
                        (a.upload::<T>(), b.upload::<T>(), cublasDiagType_t::CUBLAS_DIAG_NON_UNIT);
                    unsafe {
                        $trsm(
                            handle.0,
                            side,
                            LOWER,
                            CUBLAS_OP_N,
                            diagonal,
                            M,
                            N,
                            &alpha,
                            da.pointer,
                            k,
                            db.pointer,
                            M,
                        )
                    }
                    .check();
                    let lower = a.map(|i, j| if i >= j { a.at(i, j) } else { 0.0.into() });
                    product(&lower, &Matrix::download(M, &db))
                        .assert_is(&(b * alpha.widen()).narrow::<T>());
                }
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn symm_on_each_side() {
                let (handle, (alpha, beta)) = (Handle::new(), scalars::<T>());
                for (side, k, product) in SIDES {
                    let [a, b, c] = [(k, k, 1), (M, N, 2), (M, N, 3)]
                        .map(|(m, n, seed)| Matrix::random::<T>(m, n, seed));
                    let (da, db, dc) = (a.upload::<T>(), b.upload::<T>(), c.upload::<T>());
                    unsafe {
                        $symm(
                            handle.0, side, LOWER, M, N, &alpha, da.pointer, k, db.pointer, M,
                            &beta, dc.pointer, M,
                        )
                    }
                    .check();
                    let symmetric = a.map(|i, j| a.at(i.max(j), i.min(j)));
                    (product(&symmetric, &b) * alpha.widen() + c * beta.widen())
                        .assert_is(&dc.to_vec());
                }
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn dgmm_on_each_side() {
                let handle = Handle::new();
                for (side, k, product) in SIDES {
                    let (x, a) = (Matrix::random::<T>(k, 1, 1), Matrix::random::<T>(M, N, 2));
                    let (dx, da, dc) = (x.upload::<T>(), a.upload::<T>(), a.upload::<T>());
                    unsafe {
                        $dgmm(handle.0, side, M, N, da.pointer, M, dx.pointer, 1, dc.pointer, M)
                    }
                    .check();
                    let diagonal =
                        Matrix::new(
                            x.rows,
                            x.rows,
                            |i, j| if i == j { x.at(i, 0) } else { 0.0.into() },
                        );
                    product(&diagonal, &a).assert_is(&dc.to_vec());
                }
            }

            #[test]
            #[ignore = "needs an NVIDIA GPU"]
            fn batched_lu_and_solve() {
                let handle = Handle::new();
                // A large anti-diagonal makes the systems well conditioned, but needs pivoting.
                let a = [1, 2, 3].map(|seed| Matrix::random::<T>(M, M, seed));
                let a = a.map(|a| {
                    a.map(|i, j| if i + j + 1 == a.rows { 16.0.into() } else { a.at(i, j) })
                });
                let b = [4, 5, 6].map(|seed| Matrix::random::<T>(M, N, seed));
                let (da, db) =
                    (a.each_ref().map(Matrix::upload::<T>), b.each_ref().map(Matrix::upload::<T>));
                let [each_a, each_b] =
                    [&da, &db].map(|all| Buffer::from(&all.each_ref().map(|one| one.pointer)));
                let (pivots, singular, mut bad_argument) =
                    (Buffer::from(&[0; 3 * M as usize]), Buffer::from(&[-1; 3]), -1);
                unsafe {
                    $getrf(handle.0, M, each_a.pointer, M, pivots.pointer, singular.pointer, 3)
                        .check();
                    $getrs(
                        handle.0,
                        CUBLAS_OP_N,
                        M,
                        N,
                        each_a.pointer.cast(),
                        M,
                        pivots.pointer,
                        each_b.pointer,
                        M,
                        &mut bad_argument,
                        3,
                    )
                    .check();
                }
                assert_eq!(
                    (singular.to_vec(), bad_argument, pivots.to_vec()[0]),
                    (vec![0; 3], 0, M)
                );
                for system in 0..3 {
                    (&a[system] * &Matrix::download(M, &db[system]))
                        .assert_is(&b[system].narrow::<T>());
                }
            }
        }
    };
}

precision!(single: f32, cublasSaxpy cublasSdot cublasSnrm2 cublasIsamax cublasSgemv cublasSger cublasSgemm
    cublasStrsm cublasSsymm cublasSdgmm cublasSgetrfBatched cublasSgetrsBatched);
precision!(double: f64, cublasDaxpy cublasDdot cublasDnrm2 cublasIdamax cublasDgemv cublasDger cublasDgemm
    cublasDtrsm cublasDsymm cublasDdgmm cublasDgetrfBatched cublasDgetrsBatched);
precision!(complex: cuComplex, cublasCaxpy cublasCdotc cublasScnrm2 cublasIcamax cublasCgemv cublasCgeru cublasCgemm
    cublasCtrsm cublasCsymm cublasCdgmm cublasCgetrfBatched cublasCgetrsBatched);
precision!(double_complex: cuDoubleComplex, cublasZaxpy cublasZdotc cublasDznrm2 cublasIzamax cublasZgemv cublasZgeru
    cublasZgemm cublasZtrsm cublasZsymm cublasZdgmm cublasZgetrfBatched cublasZgetrsBatched);
