//! What a clean debug build of a dependent costs.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};

use super::median;
use crate::process::{Run, root, without_cargo_variables};
use crate::project::{LIBRARIES, Project, dependency};
use crate::setup::wheels::Toolkit;

const ROUNDS: usize = 5;

struct Cost {
    cpu_seconds: f64,
    /// Of the largest process.
    megabytes: f64,
    crates: usize,
}

pub(super) fn measure(toolkit: &Toolkit) -> Result<()> {
    let manifest = include_str!("../../../benches/Cargo.toml").lines();
    let peers =
        manifest.filter(|line| line.starts_with("cudarc") || line.starts_with("opencl-sys"));
    let peers: String = peers.map(|line| format!("{line}\n")).collect();
    let ours = |features: &str| dependency(root(), &format!("{LIBRARIES} {features}"));
    for (title, ours, peer, theirs) in [
        (
            "`dynamic-loading`, no `bindgen`",
            ours("dynamic-loading"),
            "cudarc and opencl-sys",
            &*peers,
        ),
        ("default features", ours("default"), "cuda-bindings", "cuda-bindings = \"0.5\""),
    ] {
        let (mut our_costs, mut their_costs) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            our_costs.push(build(&ours, toolkit)?);
            their_costs.push(build(theirs, toolkit)?);
        }
        println!("Clean debug build with {title}, beside {peer}:");
        let compare = |unit: &str, figure: fn(&Cost) -> f64| {
            let [ours, theirs] =
                [&our_costs, &their_costs].map(|costs| median(costs.iter().map(figure).collect()));
            println!("  {:.2}× the {unit} ({ours:.1} against {theirs:.1})", ours / theirs);
        };
        compare("CPU seconds", |cost| cost.cpu_seconds);
        compare("peak megabytes", |cost| cost.megabytes);
        // Not counting this crate itself.
        println!("  {} dependency crates", our_costs[0].crates - 1);
    }
    Ok(())
}

fn build(manifest: &str, toolkit: &Toolkit) -> Result<Cost> {
    let project = Project::new("dependent", manifest, &[("src/main.rs", "fn main() {}")])?;
    let tree = project.cargo("tree --prefix none --edges normal,build --no-dedupe").read()?;
    let _ = fs::remove_dir_all(project.dir.join("target"));

    let mut timed = without_cargo_variables("/usr/bin/time");
    timed.args(["--format=%U %S %M", "--output=cost", "cargo", "build", "--target-dir=target"]);
    // Cargo compiles a path dependency incrementally, and one from a registry not.
    timed.current_dir(&project.dir).env("CARGO_INCREMENTAL", "0");
    let home = toolkit.home()?;
    timed.env("CUDA_PATH", &home).env("CUDA_HOME", &home).read()?;

    let cost = fs::read_to_string(project.dir.join("cost"))?;
    let numbers: Vec<f64> = cost.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let [user, system, kilobytes] = *numbers.first_chunk().context("`time` gave no figures")?;
    let crates = tree.lines().skip(1).collect::<BTreeSet<&str>>().len();
    Ok(Cost { cpu_seconds: user + system, megabytes: kilobytes / 1024.0, crates })
}
