//! Measures the time that the library search adds to the first call, with a toolkit of each major
//! version installed.

use std::env::consts::ARCH;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::{CUDNN, Family, LIBRARIES, Provider};
use locate::files::{name, parent};

use super::median;
use testkit::process::Run;
use testkit::releases::{Pin, Release};
use testkit::setup::wheels::{self, Toolkit};

const STARTS: usize = 301;

pub(super) fn measure(dir: &Path, newest: &Toolkit) -> Result<()> {
    println!("The first call in `runtime` mode, beside `dlopen` of a known path and `dlsym`:");
    let (system, library) = (sysroot_with_toolkits(dir)?, newest.library("curand")?);
    let mut both: Vec<(&str, PathBuf)> = vec![("VIRTUAL_ENV", newest.prefix.clone())];
    both.push(("LD_LIBRARY_PATH", system.join("usr/local/cuda/lib64")));
    for (title, variables) in [
        ("three toolkits", Vec::new()),
        ("those, wheels in VIRTUAL_ENV, and LD_LIBRARY_PATH", both),
    ] {
        let [ours, in_c] = milliseconds(dir, &system, &library, &variables)?;
        println!(
            "  with {title}: {:.2}× C, {:.2} ms more ({ours:.2} against {in_c:.2} ms)",
            ours / in_c,
            ours - in_c
        );
    }
    measure_long_paths(dir, &system)?;
    for pin in Pin::tested(Family::of(&CUDNN)) {
        println!("The first call of {}, beside C's `dlopen` of the soname:", pin.title());
        let cudnn = wheels::whole(pin)?.library("cudnn")?.with_file_name("");
        let mut dirs = vec![cudnn, newest.lib_dir()?];
        dirs.push(
            wheels::toolkit(Release::last_of_each_major()[1])?
                .library("cublas")?
                .with_file_name(""),
        );
        of_cudnn(dir, "version", &dirs)?;
    }
    let query = Command::new(dir.join("driver_query-c")).read();
    println!(
        "On top of each first call, {}",
        query.as_deref().unwrap_or("the driver query: there is no driver here").trim()
    );
    Ok(())
}

pub(super) fn of_cudnn(dir: &Path, work: &str, lib_dirs: &[PathBuf]) -> Result<()> {
    let mut ours = Command::new(dir.join("first_cudnn_call-runtime"));
    ours.arg(work).arg(dir.join("first_cudnn_call-c"));
    ours.env("LD_LIBRARY_PATH", std::env::join_paths(lib_dirs)?).run()
}

/// Measures the first call with a long `LD_LIBRARY_PATH` whose last entry has the library. The C
/// program is given only the soname.
fn measure_long_paths(dir: &Path, system: &Path) -> Result<()> {
    let time = |count: usize| -> Result<[f64; 2]> {
        let mut entries: Vec<PathBuf> =
            (1..count).map(|it| system.join(format!("modules/{it}/lib"))).collect();
        entries.iter().try_for_each(fs::create_dir_all)?;
        entries.push(system.join("usr/local/cuda/lib64"));
        let variables = [("LD_LIBRARY_PATH", std::env::join_paths(entries)?.into())];
        milliseconds(dir, system, "libcurand.so.10".as_ref(), &variables)
    };
    let (short, long) = (time(30)?, time(300)?);
    for (title, short, long) in [("this crate", short[0], long[0]), ("C", short[1], long[1])] {
        let ratio = long / short;
        println!(
            "  with 300 entries in LD_LIBRARY_PATH beside 30, {title}: {ratio:.2}× ({long:.2} against {short:.2} ms)"
        );
    }
    Ok(())
}

/// Returns the median time of the first call with this crate, and in C.
fn milliseconds(
    dir: &Path,
    system: &Path,
    library: &Path,
    variables: &[(&str, PathBuf)],
) -> Result<[f64; 2]> {
    let mut both = [Vec::new(), Vec::new()];
    for _ in 0..STARTS {
        for (times, name) in both.iter_mut().zip(["first_call-runtime", "first_call-c"]) {
            let mut start = Command::new(dir.join(name));
            start.arg(library).env_clear().envs(variables.to_vec());
            let printed = start.env("GPU_COMPUTE_SYS_SYSROOT", system).read()?;
            times.push(printed.trim().parse::<f64>()? / 1e6);
        }
    }
    Ok(both.map(median))
}

/// Creates a test sysroot with toolkits laid out as NVIDIA's installers do. It has this machine's
/// `ld.so.cache` and no driver.
fn sysroot_with_toolkits(dir: &Path) -> Result<PathBuf> {
    let system: PathBuf = dir.join("three-toolkits");
    let _ = fs::remove_dir_all(&system);
    for release in Release::last_of_each_major() {
        let root: PathBuf = system.join(format!("usr/local/cuda-{}", release.name()));
        let (toolkit, files) =
            (wheels::toolkit(release)?, root.join(format!("targets/{ARCH}-linux")));
        for (directory, link) in [("lib", "lib64"), ("include", "include")] {
            fs::create_dir_all(files.join(directory))?;
            symlink(files.join(directory).strip_prefix(&root)?, root.join(link))?;
        }
        for library in LIBRARIES.iter().filter(|library| library.provider == Provider::Toolkit) {
            // CUDA 11 has no nvJitLink.
            let (Ok(file), header) = (toolkit.library(library.stem), library.files.header) else {
                continue;
            };
            symlink(&file, files.join("lib").join(name(&file)))?;
            symlink(
                parent(parent(&file)).join("include").join(header),
                files.join("include").join(header),
            )?;
        }
    }
    symlink(format!("cuda-{}", Release::newest().name()), system.join("usr/local/cuda"))?;
    for directory in ["etc", "opt", &format!("usr/lib/{ARCH}-linux-gnu"), "usr/local/lib"] {
        fs::create_dir_all(system.join(directory))?;
    }
    fs::copy("/etc/ld.so.cache", system.join("etc/ld.so.cache"))?;
    Ok(system)
}
