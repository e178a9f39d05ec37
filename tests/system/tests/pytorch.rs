//! `cargo xtask pytorch`: a plugin beside the real PyTorch, whose wheels take 7 GB.

use std::process::Command;

use anyhow::Result;
use testkit::process::{Run, cargo, root, target_dir};
use testkit::releases::Release;
use testkit::setup::{cache, wheels};

/// It is built for CUDA 12.8, and fails to import on an older runtime.
const TORCH: &str = "torch==2.10.0";

#[test]
fn the_process_holds_one_copy_of_each_library_whatever_cuda_home_names() -> Result<()> {
    let venv = cache::entry(TORCH, |dir| {
        Command::new("python3").args(["-m", "venv"]).arg(dir).run()?;
        let mut python = Command::new(dir.join("bin/python"));
        python.args(["-m", "pip", "install", "--quiet", "--no-cache-dir", TORCH, "numpy"]).run()
    })?;
    cargo("build --package plugin").env("GPU_COMPUTE_SYS_LINK", "runtime").run()?;
    let mut python = Command::new(venv.join("bin/python"));
    python.arg(root().join("tests/plugin/with_torch.py"));
    python.arg(target_dir().join("debug/libplugin.so")).arg("no-gpu");
    for release in [Release("12.4.1"), Release::last_of_each_major()[1], Release::newest()] {
        python.arg(wheels::toolkit(release)?.root());
    }
    python.run()
}
