//! Prices a European call by Monte Carlo on the GPU, and checks it against Black-Scholes.

#[path = "support/cuda.rs"]
mod cuda;

use std::ptr::null_mut;

use cuda::{Buffer, Status};
use gpu_compute_sys::curand::*;

const SPOT: f64 = 100.0;
const STRIKE: f64 = 105.0;
const RATE: f64 = 0.03;
const VOLATILITY: f64 = 0.25;
const YEARS: f64 = 2.0;
const PATHS: usize = 1 << 23;

fn main() {
    // The price at expiry is log-normal, so cuRAND can draw it directly.
    let mean = SPOT.ln() + (RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS;
    let deviation = VOLATILITY * YEARS.sqrt();
    let (mut generator, prices) = (null_mut(), Buffer::from(&vec![0f64; PATHS]));
    unsafe {
        curandCreateGenerator(&mut generator, curandRngType_t::CURAND_RNG_PSEUDO_PHILOX4_32_10)
            .check();
        curandSetPseudoRandomGeneratorSeed(generator, 2024).check();
        curandGenerateLogNormalDouble(generator, prices.pointer, PATHS, mean, deviation).check();
        curandDestroyGenerator(generator).check();
    }
    let discount = (-RATE * YEARS).exp();
    let payoffs: Vec<f64> =
        prices.to_vec().iter().map(|price| discount * (price - STRIKE).max(0.0)).collect();
    let estimate = payoffs.iter().sum::<f64>() / PATHS as f64;
    let error =
        payoffs.iter().map(|payoff| (payoff - estimate).powi(2)).sum::<f64>().sqrt() / PATHS as f64;

    let d2 = (mean - STRIKE.ln()) / deviation;
    let exact = SPOT * normal_cdf(d2 + deviation) - STRIKE * discount * normal_cdf(d2);
    println!("Monte Carlo {estimate:.4} ± {error:.4}, Black-Scholes {exact:.4}");
    assert!((estimate - exact).abs() < 5.0 * error);
}

/// By its power series, which converges quickly near zero.
fn normal_cdf(x: f64) -> f64 {
    let terms = (0..50)
        .scan(x, |term, k| Some(std::mem::replace(term, *term * x * x / f64::from(2 * k + 3))));
    0.5 + terms.sum::<f64>() * (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt()
}
