//! Packs the crates whose kernels nvcc compiles, in each link mode and with each way of linking the
//! runtime.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use testkit::kernels::{BOTH_13, CHECK, EXAMPLE, Majors, RUNTIME_LINKAGES, Setup, cargo_in};
use testkit::process::{build_program, root};

pub fn add(dir: &Path) -> Result<()> {
    fs::create_dir_all(dir)?;
    let older_nvcc = Majors { nvcc: 12, ..BOTH_13 };
    for setup in Setup::ALL {
        let mut builds = Vec::from(RUNTIME_LINKAGES.map(|linkage| (BOTH_13, linkage, "std")));
        builds.extend((setup != Setup::Runtime).then_some((BOTH_13, "static", "no_std")));
        if setup != Setup::Static {
            builds.push((older_nvcc, "static", "std"));
            // With NVIDIA's archives it would be a gigabyte.
            let example = build_program(&mut release_build(EXAMPLE, setup, BOTH_13)?)?;
            fs::copy(example, dir.join(format!("example-{setup:?}")))?;
        }
        if setup == Setup::Shared {
            builds.push((older_nvcc, "static", "no_std"));
        }
        for (majors, linkage, std) in builds {
            let mut build: Command = release_build(CHECK, setup, majors)?;
            build.args((std == "std").then_some("--features=std")).env("KERNEL_RUNTIME", linkage);
            let (program, name) =
                (build_program(&mut build)?, format!("{setup:?}-{linkage}-{}-{std}", majors.nvcc));
            fs::copy(
                program.with_file_name("libkernel_plugin.so"),
                dir.join(format!("plugin-{name}")),
            )?;
            fs::copy(program, dir.join(format!("check-{name}")))?;
        }
    }
    fs::copy(root().join(CHECK).join("with_torch.py"), dir.join("with_torch.py"))?;
    Ok(fs::write(dir.join("test.sh"), include_str!("../kernels.sh"))?)
}

fn release_build(dir: &str, setup: Setup, majors: Majors) -> Result<Command> {
    cargo_in(dir, "build --release --config profile.release.strip=true", setup, majors)
}
