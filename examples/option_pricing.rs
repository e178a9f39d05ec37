//! Prices a European call by Monte Carlo on the GPU, and checks it against Black-Scholes.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cudart::*, curand::*};

const SPOT: f64 = 100.0;
const STRIKE: f64 = 105.0;
const RATE: f64 = 0.03;
const VOLATILITY: f64 = 0.25;
const YEARS: f64 = 2.0;
const PATHS: usize = 1 << 23;

fn main() -> Result<(), Box<dyn Error>> {
    // The price at expiry is log-normal, so cuRAND can draw it directly.
    let mean: f64 = SPOT.ln() + (RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS;
    let deviation: f64 = VOLATILITY * YEARS.sqrt();
    let (mut prices, size): (Vec<f64>, usize) = (vec![0.0; PATHS], PATHS * size_of::<f64>());
    let (mut generator, mut on_gpu): (curandGenerator_t, *mut c_void) = (null_mut(), null_mut());
    unsafe {
        cudaMalloc(&mut on_gpu, size).result()?;
        curandCreateGenerator(&mut generator, curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10)
            .result()?;
        curandSetPseudoRandomGeneratorSeed(generator, 2024).result()?;
        curandGenerateLogNormalDouble(generator, on_gpu.cast(), PATHS, mean, deviation).result()?;
        cudaMemcpy(
            prices.as_mut_ptr().cast(),
            on_gpu,
            size,
            cudaMemcpyKind::cudaMemcpyDeviceToHost,
        )
        .result()?;
        curandDestroyGenerator(generator).result()?;
        cudaFree(on_gpu).result()?;
    }
    let discount: f64 = (-RATE * YEARS).exp();
    let payoffs: Vec<f64> =
        prices.iter().map(|price| discount * (price - STRIKE).max(0.0)).collect();
    let estimate: f64 = payoffs.iter().sum::<f64>() / PATHS as f64;
    let error: f64 =
        payoffs.iter().map(|payoff| (payoff - estimate).powi(2)).sum::<f64>().sqrt() / PATHS as f64;

    let d2: f64 = (mean - STRIKE.ln()) / deviation;
    let exact: f64 = SPOT * normal_cdf(d2 + deviation) - STRIKE * discount * normal_cdf(d2);
    println!("Monte Carlo {estimate:.4} ± {error:.4}, Black-Scholes {exact:.4}");
    assert!((estimate - exact).abs() < 5.0 * error);
    Ok(())
}

/// Computes the standard normal CDF by its power series, which converges quickly near zero.
fn normal_cdf(x: f64) -> f64 {
    let terms = (0..50)
        .scan(x, |term, k| Some(std::mem::replace(term, *term * x * x / f64::from(2 * k + 3))));
    0.5 + terms.sum::<f64>() * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}
