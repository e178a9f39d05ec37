//! Compares cuFFT with the sum that defines a Fourier transform.

use std::f64::consts::TAU;
use std::ptr::null_mut;

use gpu_compute_sys::cublas;
use gpu_compute_sys::cufft::{self, *};
use num_complex::Complex64;

use crate::support::{Buffer, Status, random_values};

/// The rows and columns to test. A size with a large prime factor uses a different algorithm.
const SHAPES: [(usize, usize); 4] = [(1, 256), (1, 262), (12, 16), (7, 15)];

pub fn direct_sum(signal: &[Complex64], columns: usize, direction: i32) -> Vec<Complex64> {
    let rows = signal.len() / columns;
    // Remove whole turns in integers, or the angle's rounding error would exceed the transform's.
    let part = |steps: usize, period: usize| (steps % period) as f64 / period as f64;
    let bin = |k: usize| {
        let term = |(n, value): (usize, &Complex64)| {
            let turns = part(k / columns * (n / columns), rows) + part(k * n, columns);
            value * Complex64::cis(f64::from(direction) * TAU * turns)
        };
        signal.iter().enumerate().map(term).sum()
    };
    (0..signal.len()).map(bin).collect()
}

pub fn complex_values(count: usize) -> Vec<Complex64> {
    let values = random_values(2 * count, 1);
    values.chunks(2).map(|it| Complex64::new(it[0].into(), it[1].into())).collect()
}

pub fn interleaved(values: &[Complex64]) -> Vec<f64> {
    values.iter().flat_map(|it| [it.re, it.im]).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() < tolerance, "{found} and not {expected} at {index}");
    }
}

fn plan((rows, columns): (usize, usize), kind: cufftType) -> cufftHandle {
    let mut plan = 0;
    match rows {
        1 => unsafe { cufftPlan1d(&mut plan, columns as i32, kind, 1) },
        _ => unsafe { cufftPlan2d(&mut plan, rows as i32, columns as i32, kind) },
    }
    .check();
    plan
}

/// Runs a plan on `input` as `$real`s, frees the plan, and compares the output with `expected`.
macro_rules! check {
    ($real:ty, $plan:expr, $exec:ident($input:expr $(, $direction:expr)?), $expected:expr) => {{
        let input = Buffer::from(&Vec::from_iter($input.iter().map(|it| *it as $real)));
        let (plan, output) = ($plan, Buffer::from(&vec![<$real>::NAN; $expected.len()]));
        unsafe { $exec(plan, input.pointer.cast(), output.pointer.cast() $(, $direction)?) }.check();
        let found = Vec::from_iter(output.to_vec().into_iter().map(f64::from));
        assert_close(&found, &$expected, 1e4 * f64::from(<$real>::EPSILON));
        unsafe { cufftDestroy(plan) }.check();
    }};
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn complex_transforms_agree_with_a_direct_sum() {
    for shape @ (rows, columns) in SHAPES {
        let signal = complex_values(rows * columns);
        for direction in [CUFFT_FORWARD, CUFFT_INVERSE] {
            let input = interleaved(&signal);
            let bins = interleaved(&direct_sum(&signal, columns, direction));
            check!(f32, plan(shape, cufftType::CUFFT_C2C), cufftExecC2C(input, direction), bins);
            check!(f64, plan(shape, cufftType::CUFFT_Z2Z), cufftExecZ2Z(input, direction), bins);
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn real_transforms_agree_with_a_direct_sum() {
    for shape @ (rows, columns) in SHAPES {
        let signal = Vec::from_iter(random_values(rows * columns, 2).into_iter().map(f64::from));
        let whole = direct_sum(&Vec::from_iter(signal.iter().map(|&it| it.into())), columns, -1);
        let halves = whole.chunks(columns).map(|row| interleaved(&row[..columns / 2 + 1]));
        let bins = Vec::from_iter(halves.flatten());
        check!(f32, plan(shape, cufftType::CUFFT_R2C), cufftExecR2C(signal), bins);
        check!(f64, plan(shape, cufftType::CUFFT_D2Z), cufftExecD2Z(signal), bins);

        let unscaled = Vec::from_iter(signal.iter().map(|it| it * signal.len() as f64));
        check!(f32, plan(shape, cufftType::CUFFT_C2R), cufftExecC2R(bins), unscaled);
        check!(f64, plan(shape, cufftType::CUFFT_Z2D), cufftExecZ2D(bins), unscaled);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_batch_through_the_extended_api_agrees_with_a_direct_sum() {
    let (signals, kind, mut plan) = (complex_values(5 * 48), cudaDataType::CUDA_C_32F, 0);
    let bins = Vec::from_iter(signals.chunks(48).flat_map(|it| direct_sum(it, 48, CUFFT_FORWARD)));
    unsafe {
        cufftCreate(&mut plan).check();
        let dense = null_mut();
        cufftXtMakePlanMany(
            plan, 1, &mut 48, dense, 1, 0, kind, dense, 1, 0, kind, 5, &mut 0, kind,
        )
        .check();
    }
    check!(f32, plan, cufftXtExec(interleaved(&signals), CUFFT_FORWARD), interleaved(&bins));
}

#[test]
fn its_version_is_the_one_that_it_reports() {
    let (version, mut number) = (cufft::load().unwrap().version().unwrap(), 0);
    unsafe { cufftGetVersion(&mut number) }.check();
    assert_eq!(version.major * 1000 + version.minor * 100 + version.patch, number as u32);
}

#[test]
fn its_complex_types_are_those_of_cublas() {
    use std::any::TypeId;
    assert_eq!(TypeId::of::<cufftComplex>(), TypeId::of::<cublas::cuComplex>());
    assert_eq!(TypeId::of::<cufftDoubleComplex>(), TypeId::of::<cublas::cuDoubleComplex>());
}

#[test]
fn a_function_that_the_release_lacks_returns_a_status() {
    let library = cufft::load().unwrap();
    let version = library.version().unwrap();
    let is_there = (version.major, version.minor) >= (11, 3);
    assert_eq!(library.has("cufftXtSetJITCallback"), is_there);
    let (kind, code) = (cufftXtCallbackType::CUFFT_CB_LD_COMPLEX, c"code".as_ptr());
    let status = unsafe { cufftXtSetJITCallback(-1, code, code.cast(), 4, kind, null_mut()) };
    let expected = if is_there { "CUFFT_INVALID_PLAN" } else { "CUFFT_NOT_SUPPORTED" };
    assert_eq!(status.to_string(), expected);
}
