//! Status checks and device memory.

use std::fmt::Display;
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::status::Check;

pub trait Status: Check + Display {
    #[track_caller]
    fn check(self) {
        if let Err(status) = self.result() {
            panic!("the call returned {status}");
        }
    }
}

impl<T: Check + Display> Status for T {}

/// An array in device memory.
pub struct Buffer<T> {
    pub pointer: *mut T,
    len: usize,
}

impl<T: Copy> Buffer<T> {
    pub fn from(host: &[T]) -> Buffer<T> {
        let (mut pointer, size) = (null_mut(), size_of_val(host));
        unsafe {
            cudaMalloc(&mut pointer, size).check();
            cudaMemcpy(pointer, host.as_ptr().cast(), size, cudaMemcpyKind::cudaMemcpyHostToDevice)
                .check();
        }
        Buffer { pointer: pointer.cast(), len: host.len() }
    }

    /// Waits for the default stream, and copies the array back.
    pub fn to_vec(&self) -> Vec<T> {
        let mut host = Vec::<T>::with_capacity(self.len);
        let (size, direction) = (self.len * size_of::<T>(), cudaMemcpyKind::cudaMemcpyDeviceToHost);
        unsafe {
            cudaMemcpy(host.as_mut_ptr().cast(), self.pointer.cast(), size, direction).check();
            host.set_len(self.len);
        }
        host
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        let _ = unsafe { cudaFree(self.pointer.cast()) };
    }
}

pub fn gpu_count() -> Result<i32, cudaError_t> {
    let mut count = 0;
    match unsafe { cudaGetDeviceCount(&mut count) } {
        cudaError_t::cudaSuccess => Ok(count),
        error => Err(error),
    }
}

/// Returns the largest absolute difference, or NaN (which fails any check) if an input has one.
pub fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).expect("some values")
}

/// Returns seeded random values between -1 and 1.
pub fn random_values(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32() * 2.0 - 1.0).collect()
}
