//! One build configuration of the crate. Nothing is run, so any target works.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::items::Bindings;
use super::rustdoc::Crate;
use crate::object_file::{ObjectFile, number};
use testkit::process::{Run, root};
use testkit::project::{Project, dependency};
use testkit::setup::Variables;

pub struct Build<'a> {
    pub crate_dir: &'a Path,
    pub features: &'a str,
    pub variables: Variables,
    /// Points a Cargo command at another toolchain or target.
    pub configure: &'a dyn Fn(&mut Command),
}

impl Default for Build<'_> {
    fn default() -> Self {
        Build { crate_dir: root(), features: "", variables: Vec::new(), configure: &|_| {} }
    }
}

impl Build<'_> {
    /// Returns a Cargo command for a one-file project that depends on this build of the crate.
    pub fn cargo(&self, project: &str, file: (&str, &str), arguments: &str) -> Result<Command> {
        let project = Project::new(project, &dependency(self.crate_dir, self.features), &[file])?;
        let mut command: Command = project.cargo(arguments);
        command.envs(self.variables.clone());
        command.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        (self.configure)(&mut command);
        Ok(command)
    }

    pub fn bindings(&self) -> Result<Bindings> {
        let rustdoc: &str = "rustdoc --quiet --package gpu-compute-sys";
        let documented =
            Crate::document(&mut self.cargo("abi-probe", ("src/lib.rs", ""), rustdoc)?)?;
        // The first pass only collects the constant expressions whose values the second needs.
        let mut expressions: BTreeSet<String> = BTreeSet::new();
        Bindings::read(&documented, &mut |expression| {
            expressions.insert(expression);
            0
        });
        let values: HashMap<String, u64> = self.evaluate(expressions)?;
        Ok(Bindings::read(&documented, &mut |expression| values[&expression]))
    }

    fn evaluate(&self, expressions: BTreeSet<String>) -> Result<HashMap<String, u64>> {
        let elements: String = expressions.iter().map(|it| format!("{it} as u64,\n")).collect();
        let source: String = format!(
            "#![no_std]\n#![allow(warnings)]\nuse gpu_compute_sys::*;\n\
             #[unsafe(no_mangle)]\npub static NUMBERS: [u64; {}] = [\n{elements}];\n",
            expressions.len()
        );
        let mut rustc: Command =
            self.cargo("abi-probe", ("src/lib.rs", &source), "rustc --quiet --lib")?;
        let dir: PathBuf = rustc.get_current_dir().unwrap_or(root()).into();
        // Always rewrite the source, or Cargo would not emit the object file again.
        fs::write(dir.join("src/lib.rs"), source)?;
        let file: PathBuf = dir.join("numbers.o");
        rustc
            .args(["--", "-Ccodegen-units=1"])
            .arg(format!("--emit=obj={}", file.display()))
            .read()?;
        let object = ObjectFile::read(&file)?;
        let values = object.variables()?["NUMBERS"].chunks(8).map(|it| number(it, 8, false) as u64);
        Ok(expressions.into_iter().zip(values).collect())
    }
}
