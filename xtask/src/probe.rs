//! Builds and starts the program in `xtask/probe/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::process::{build_program, cargo, work_dir};
use crate::setup::Variables;

/// What its `philox` step prints: Random123's known answer for a zero key and counter.
pub const PHILOX: &str = "[6627e8d5, e169c58d, bc57ac4c, 9b00dbd8]\n";

pub struct Probe(pub PathBuf);

impl Probe {
    pub fn build(mode: &str, profile: &str, variables: Variables) -> Result<Probe> {
        let mut build = cargo(&format!("build --package probe --profile {profile}"));
        build.arg("--config").arg(format!("profile.{profile}.panic=\"abort\""));
        let program = build_program(build.envs(variables).env("GPU_COMPUTE_SYS_LINK", mode))?;
        // The next build takes the program's place.
        let kept = work_dir("probes")?.join(format!("{mode}-{profile}"));
        fs::copy(program, &kept)?;
        Ok(Probe(kept))
    }

    /// A debug and a release build, which must behave alike.
    pub fn loading() -> Result<[Probe; 2]> {
        let build = |profile: &str| Probe::build("runtime", profile, Vec::new());
        Ok([build("dev")?, build("release")?])
    }

    /// Runs `steps` as on a machine that has nothing installed and no variable set.
    pub fn command(&self, steps: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.args(steps.split(' '));
        on_bare_machine(&mut command);
        command
    }
}

/// Hides this machine's variables and system folders from the search.
pub fn on_bare_machine(command: &mut Command) -> &mut Command {
    command.env_clear().env("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent")
}
