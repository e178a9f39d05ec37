//! Finds the tones in a second of sound, from its spectrum.

use std::error::Error;
use std::f32::consts::TAU;
use std::ffi::c_int;
use std::ptr::null_mut;

use gpu_compute_sys::cudart::*;
use gpu_compute_sys::cufft::*;
use gpu_compute_sys::status::Check;

const SAMPLES: usize = 8000;

/// Each tone's frequency in hertz, and its amplitude.
const TONES: [(usize, f32); 2] = [(440, 1.0), (1250, 0.25)];

fn main() -> Result<(), Box<dyn Error>> {
    let sample = |index: usize| {
        let phase = |hertz: usize| TAU * (hertz * index % SAMPLES) as f32 / SAMPLES as f32;
        TONES.iter().map(|&(hertz, amplitude)| amplitude * phase(hertz).sin()).sum()
    };
    let signal: Vec<f32> = (0..SAMPLES).map(sample).collect();

    // cuFFT does not normalize, and half of each tone's amplitude is in the omitted mirror half.
    let amplitude = |bin: &cufftComplex| bin.x.hypot(bin.y) * 2.0 / SAMPLES as f32;
    let amplitudes = spectrum(&signal)?.iter().map(amplitude).collect::<Vec<f32>>();
    // In one second of sound, a bin's index is its frequency.
    let heard = Vec::from_iter(amplitudes.into_iter().enumerate().filter(|it| it.1 > 0.01));
    println!("hertz and amplitude: {heard:.3?}");

    assert_eq!(heard.len(), TONES.len());
    for (heard, played) in heard.into_iter().zip(TONES) {
        assert!(heard.0 == played.0 && (heard.1 - played.1).abs() < 1e-4);
    }
    Ok(())
}

/// Returns the first half of the spectrum. For a real signal, the second half mirrors it.
fn spectrum(signal: &[f32]) -> Result<Vec<cufftComplex>, Box<dyn Error>> {
    use cudaMemcpyKind::{cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice};
    let mut bins = vec![cufftComplex::default(); signal.len() / 2 + 1];
    let (signal_size, bins_size) = (size_of_val(signal), size_of_val(&bins[..]));
    let (mut input, mut output, mut plan) = (null_mut(), null_mut(), 0);
    unsafe {
        cudaMalloc(&mut input, signal_size).result()?;
        cudaMalloc(&mut output, bins_size).result()?;
        cudaMemcpy(input, signal.as_ptr().cast(), signal_size, cudaMemcpyHostToDevice).result()?;

        cufftPlan1d(&mut plan, signal.len() as c_int, cufftType::CUFFT_R2C, 1).result()?;
        cufftExecR2C(plan, input.cast(), output.cast()).result()?;
        // The copy waits for the transform, since both are on the default stream.
        cudaMemcpy(bins.as_mut_ptr().cast(), output, bins_size, cudaMemcpyDeviceToHost).result()?;

        cufftDestroy(plan).result()?;
        cudaFree(input).result()?;
        cudaFree(output).result()?;
    }
    Ok(bins)
}
