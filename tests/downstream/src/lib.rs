//! A downstream crate: a safe cuBLAS handle for `half` and `num-complex` data, and its own C code.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use gpu_compute_sys::{cublas::*, cudart::*};
use half::f16;
use num_complex::Complex32;

unsafe extern "C" {
    /// Returns the cuBLAS version in the C headers, such as 130100 for 13.1.0.
    pub safe fn own_cublas_version() -> c_int;
    safe fn own_multiply(a: cuComplex, b: cuComplex) -> cuComplex;
}

/// Multiplies in C. `cuComplex` is more strictly aligned than `Complex32`, so host values are
/// converted and not cast. Device memory is aligned for both.
pub fn multiply_in_c(a: Complex32, b: Complex32) -> Complex32 {
    let product = own_multiply(cuComplex { x: a.re, y: a.im }, cuComplex { x: b.re, y: b.im });
    Complex32::new(product.x, product.y)
}

#[derive(Debug, PartialEq)]
pub enum Error {
    Blas(cublasStatus_t),
    Runtime(cudaError_t),
    /// The vectors differ in length, or are too long for cuBLAS.
    Length,
}

fn blas(status: cublasStatus_t) -> Result<(), Error> {
    if status == cublasStatus_t::CUBLAS_STATUS_SUCCESS { Ok(()) } else { Err(Error::Blas(status)) }
}

fn runtime(status: cudaError_t) -> Result<(), Error> {
    if status == cudaError_t::cudaSuccess { Ok(()) } else { Err(Error::Runtime(status)) }
}

/// A copy of a slice in device memory.
struct OnDevice(*mut c_void);

impl OnDevice {
    fn new<T: Copy>(host: &[T]) -> Result<OnDevice, Error> {
        let (mut copy, size) = (OnDevice(null_mut()), size_of_val(host));
        let direction = cudaMemcpyKind::cudaMemcpyHostToDevice;
        // SAFETY: both sides hold `size` bytes.
        unsafe {
            runtime(cudaMalloc(&mut copy.0, size))?;
            runtime(cudaMemcpy(copy.0, host.as_ptr().cast(), size, direction))?;
        }
        Ok(copy)
    }

    fn pair<T: Copy>(x: &[T], y: &[T]) -> Result<(c_int, OnDevice, OnDevice), Error> {
        let len = c_int::try_from(x.len()).ok().filter(|_| x.len() == y.len());
        Ok((len.ok_or(Error::Length)?, OnDevice::new(x)?, OnDevice::new(y)?))
    }
}

impl Drop for OnDevice {
    fn drop(&mut self) {
        // SAFETY: the pointer is null or came from `cudaMalloc`.
        let _ = unsafe { cudaFree(self.0) };
    }
}

pub struct Blas(cublasHandle_t);

impl Blas {
    pub fn new() -> Result<Blas, Error> {
        let mut handle = null_mut();
        // SAFETY: `handle` is valid for the one write.
        blas(unsafe { cublasCreate(&mut handle) })?;
        Ok(Blas(handle))
    }

    /// Returns the sum of `conj(x) * y`.
    pub fn dot_complex(&self, x: &[Complex32], y: &[Complex32]) -> Result<Complex32, Error> {
        let ((n, x, y), mut sum) = (OnDevice::pair(x, y)?, cuComplex::default());
        // SAFETY: the handle is live, and each vector has `n` pairs of floats.
        blas(unsafe { cublasCdotc(self.0, n, x.0.cast(), 1, y.0.cast(), 1, &mut sum) })?;
        Ok(Complex32::new(sum.x, sum.y))
    }

    pub fn dot_half(&self, x: &[f16], y: &[f16]) -> Result<f16, Error> {
        let ((n, x, y), mut sum) = (OnDevice::pair(x, y)?, f16::ZERO);
        let (half, single, out) =
            (cudaDataType::CUDA_R_16F, cudaDataType::CUDA_R_32F, (&raw mut sum).cast());
        // SAFETY: the handle is live, each vector has `n` halves, and `f16` is laid out as `__half`.
        blas(unsafe { cublasDotEx(self.0, n, x.0, half, 1, y.0, half, 1, out, half, single) })?;
        Ok(sum)
    }
}

impl Drop for Blas {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        let _ = unsafe { cublasDestroy(self.0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_c_saw_the_headers_of_the_exported_version() {
        let number = own_cublas_version();
        let version = format!("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
        assert_eq!(version, env!("CUBLAS_VERSION"));
    }

    #[test]
    fn complex_numbers_pass_to_c_by_value() {
        let (a, b) = (Complex32::new(1.0, 2.0), Complex32::new(-3.0, 0.5));
        assert_eq!(multiply_in_c(a, b), a * b);
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn the_handle_takes_half_and_complex_data() {
        let blas = Blas::new().unwrap();
        let (x, y) = ([1.0, 2.0, 3.0].map(f16::from_f32), [0.5, -1.0, 4.0].map(f16::from_f32));
        assert_eq!(blas.dot_half(&x, &y), Ok(f16::from_f32(10.5)));
        assert_eq!(blas.dot_half(&x, &y[1..]), Err(Error::Length));
        let (x, y) = (Complex32::new(1.0, 2.0), Complex32::new(3.0, -1.0));
        assert_eq!(blas.dot_complex(&[x, y], &[y, y]), Ok(x.conj() * y + y.conj() * y));
    }
}
