use std::ptr::null_mut;

use gpu_compute_sys::curand::curandRngType::*;
use gpu_compute_sys::curand::*;

use crate::support::{Buffer, Status};

struct Generator(curandGenerator_t);

impl Generator {
    unsafe fn new(
        create: unsafe extern "C" fn(*mut curandGenerator_t, curandRngType) -> curandStatus,
        kind: curandRngType,
        seed: u64,
    ) -> Generator {
        let mut generator = null_mut();
        unsafe { create(&mut generator, kind) }.check();
        if kind < CURAND_RNG_QUASI_DEFAULT {
            unsafe { curandSetPseudoRandomGeneratorSeed(generator, seed) }.check();
        }
        Generator(generator)
    }

    fn host(kind: curandRngType, seed: u64) -> Generator {
        unsafe { Generator::new(curandCreateGeneratorHost, kind, seed) }
    }

    fn device(kind: curandRngType, seed: u64) -> Generator {
        unsafe { Generator::new(curandCreateGenerator, kind, seed) }
    }
}

impl Drop for Generator {
    fn drop(&mut self) {
        unsafe { curandDestroyGenerator(self.0) }.check();
    }
}

/// Random123's known-answer vector for a zero key and counter.
const PHILOX_ZERO: [u32; 4] = [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8];

/// The outputs that NVIDIA's CUDALibrarySamples state, for seed 1234.
const UNIFORM: [(curandRngType, &[f32]); 4] = [
    (CURAND_RNG_PSEUDO_XORWOW, &[0.145468, 0.820181, 0.550399, 0.294830]),
    (CURAND_RNG_PSEUDO_PHILOX4_32_10, &[0.127208, 0.853469, 0.265649, 0.796055]),
    (CURAND_RNG_QUASI_SOBOL32, &[0.0, 0.5, 0.75, 0.25, 0.375, 0.875, 0.625, 0.125]),
    (CURAND_RNG_PSEUDO_MT19937, &[0.191519, 0.068085, 0.149834, 0.657769]),
];

fn assert_mean_and_variance(values: &[u32], expected: f64) {
    let mean = values.iter().map(|x| f64::from(*x)).sum::<f64>() / values.len() as f64;
    let variance =
        values.iter().map(|x| (f64::from(*x) - mean).powi(2)).sum::<f64>() / values.len() as f64;
    assert!(
        (mean / expected - 1.0).abs() < 0.02 && (variance / expected - 1.0).abs() < 0.1,
        "{mean} {variance}"
    );
}

#[test]
fn philox_gives_the_known_words() {
    let (generator, mut words) = (Generator::host(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0), [0; 4]);
    unsafe { curandGenerate(generator.0, words.as_mut_ptr(), 4) }.check();
    assert_eq!(words, PHILOX_ZERO);
}

#[test]
fn host_generators_give_the_known_values() {
    let mut version = 0;
    unsafe { curandGetVersion(&mut version) }.check();
    // Before CUDA 12.9 (cuRAND 10.3.10), even the host's MT19937 needs a GPU.
    let has_mt19937 = version >= 10310 || crate::support::gpu_count().is_ok();
    for (kind, expected) in &UNIFORM[..if has_mt19937 { 4 } else { 3 }] {
        let (generator, mut values) = (Generator::host(*kind, 1234), vec![0.0; expected.len()]);
        unsafe { curandGenerateUniform(generator.0, values.as_mut_ptr(), values.len()) }.check();
        assert!(
            crate::support::largest_difference(&values, expected) < 1e-6,
            "{kind:?}: {values:?}"
        );
    }
}

#[test]
fn poisson_takes_a_method() {
    let (generator, mut values) = (Generator::host(CURAND_RNG_PSEUDO_XORWOW, 7), vec![0; 20_000]);
    let method = curandMethod::CURAND_DEVICE_API;
    unsafe {
        curandGeneratePoissonMethod(generator.0, values.as_mut_ptr(), values.len(), 12.0, method)
    }
    .check();
    assert_mean_and_variance(&values, 12.0);
}

#[test]
fn misuse_returns_the_matching_status() {
    let (pseudo, quasi) = (
        Generator::host(CURAND_RNG_PSEUDO_XORWOW, 1),
        Generator::host(CURAND_RNG_QUASI_SOBOL32, 0),
    );
    let odd_count = unsafe { curandGenerateNormal(pseudo.0, [0.0; 3].as_mut_ptr(), 3, 0.0, 1.0) };
    assert_eq!((odd_count, odd_count.0), (curandStatus::CURAND_STATUS_LENGTH_NOT_MULTIPLE, 105));
    let seeded = unsafe { curandSetPseudoRandomGeneratorSeed(quasi.0, 1) };
    assert_eq!((seeded, seeded.0), (curandStatus::CURAND_STATUS_TYPE_ERROR, 103));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn device_generators_give_the_known_values() {
    let (generator, words) =
        (Generator::device(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0), Buffer::from(&[0; 4]));
    unsafe { curandGenerate(generator.0, words.pointer, 4) }.check();
    assert_eq!(words.to_vec(), PHILOX_ZERO);
    for (kind, expected) in UNIFORM {
        let (generator, values) =
            (Generator::device(kind, 1234), Buffer::from(&vec![-1.0; expected.len()]));
        unsafe { curandGenerateUniform(generator.0, values.pointer, expected.len()) }.check();
        assert!(crate::support::largest_difference(&values.to_vec(), expected) < 1e-6, "{kind:?}");
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn each_device_generator_agrees_with_the_host() {
    const COUNT: usize = 50_000;
    unsafe fn agree<T: Copy + Default + PartialEq>(
        kind: curandRngType,
        generate: unsafe extern "C" fn(curandGenerator_t, *mut T, usize) -> curandStatus,
    ) {
        let (host, device) = (Generator::host(kind, 99), Generator::device(kind, 99));
        let mut expected = vec![T::default(); COUNT];
        let values = Buffer::from(&expected);
        unsafe {
            generate(host.0, expected.as_mut_ptr(), COUNT).check();
            generate(device.0, values.pointer, COUNT).check();
        }
        assert!(values.to_vec() == expected && expected[1] != expected[2], "{kind:?}");
    }
    for kind in [
        CURAND_RNG_PSEUDO_XORWOW,
        CURAND_RNG_PSEUDO_MRG32K3A,
        CURAND_RNG_PSEUDO_MTGP32,
        CURAND_RNG_PSEUDO_MT19937,
        CURAND_RNG_PSEUDO_PHILOX4_32_10,
        CURAND_RNG_QUASI_SOBOL32,
        CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
    ] {
        unsafe { agree(kind, curandGenerate) };
    }
    unsafe { agree(CURAND_RNG_QUASI_SOBOL64, curandGenerateLongLong) };
    unsafe { agree(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, curandGenerateLongLong) };
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn poisson_runs_on_the_device() {
    let (generator, values) =
        (Generator::device(CURAND_RNG_PSEUDO_XORWOW, 7), Buffer::from(&vec![0; 20_000]));
    unsafe {
        curandGeneratePoissonMethod(
            generator.0,
            values.pointer,
            20_000,
            30.0,
            curandMethod::CURAND_DEVICE_API,
        )
    }
    .check();
    assert_mean_and_variance(&values.to_vec(), 30.0);
}
