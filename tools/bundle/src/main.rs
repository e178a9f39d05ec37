//! Packs the tests, examples and benchmarks that need a GPU, for a machine that has no Rust.

mod kernels;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use locate::catalog::CUDART;
use locate::files::{Os, names};

use bench::MODES;
use testkit::process::{Run, build_programs, cargo, root, target_dir, work_dir};
use testkit::project::{all_libraries, compiler};
use testkit::releases::{Pin, Release};
use testkit::setup::{headers, system, wheels};

/// The driver releases to mock. Together they exercise each of the driver's adapters.
const OLD_DRIVERS: [&str; 3] = ["11.8", "12.2", "12.9"];

fn main() -> Result<()> {
    system::install(&system::BASE)?;
    let (toolkit, bundle) = (wheels::toolkit(Release::newest())?, root().join("gpu-bundle"));
    let _ = fs::remove_dir_all(&bundle);
    let features: String = format!("--no-default-features --features {},std", all_libraries());
    for mode in MODES {
        for (directory, targets) in [
            ("examples", format!("--examples {features}")),
            ("tests", format!("--test * {features}")),
            ("tests", "--tests --package downstream".to_owned()),
        ] {
            fs::create_dir_all(bundle.join(directory))?;
            let mut build = cargo(&format!("build --release {targets}"));
            build.args(["--config", "profile.release.strip=true"]);
            build.env("CUDA_PATH", toolkit.root()).env("GPU_COMPUTE_SYS_LINK", mode);
            build.envs(wheels::add_ons()?);
            for (name, program) in build_programs(&mut build)? {
                fs::copy(program, bundle.join(directory).join(format!("{name}-{mode}")))?;
            }
        }
    }
    add_other_releases(&bundle)?;
    add_loading_programs(&bundle)?;
    kernels::add(&bundle.join("kernels"))?;
    let benches = work_dir("bench")?;
    bench::build_programs_in(&benches, &toolkit)?;
    for name in [
        "driver_query-c",
        "gpu-c",
        "gpu-shared",
        "gpu-runtime",
        "first_cudnn_call-c",
        "first_cudnn_call-runtime",
    ] {
        fs::copy(benches.join(name), bundle.join(name))?;
    }
    for script in ["test.sh", "bench.sh"] {
        // A copy keeps the permission to execute.
        fs::copy(root().join("tools/bundle").join(script), bundle.join(script))?;
    }
    eprintln!("Copy {} to the GPU machine, and run its test.sh and bench.sh.", bundle.display());
    Ok(())
}

/// Packs the runtime of each minor version, which is small, and mocks for some old drivers.
fn add_other_releases(bundle: &Path) -> Result<()> {
    let all: Vec<Release> = Release::all();
    for minor in all.chunk_by(|a, b| a.number() == b.number()) {
        let release: Release = minor[minor.len() - 1];
        let (files, name) = (headers::fetch(Pin::Cuda(release))?, release.name());
        let directory = bundle.join("runtimes").join(&name).join("lib");
        fs::create_dir_all(&directory)?;
        let soname = names::of_cuda_major(&CUDART, release.number().0, Os::Elf).remove(0);
        fs::copy(files.join("lib/libcudart.so"), directory.join(soname))?;
        if OLD_DRIVERS.contains(&&*name) {
            add_old_driver(
                release,
                &files.join("include/cuda.h"),
                &bundle.join("drivers").join(name),
            )?;
        }
    }
    Ok(())
}

/// Builds a mock driver that forwards only the functions that an old release's `header` declares.
fn add_old_driver(release: Release, header: &Path, directory: &Path) -> Result<()> {
    let text = String::from_utf8_lossy(&fs::read(header)?).into_owned();
    let is_function =
        |word: &&str| word.strip_prefix("cu").is_some_and(|it| it.starts_with(char::is_uppercase));
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_function);
    let forwards: String =
        BTreeSet::from_iter(words).iter().map(|it| format!("FORWARD({it})\n")).collect();
    let (source, (major, minor)) = (work_dir("bundle")?.join("old_driver.c"), release.number());
    fs::write(&source, include_str!("../old_driver.c").to_owned() + &forwards)?;
    fs::create_dir_all(directory)?;
    let mut cc = compiler("cc", None)?;
    cc.arg(source).arg(format!("-DVERSION={}", major * 1000 + minor * 10));
    cc.args(["-shared", "-fPIC", "-ldl", "-o"]).arg(directory.join("libcuda.so.1")).run()
}

fn add_loading_programs(bundle: &Path) -> Result<()> {
    let mut build =
        cargo("build --release -p plugin -p answers --config profile.release.strip=true");
    build.env("GPU_COMPUTE_SYS_LINK", "runtime").run()?;
    for name in ["libplugin.so", "answers"] {
        fs::copy(target_dir().join("release").join(name), bundle.join(name))?;
    }
    fs::copy(root().join("tests/plugin/with_torch.py"), bundle.join("with_torch.py"))?;
    Ok(())
}
