//! Benchmarks this crate against C and comparable crates, and prints the ratios.

mod building;
mod calling;
mod first_call;
mod searching;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};
use locate::catalog::Family;

use testkit::process::{Run, build_programs, cargo, root, work_dir};
use testkit::project::compiler;
use testkit::releases::{Pin, Release};
use testkit::setup::system;
use testkit::setup::wheels::{self, Toolkit};

pub const MODES: [&str; 2] = ["shared", "runtime"];

const PARTS: [&str; 4] = ["building", "calling", "searching", "gpu"];

/// Runs the named benchmarks, or all of them if none is named.
pub fn bench(parts: &[&str]) -> Result<()> {
    ensure!(parts.iter().all(|part| PARTS.contains(part)), "the parts are: {}", PARTS.join(", "));
    system::install(&[&system::BASE[..], &["time", "valgrind"]].concat())?;
    let (toolkit, dir) = (wheels::toolkit(Release::newest())?, work_dir("bench")?);
    if parts != ["building"] {
        build_programs_in(&dir, &toolkit)?;
    }
    for part in if parts.is_empty() { &PARTS } else { parts } {
        match *part {
            "building" => building::measure(&toolkit)?,
            "calling" => calling::measure(&dir, &toolkit)?,
            "searching" => {
                first_call::measure(&dir, &toolkit).and_then(|()| searching::measure(&dir))?
            }
            _ => measure_on_gpu(&dir, &toolkit)?,
        }
    }
    Ok(())
}

fn measure_on_gpu(dir: &Path, toolkit: &Toolkit) -> Result<()> {
    let mut dirs = vec![toolkit.lib_dir()?];
    dirs.extend(add_ons()?.iter().map(|(_, file)| file.with_file_name("")));
    for mode in MODES {
        println!("On the GPU, in `{mode}` mode:");
        let mut gpu = Command::new(dir.join(format!("gpu-{mode}")));
        gpu.arg(dir.join("gpu-c")).env("LD_LIBRARY_PATH", env::join_paths(&dirs)?);
        if gpu.run().is_err() {
            println!("  not measured; `cargo xtask bundle` packs these for another machine");
        }
    }
    if first_call::of_cudnn(dir, "convolution", &dirs).is_err() {
        println!("  the first convolution was not measured");
    }
    Ok(())
}

/// Builds `benches/`. Each program gets the suffix `-shared`, `-runtime` or `-c`.
pub fn build_programs_in(dir: &Path, toolkit: &Toolkit) -> Result<()> {
    for (mode, targets) in MODES.iter().flat_map(|it| {
        [(it, ""), (it, "--features more-libraries --bin gpu --bin first_cudnn_call")]
    }) {
        let mut build =
            cargo("build --release --package benches --config profile.release.strip=true");
        build.args(targets.split_whitespace());
        build.env("CUDA_PATH", toolkit.root()).env("GPU_COMPUTE_SYS_LINK", mode);
        build.envs(wheels::add_ons()?);
        for (name, program) in build_programs(&mut build)? {
            fs::copy(program, dir.join(format!("{name}-{mode}")))?;
        }
    }
    for (name, flags, libraries) in [
        ("calls", "", "curand"),
        ("first_call", "-ldl", ""),
        ("first_cudnn_call", "-ldl", ""),
        ("driver_query", "-ldl", ""),
        (
            "gpu",
            "-shared -l:libOpenCL.so.1",
            "curand cublas cublasLt cufft cusolver cusparse cudart",
        ),
    ] {
        let libraries = libraries.split_whitespace().map(|stem| toolkit.library(stem));
        let mut cc = compiler("cc", None)?;
        // Avoid the PLT, as rustc does. That saves C a jump on each call.
        cc.arg("-fno-plt").arg("-I").arg(toolkit.home()?.join("include"));
        cc.arg(root().join(format!("benches/c/{name}.c"))).args(flags.split_whitespace());
        for (include_dir, file) in add_ons()? {
            cc.arg("-I").arg(include_dir).args((name == "gpu").then_some(file));
        }
        cc.args(libraries.collect::<Result<Vec<PathBuf>>>()?);
        cc.arg("-o").arg(dir.join(format!("{name}-c"))).run()?;
    }
    Ok(())
}

/// Returns the include directory and the library file of each add-on's newest release.
fn add_ons() -> Result<Vec<(PathBuf, PathBuf)>> {
    let files = |family: Family| {
        let file = wheels::whole(Pin::newest(family))?.library(family.base().stem)?;
        Ok((file.with_file_name("../include"), file))
    };
    Family::all().filter(|it| matches!(it, Family::AddOn(_))).map(files).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
