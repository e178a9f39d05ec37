//! What calling cuRAND costs in instructions, start-up time and program size.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::median;
use crate::process::Run;
use crate::setup::wheels::Toolkit;

const CALLS: u64 = 100_000;
const STARTS: usize = 301;

pub(super) fn measure(dir: &Path, toolkit: &Toolkit) -> Result<()> {
    println!("Instructions a call, with the loop and the callee:");
    let in_c = instructions(&dir.join("calls-c"), toolkit)?;
    for (title, program) in [
        ("linked", "calls-shared"),
        ("loaded", "calls-runtime"),
        ("cudarc, loaded", "cudarc_calls-runtime"),
    ] {
        let count = instructions(&dir.join(program), toolkit)?;
        println!("  {title}: {:.2}× C ({count:.0} against {in_c:.0})", count / in_c);
    }

    println!("The first call in `runtime` mode, beside `dlopen` of a known path and `dlsym`:");
    let library = toolkit.library("curand")?;
    // The search asks the driver only where it has to guess. Without system folders it finds none.
    for (title, variable, value, sysroot) in [
        ("CURAND_LIB_DIR", "CURAND_LIB_DIR", toolkit.lib_dir()?, "/"),
        ("CUDA_PATH", "CUDA_PATH", toolkit.home()?, "/"),
        (
            "VIRTUAL_ENV, with no system folders",
            "VIRTUAL_ENV",
            toolkit.prefix.clone(),
            "/nonexistent",
        ),
        ("VIRTUAL_ENV, with the driver query", "VIRTUAL_ENV", toolkit.prefix.clone(), "/"),
    ] {
        let (mut ours, mut in_c) = (Vec::new(), Vec::new());
        for _ in 0..STARTS {
            for (times, name) in [(&mut ours, "first_call-runtime"), (&mut in_c, "first_call-c")] {
                let mut start = Command::new(dir.join(name));
                start
                    .arg(&library)
                    .env_clear()
                    .env(variable, &value)
                    .env("GPU_COMPUTE_SYS_SYSROOT", sysroot);
                times.push(start.read()?.trim().parse::<f64>()? / 1000.0);
            }
        }
        let (ours, in_c) = (median(ours), median(in_c));
        println!("  found by {title}: {:.2}× C ({ours:.0} against {in_c:.0} µs)", ours / in_c);
    }

    println!("Bytes that one call adds to a stripped release program:");
    let size = |program: &str| fs::metadata(dir.join(program)).map(|file| file.len() as i64);
    for (title, program) in [
        ("linked", "one_call-shared"),
        ("loaded", "one_call-runtime"),
        ("cudarc, loaded", "cudarc_one_call-runtime"),
    ] {
        println!("  {title}: {}", size(program)? - size("empty-shared")?);
    }
    Ok(())
}

/// Two runs of different lengths cancel out all but the loop.
fn instructions(program: &Path, toolkit: &Toolkit) -> Result<f64> {
    let total = |calls: u64| -> Result<f64> {
        let mut callgrind = Command::new("valgrind");
        callgrind.args(["--tool=callgrind", "--callgrind-out-file=/dev/stdout"]);
        callgrind.arg(program).arg(calls.to_string()).env("LD_LIBRARY_PATH", toolkit.lib_dir()?);
        let profile = callgrind.read()?;
        let total = profile.lines().find_map(|line| line.strip_prefix("summary: "));
        Ok(total.context("callgrind gave no total")?.trim().parse()?)
    };
    Ok((total(2 * CALLS)? - total(CALLS)?) / CALLS as f64)
}
