//! Measures what a call into cuRAND costs in instructions and program size.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use testkit::process::Run;
use testkit::setup::wheels::Toolkit;

const CALLS: u64 = 100_000;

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

    println!("Bytes that one call adds to a stripped release program:");
    let size = |program: &str| fs::metadata(dir.join(program)).map(|file| file.len() as i64);
    for (title, program) in [
        ("linked", "one_call-shared"),
        ("linked, of `cudaGetDeviceProperties`", "one_routed_call-shared"),
        ("loaded", "one_call-runtime"),
        ("cudarc, loaded", "cudarc_one_call-runtime"),
    ] {
        println!("  {title}: {}", size(program)? - size("empty-shared")?);
    }
    Ok(())
}

/// Returns the instructions per loop iteration. Subtracting a shorter run cancels everything else.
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
