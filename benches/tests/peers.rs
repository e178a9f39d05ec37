//! Checks that cudarc and opencl-sys can share a program and handles with this crate.

use std::ptr::null_mut;

use cudarc::curand::sys as theirs;
use gpu_compute_sys::{curand::*, opencl::*};

#[test]
fn a_generator_crosses_to_cudarc_with_a_cast() {
    let (mut generator, mut word) = (null_mut(), 0);
    unsafe {
        let kind = curandRngType::CURAND_RNG_PSEUDO_PHILOX4_32_10;
        assert_eq!(curandCreateGeneratorHost(&mut generator, kind).0, 0);
        theirs::curandGenerate(generator.cast(), &mut word, 1).result().unwrap();
        assert_eq!(curandDestroyGenerator(generator).0, 0);
    }
    assert_eq!(word, 0x6627e8d5);
}

#[test]
fn a_platform_crosses_from_opencl_sys_with_a_cast() {
    let (mut platform, mut version) = (null_mut(), [0u8; 1024]);
    unsafe {
        assert_eq!(opencl_sys::clGetPlatformIDs(1, &mut platform, null_mut()), CL_SUCCESS);
        let (size, out) = (version.len(), version.as_mut_ptr().cast());
        let status = clGetPlatformInfo(platform.cast(), CL_PLATFORM_VERSION, size, out, null_mut());
        assert_eq!(status, CL_SUCCESS);
    }
    assert!(version.starts_with(b"OpenCL "));
}
