//! Packs what needs a GPU for a machine that has no Rust.

use std::fs;

use anyhow::Result;

use crate::bench::{self, MODES};
use crate::process::{build_programs, cargo, root, work_dir};
use crate::releases::Release;
use crate::setup::{system, wheels};

pub fn bundle() -> Result<()> {
    system::install(&system::BASE)?;
    let (toolkit, bundle) = (wheels::toolkit(Release::newest())?, root().join("gpu-bundle"));
    let _ = fs::remove_dir_all(&bundle);
    for mode in MODES {
        for (folder, targets) in [
            ("examples", "--examples --no-default-features --features curand,cublas,opencl,std"),
            ("tests", "--test * --no-default-features --features curand,cublas,opencl,std"),
            ("tests", "--tests --package downstream"),
        ] {
            fs::create_dir_all(bundle.join(folder))?;
            let mut build = cargo(&format!("build --release {targets}"));
            build.args(["--config", "profile.release.strip=true"]);
            build.env("CUDA_PATH", toolkit.root()).env("GPU_COMPUTE_SYS_LINK", mode);
            for (name, program) in build_programs(&mut build)? {
                fs::copy(program, bundle.join(folder).join(format!("{name}-{mode}")))?;
            }
        }
    }
    let benches = work_dir("bench")?;
    bench::build_programs_in(&benches, &toolkit)?;
    for name in ["gpu-c", "gpu-shared", "gpu-runtime"] {
        fs::copy(benches.join(name), bundle.join(name))?;
    }
    fs::write(bundle.join("test.sh"), include_str!("../bundle/test.sh"))?;
    fs::write(bundle.join("bench.sh"), include_str!("../bundle/bench.sh"))?;
    eprintln!("Copy {} to the GPU machine, and run its test.sh and bench.sh.", bundle.display());
    Ok(())
}
