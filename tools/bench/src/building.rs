//! Measures a clean build of a crate that depends on the bindings.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use locate::locations::ROOT_VARIABLES;

use super::median;
use testkit::process::{Run, root, without_cargo_variables};
use testkit::project::{Project, all_libraries, dependency};
use testkit::setup::wheels::Toolkit;

const ROUNDS: usize = 3;

struct Cost {
    cpu_seconds: f64,
    /// The peak memory use of the largest process.
    megabytes: f64,
    crates: usize,
}

pub(super) fn measure(toolkit: &Toolkit) -> Result<()> {
    let manifest = include_str!("../../../benches/Cargo.toml").lines();
    let peers =
        manifest.filter(|line| line.starts_with("cudarc") || line.starts_with("opencl-sys"));
    let peers: String = peers.map(|line| format!("{line}\n")).collect();
    let with_kernels: String = peers.replace("\"runtime\"", "\"runtime\", \"driver\", \"nvrtc\"");
    // cudarc has no nvJitLink.
    let with_all = with_kernels.replace(
        "\"nvrtc\"",
        "\"nvrtc\", \"cudnn\", \"cufft\", \"cusolver\", \"cusparse\", \"nccl\"",
    );
    let cuda = toolkit.home()?;
    let lean: &str = "curand cublas opencl dynamic-loading";
    for (profile, features, peer, theirs) in [
        ("dev", lean, "cudarc and opencl-sys", &*peers),
        ("release", lean, "cudarc and opencl-sys", &peers),
        ("dev", &format!("{lean} driver nvrtc"), "cudarc and opencl-sys", &with_kernels),
        ("dev", &(all_libraries() + " dynamic-loading"), "cudarc and opencl-sys", &with_all),
        ("dev", "default", "cuda-bindings", "cuda-bindings = \"0.5\""),
        ("release", "default", "cuda-bindings", "cuda-bindings = \"0.5\""),
    ] {
        let ours: String = dependency(root(), features);
        let [mut with_cuda, mut without_cuda, mut their_costs]: [Vec<Cost>; 3] = Default::default();
        for _ in 0..ROUNDS {
            with_cuda.push(build(&ours, profile, Some(&cuda))?);
            // One measurement is enough: cudarc does not search for CUDA, and cuda-bindings
            // requires it.
            their_costs.push(build(theirs, profile, Some(&cuda))?);
            without_cuda.push(build(&ours, profile, None)?);
        }
        println!("Clean `{profile}` build with `{features}`, compared with {peer}:");
        for (title, our_costs) in [("with CUDA", &with_cuda), ("without CUDA", &without_cuda)] {
            let compare = |unit: &str, figure: fn(&Cost) -> f64| {
                let [ours, theirs] = [our_costs, &their_costs]
                    .map(|costs| median(costs.iter().map(figure).collect()));
                println!(
                    "  {title}: {:.2}× the {unit} ({ours:.1} against {theirs:.1})",
                    ours / theirs
                );
            };
            compare("CPU seconds", |cost| cost.cpu_seconds);
            compare("peak megabytes", |cost| cost.megabytes);
        }
        // Not counting this crate itself.
        println!("  {} dependency crates", with_cuda[0].crates - 1);
    }
    Ok(())
}

/// Measures one clean build. Without `cuda`, the build searches this machine's real directories.
fn build(manifest: &str, profile: &str, cuda: Option<&Path>) -> Result<Cost> {
    let project = Project::new("dependent", manifest, &[("src/main.rs", "fn main() {}")])?;
    let tree = project.cargo("tree --prefix none --edges normal,build --no-dedupe").read()?;
    let _ = fs::remove_dir_all(project.dir.join("target"));

    let mut timed = without_cargo_variables("/usr/bin/time");
    timed.args(["--format=%U %S %M", "--output=cost", "cargo", "build", "--target-dir=target"]);
    timed.args(["--profile", profile]);
    // Cargo compiles a path dependency incrementally, but not a dependency from a registry.
    timed.current_dir(&project.dir).env("CARGO_INCREMENTAL", "0");
    for variable in ROOT_VARIABLES.iter().chain(&["VIRTUAL_ENV", "CONDA_PREFIX"]) {
        timed.env_remove(variable);
    }
    if let Some(cuda) = cuda {
        timed.env("CUDA_PATH", cuda).env("CUDA_HOME", cuda);
    }
    timed.read()?;

    let cost = fs::read_to_string(project.dir.join("cost"))?;
    let numbers: Vec<f64> = cost.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let [user, system, kilobytes] = *numbers.first_chunk().context("`time` gave no figures")?;
    let crates = tree.lines().skip(1).collect::<BTreeSet<&str>>().len();
    Ok(Cost { cpu_seconds: user + system, megabytes: kilobytes / 1024.0, crates })
}
