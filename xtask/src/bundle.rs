//! Packs what needs a GPU for a machine that has no Rust.

use std::fs;

use anyhow::Result;

use crate::process::{build_programs, cargo, root};
use crate::setup;

pub fn bundle() -> Result<()> {
    let (libraries, bundle) = (setup::libraries()?, root().join("gpu-bundle"));
    let _ = fs::remove_dir_all(&bundle);
    for mode in ["shared", "runtime"] {
        fs::create_dir_all(bundle.join(mode))?;
        let mut build = cargo("build --release --examples --test libraries --no-default-features");
        build.args([
            "--features",
            "curand,cublas,opencl,std",
            "--config",
            "profile.release.strip=true",
        ]);
        for (name, program) in
            build_programs(build.envs(libraries.clone()).env("GPU_COMPUTE_SYS_LINK", mode))?
        {
            fs::copy(program, bundle.join(mode).join(name))?;
        }
    }
    fs::write(bundle.join("run.sh"), include_str!("../bundle/run.sh"))?;
    eprintln!("Copy {} to the GPU machine, and run `sh run.sh` in it.", bundle.display());
    Ok(())
}
