//! Compares the first use of cuDNN in a fresh process with the equivalent C program.
//!
//! usage: first_cudnn_call version|convolution [<the C equivalent>]
//!
//! Given the C program, this runs the two alternately and prints ratios. Otherwise it does the work
//! once, and prints the nanoseconds and `/proc/self/status`.

use std::error::Error;
use std::process::Command;
use std::ptr::null_mut;
use std::time::Instant;
use std::{env, fs};

use gpu_compute_sys::{cudart::*, cudnn::*, status::Check};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().collect();
    match &arguments[..] {
        [own, work, c_side] => compare(work, [own, c_side]),
        [_, work] => {
            let start = Instant::now();
            match &**work {
                "version" => assert_ne!(unsafe { cudnnGetVersion() }, 0),
                _ => convolve()?,
            }
            println!(
                "{}\n{}",
                start.elapsed().as_nanos(),
                fs::read_to_string("/proc/self/status")?
            );
            Ok(())
        }
        _ => Err("usage: first_cudnn_call version|convolution [<the C equivalent>]".into()),
    }
}

fn compare(work: &str, programs: [&String; 2]) -> Result<()> {
    let mut runs: [Vec<[f64; 2]>; 2] = Default::default();
    for _ in 0..if work == "version" { 101 } else { 15 } {
        for (runs, program) in runs.iter_mut().zip(programs) {
            let output = Command::new(program).arg(work).output()?;
            assert!(output.status.success(), "{program}: {output:?}");
            let printed = String::from_utf8(output.stdout)?;
            let peak = printed.split_once("VmHWM:").ok_or("the program printed no peak memory")?.1;
            let number = |text: &str| text.split_whitespace().next().unwrap_or("").parse::<f64>();
            runs.push([number(&printed)? / 1e6, number(peak)? / 1024.0]);
        }
    }
    for (index, (what, unit)) in [("time", "ms"), ("peak memory", "MB")].iter().enumerate() {
        let [ours, in_c] = runs.each_mut().map(|runs| {
            runs.sort_by(|a, b| a[index].total_cmp(&b[index]));
            runs[runs.len() / 2][index]
        });
        println!("  {work}: {:.2}× C's {what} ({ours:.1} against {in_c:.1} {unit})", ours / in_c);
    }
    Ok(())
}

fn convolve() -> Result<()> {
    let (float, nchw) = (cudnnDataType_t::CUDNN_DATA_FLOAT, cudnnTensorFormat_t::CUDNN_TENSOR_NCHW);
    let (mut memory, mut handle, mut images, mut filter, mut how) =
        (null_mut(), null_mut(), null_mut(), null_mut(), null_mut());
    let [one, zero] = [&1f32, &0f32].map(|it| (it as *const f32).cast());
    let mode = cudnnConvolutionMode_t::CUDNN_CROSS_CORRELATION;
    let algorithm = cudnnConvolutionFwdAlgo_t::CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
    unsafe {
        cudaMalloc(&mut memory, 3 << 20).result()?;
        cudnnCreate(&mut handle).result()?;
        cudnnCreateTensorDescriptor(&mut images).result()?;
        cudnnSetTensor4dDescriptor(images, nchw, float, 1, 32, 16, 16).result()?;
        cudnnCreateFilterDescriptor(&mut filter).result()?;
        cudnnSetFilter4dDescriptor(filter, float, nchw, 32, 32, 3, 3).result()?;
        cudnnCreateConvolutionDescriptor(&mut how).result()?;
        cudnnSetConvolution2dDescriptor(how, 1, 1, 1, 1, 1, 1, mode, float).result()?;
        let [x, w, y] = [0, 1, 2].map(|it| memory.byte_add(it << 20));
        cudnnConvolutionForward(
            handle,
            one,
            images,
            x,
            filter,
            w,
            how,
            algorithm,
            null_mut(),
            0,
            zero,
            images,
            y,
        )
        .result()?;
        Ok(cudaDeviceSynchronize().result()?)
    }
}
