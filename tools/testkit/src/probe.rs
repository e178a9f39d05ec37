//! Builds and starts the program in `tests/probe/`, and the build script by itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{build_program, cargo, root, work_dir};
use crate::project::{Project, quoted};
use crate::setup::Variables;

/// The output of the probe's `philox` step: Random123's known answer for a zero key and counter.
pub const PHILOX: &str = "[6627e8d5, e169c58d, bc57ac4c, 9b00dbd8]\n";

pub struct Probe(pub PathBuf);

impl Probe {
    pub fn build(mode: &str, profile: &str, variables: Variables) -> Result<Probe> {
        let mut build = cargo(&format!("build --package probe --profile {profile}"));
        build.arg("--config").arg(format!("profile.{profile}.panic=\"abort\""));
        let program = build_program(build.envs(variables).env("GPU_COMPUTE_SYS_LINK", mode))?;
        // Copy the program, because the next build overwrites it.
        let kept = work_dir("probes")?.join(format!("{mode}-{profile}"));
        fs::copy(program, &kept)?;
        Ok(Probe(kept))
    }

    /// Builds the probe in `runtime` mode, in debug and in release. Both must behave alike.
    pub fn loading() -> Result<[Probe; 2]> {
        let build = |profile: &str| Probe::build("runtime", profile, Vec::new());
        Ok([build("dev")?, build("release")?])
    }

    /// Returns a command that runs `steps` as if nothing were installed and no variable were set.
    pub fn command(&self, steps: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.args(steps.split(' '));
        on_bare_machine(&mut command);
        command
    }
}

/// Hides this machine's environment variables and system directories from the library search.
pub fn on_bare_machine(command: &mut Command) -> &mut Command {
    command.env_clear().env("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent")
}

/// The build script as a standalone program. It runs in milliseconds, and accepts any target.
pub struct BuildScript {
    program: PathBuf,
    features: &'static str,
}

impl BuildScript {
    pub fn build(features: &'static str) -> Result<BuildScript> {
        BuildScript::build_with(features, &|_| Ok(()))
    }

    /// Builds the script. `configure` can change the Cargo command to build it for another host.
    pub fn build_with(
        features: &'static str,
        configure: &dyn Fn(&mut Command) -> Result<()>,
    ) -> Result<BuildScript> {
        let name: String = format!("script-{}", features.replace(' ', "-"));
        let declared: String = features.split(' ').map(|it| format!("{it} = []\n")).collect();
        let manifest: String = format!(
            "locate = {{ package = \"gpu-compute-sys-locate\", path = {}, features = [\"std\"] }}\n\
             [features]\n{declared}[[bin]]\nname = \"{name}\"\npath = {}",
            quoted(&root().join("crates/locate")),
            quoted(&root().join("build.rs"))
        );
        let mut build: Command = Project::new(&name, &manifest, &[])?.cargo("build --all-features");
        configure(&mut build)?;
        Ok(BuildScript { program: build_program(&mut build)?, features })
    }

    /// Returns a command that runs the script with Cargo's variables, as if nothing were installed.
    pub fn command(&self, host: &str, target: &str, out_dir: &Path) -> Command {
        let os: &str = match target {
            _ if target.contains("windows") => "windows",
            _ if target.contains("apple") => "macos",
            _ if target.contains("android") => "android",
            _ => "linux",
        };
        let mut script = Command::new(&self.program);
        on_bare_machine(&mut script).current_dir(root()).env("OUT_DIR", out_dir).envs([
            ("HOST", host),
            ("TARGET", target),
            ("CARGO_CFG_TARGET_OS", os),
            ("CARGO_CFG_TARGET_ARCH", target.split('-').next().unwrap_or_default()),
        ]);
        for feature in self.features.split(' ') {
            script.env(format!("CARGO_FEATURE_{}", feature.to_uppercase()), "1");
        }
        script
    }
}
