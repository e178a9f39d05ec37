//! Measures a library search that finds nothing, and whether unrelated files slow it down.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::median;
use testkit::probe::{BuildScript, on_bare_machine};
use testkit::process::Run;

const STARTS: usize = 101;
const FILE_COUNTS: [usize; 2] = [30, 30_000];

pub(super) fn measure(dir: &Path) -> Result<()> {
    let script: BuildScript = BuildScript::build("cudart curand cublas opencl std")?;
    let host: String = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let at_build_time = |system: &Path| -> Result<f64> {
        let mut command = script.command(&host, &host, system);
        let start = Instant::now();
        command.env("GPU_COMPUTE_SYS_SYSROOT", system).read()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let at_run_time = |system: &Path| -> Result<f64> {
        let mut command = Command::new(dir.join("failed_search-runtime"));
        on_bare_machine(&mut command).env("GPU_COMPUTE_SYS_SYSROOT", system);
        Ok(command.read()?.trim().parse::<f64>()? / 1e6)
    };
    let system_folder: String = format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH);
    // `usr/local` is the worst case: it is one of the few directories that the search lists.
    for directory in [&*system_folder, "usr/local"] {
        let [few, many] =
            FILE_COUNTS.map(|count| sysroot_with(dir, &system_folder, directory, count));
        let (few, many): (PathBuf, PathBuf) = (few?, many?);
        println!(
            "A search that finds nothing, with {} files in /{directory} beside {}:",
            FILE_COUNTS[1], FILE_COUNTS[0]
        );
        let compare = |title: &str, time: &dyn Fn(&Path) -> Result<f64>| -> Result<()> {
            let (mut with_few, mut with_many): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
            for _ in 0..STARTS {
                with_few.push(time(&few)?);
                with_many.push(time(&many)?);
            }
            let (few, many) = (median(with_few), median(with_many));
            println!("  {title}: {:.2}× ({many:.2} against {few:.2} ms)", many / few);
            Ok(())
        };
        compare("the whole build script", &at_build_time)?;
        compare("`load()`", &at_run_time)?;
        fs::remove_dir_all(few).and(fs::remove_dir_all(many))?;
    }
    Ok(())
}

/// Creates a test sysroot without CUDA, with `count` unrelated libraries in the directory
/// `crowded`.
fn sysroot_with(dir: &Path, system_folder: &str, crowded: &str, count: usize) -> Result<PathBuf> {
    let system: PathBuf = dir.join(format!("system-{count}"));
    for directory in
        [system_folder, "usr/include", "usr/local/lib", "usr/lib/python3", "opt", "etc"]
    {
        fs::create_dir_all(system.join(directory))?;
    }
    fs::write(system.join("etc/ld.so.conf"), format!("/usr/local/lib\n/{system_folder}\n"))?;
    for number in 0..count {
        fs::write(system.join(crowded).join(format!("libunrelated{number}.so.1")), "")?;
    }
    Ok(system)
}
