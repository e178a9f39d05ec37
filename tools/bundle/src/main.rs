//! Packs what needs a GPU for a machine that has no Rust.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use bench::MODES;
use testkit::process::{Run, build_programs, cargo, root, target_dir, work_dir};
use testkit::project::{all_libraries, compiler};
use testkit::releases::Release;
use testkit::setup::{system, wheels};

fn main() -> Result<()> {
    system::install(&system::BASE)?;
    let (toolkit, bundle) = (wheels::toolkit(Release::newest())?, root().join("gpu-bundle"));
    let _ = fs::remove_dir_all(&bundle);
    let features: String = format!("--no-default-features --features {},std", all_libraries());
    for mode in MODES {
        for (folder, targets) in [
            ("examples", format!("--examples {features}")),
            ("tests", format!("--test * {features}")),
            ("tests", "--tests --package downstream".to_owned()),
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
    add_other_releases(&bundle)?;
    add_plugin(&bundle)?;
    let benches = work_dir("bench")?;
    bench::build_programs_in(&benches, &toolkit)?;
    for name in ["driver_query-c", "gpu-c", "gpu-shared", "gpu-runtime"] {
        fs::copy(benches.join(name), bundle.join(name))?;
    }
    fs::write(bundle.join("test.sh"), include_str!("../test.sh"))?;
    fs::write(bundle.join("bench.sh"), include_str!("../bench.sh"))?;
    eprintln!("Copy {} to the GPU machine, and run its test.sh and bench.sh.", bundle.display());
    Ok(())
}

/// The runtime of each major version, which is small, and a stand-in for an old driver.
fn add_other_releases(bundle: &Path) -> Result<()> {
    for release in Release::last_of_each_major() {
        let runtime: PathBuf = wheels::toolkit(release)?.library("cudart")?;
        let folder = bundle.join("runtimes").join(release.name()).join("lib");
        fs::create_dir_all(&folder)?;
        fs::copy(&runtime, folder.join(runtime.file_name().unwrap_or_default()))?;
    }
    fs::create_dir(bundle.join("old-driver"))?;
    let mut cc = compiler("cc", None)?;
    cc.arg(root().join("tools/bundle/old_driver.c")).args(["-shared", "-ldl", "-o"]);
    cc.arg(bundle.join("old-driver/libcuda.so.1")).run()
}

fn add_plugin(bundle: &Path) -> Result<()> {
    let mut build = cargo("build --release --package plugin --config profile.release.strip=true");
    build.env("GPU_COMPUTE_SYS_LINK", "runtime").run()?;
    fs::copy(target_dir().join("release/libplugin.so"), bundle.join("libplugin.so"))?;
    fs::copy(root().join("tests/plugin/with_torch.py"), bundle.join("with_torch.py"))?;
    Ok(())
}
