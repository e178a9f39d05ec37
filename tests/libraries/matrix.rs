//! The CPU reference for the BLAS tests. It computes in double-precision complex for every type.

use std::ops::{Add, Mul};
use std::ptr::null_mut;

use gpu_compute_sys::cublas::*;
pub use num_complex::Complex64 as Wide;

use crate::support::{Buffer, Status};

pub struct Handle(pub cublasHandle_t);

impl Handle {
    pub fn new() -> Handle {
        let mut handle = null_mut();
        unsafe { cublasCreate(&mut handle) }.check();
        Handle(handle)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = unsafe { cublasDestroy(self.0) };
    }
}

pub trait Element: Copy {
    const TOLERANCE: f64;
    fn narrow(value: Wide) -> Self;
    fn widen(self) -> Wide;
}

macro_rules! element {
    ($ty:ty, $tolerance:literal, |$wide:ident| $narrow:expr, |$value:ident| $widen:expr) => {
        impl Element for $ty {
            const TOLERANCE: f64 = $tolerance;
            fn narrow($wide: Wide) -> Self {
                $narrow
            }
            fn widen(self) -> Wide {
                let $value = self;
                $widen
            }
        }
    };
}

element!(f32, 1e-4, |z| z.re as f32, |x| f64::from(x).into());
element!(f64, 1e-12, |z| z.re, |x| x.into());
element!(cuComplex, 1e-4, |z| cuComplex { x: z.re as f32, y: z.im as f32 }, |c| Wide::new(
    c.x.into(),
    c.y.into()
));
element!(cuDoubleComplex, 1e-12, |z| cuDoubleComplex { x: z.re, y: z.im }, |c| Wide::new(c.x, c.y));
element!(
    __nv_bfloat16,
    1e-1,
    |z| __nv_bfloat16 { __x: ((z.re as f32).to_bits() >> 16) as u16 },
    |b| f64::from(f32::from_bits(u32::from(b.__x) << 16)).into()
);
// Scaling by 2^112 moves an f32's exponent bias to a half's, subnormals included.
element!(
    __half,
    5e-2,
    |z| {
        let bits = (z.re as f32 / 2f32.powi(112)).to_bits();
        __half { __x: (bits >> 16 & 0x8000 | bits >> 13 & 0x7FFF) as u16 }
    },
    |h| {
        let bits = u32::from(h.__x & 0x8000) << 16 | u32::from(h.__x & 0x7FFF) << 13;
        f64::from(f32::from_bits(bits) * 2f32.powi(112)).into()
    }
);

/// A column-major matrix.
#[derive(Clone)]
pub struct Matrix {
    pub rows: usize,
    pub values: Vec<Wide>,
}

impl Matrix {
    pub fn new(
        rows: usize,
        columns: usize,
        mut element: impl FnMut(usize, usize) -> Wide,
    ) -> Matrix {
        Matrix {
            rows,
            values: (0..rows * columns).map(|at| element(at % rows, at / rows)).collect(),
        }
    }

    /// Returns a matrix of random values that `T` represents exactly.
    pub fn random<T: Element>(rows: i32, columns: i32, seed: u64) -> Matrix {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut part = || random.f64() * 2.0 - 1.0;
        Matrix::new(rows as usize, columns as usize, |_, _| {
            T::narrow(Wide::new(part(), part())).widen()
        })
    }

    pub fn columns(&self) -> usize {
        self.values.len() / self.rows
    }

    pub fn at(&self, row: usize, column: usize) -> Wide {
        self.values[row + column * self.rows]
    }

    pub fn map(&self, element: impl FnMut(usize, usize) -> Wide) -> Matrix {
        Matrix::new(self.rows, self.columns(), element)
    }

    pub fn op(&self, operation: cublasOperation_t) -> Matrix {
        match operation {
            cublasOperation_t::CUBLAS_OP_N => self.clone(),
            cublasOperation_t::CUBLAS_OP_T => {
                Matrix::new(self.columns(), self.rows, |i, j| self.at(j, i))
            }
            _ => Matrix::new(self.columns(), self.rows, |i, j| self.at(j, i).conj()),
        }
    }

    pub fn narrow<T: Element>(&self) -> Vec<T> {
        self.values.iter().map(|value| T::narrow(*value)).collect()
    }

    pub fn upload<T: Element>(&self) -> Buffer<T> {
        Buffer::from(&self.narrow())
    }

    pub fn download<T: Element>(rows: i32, buffer: &Buffer<T>) -> Matrix {
        Matrix { rows: rows as usize, values: buffer.to_vec().into_iter().map(T::widen).collect() }
    }

    #[track_caller]
    pub fn assert_is<T: Element>(&self, actual: &[T]) {
        assert_eq!(self.values.len(), actual.len());
        for (at, (expected, actual)) in self.values.iter().zip(actual).enumerate() {
            assert!(
                (expected - actual.widen()).norm() < T::TOLERANCE,
                "{expected} is not {} at {at}",
                actual.widen()
            );
        }
    }
}

impl Mul for &Matrix {
    type Output = Matrix;

    fn mul(self, right: &Matrix) -> Matrix {
        assert_eq!(self.columns(), right.rows);
        Matrix::new(self.rows, right.columns(), |i, j| {
            (0..right.rows).map(|k| self.at(i, k) * right.at(k, j)).sum()
        })
    }
}

impl Mul<Wide> for Matrix {
    type Output = Matrix;

    fn mul(self, factor: Wide) -> Matrix {
        self.map(|i, j| self.at(i, j) * factor)
    }
}

impl Add for Matrix {
    type Output = Matrix;

    fn add(self, other: Matrix) -> Matrix {
        self.map(|i, j| self.at(i, j) + other.at(i, j))
    }
}
