//! A project that depends on the crate, as released or as it is now.

use std::path::Path;
use std::process::Command;

use testkit::project::{Project, dependency};
use testkit::releases::Release;
use testkit::setup::{conda, wheels};

pub struct Dependent<'a> {
    pub crate_dir: &'a Path,
    pub features: &'a str,
    pub link_mode: &'a str,
}

impl Dependent<'_> {
    pub fn cargo(&self, project: &str, files: &[(&str, &str)], arguments: &str) -> Command {
        let libc = "libc = { version = \"0.2\", default-features = false }";
        let manifest = dependency(self.crate_dir, self.features) + libc;
        let toolkit = match self.link_mode {
            "static" => conda::static_toolkit().unwrap(),
            _ => wheels::toolkit(Release::newest()).unwrap().root(),
        };
        let mut cargo = Project::new(project, &manifest, files).unwrap().cargo(arguments);
        cargo.env("GPU_COMPUTE_SYS_LINK", self.link_mode).env("CUDA_PATH", toolkit);
        cargo.envs(wheels::add_ons().unwrap());
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }
}
