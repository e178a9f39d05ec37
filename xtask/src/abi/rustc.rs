//! The Rust side: what rustc makes of the crate. Nothing is run, so any target will do.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::checks::{self, MARKER};
use super::cpp::{Headers, read_numbers};
use super::model::{self, Item};
use crate::process::{Run, root};
use crate::project::{LIBRARIES, Project, dependency};
use crate::setup::Variables;

/// One way to build the crate.
pub struct Build<'a> {
    pub crate_dir: &'a Path,
    /// Without `std`, functions are `extern` items whether or not a library is installed.
    pub features: &'a str,
    pub variables: Variables,
    /// Points a Cargo command at another toolchain or target.
    pub configure: &'a dyn Fn(&mut Command),
}

pub struct Bindings {
    pub items: Vec<Item>,
    /// The value of each Rust expression in [`checks::numbers`].
    pub numbers: BTreeMap<String, u64>,
    pub is_generated: bool,
}

impl Default for Build<'_> {
    fn default() -> Self {
        Build { crate_dir: root(), features: LIBRARIES, variables: Vec::new(), configure: &|_| {} }
    }
}

impl Build<'_> {
    pub fn generated_from(headers: &Headers) -> Build<'static> {
        let (features, names): (&str, &[&str]) = match headers.release {
            Some(_) => (
                "curand cublas bindgen",
                &["CUDART_INCLUDE_DIR", "CURAND_INCLUDE_DIR", "CUBLAS_INCLUDE_DIR"],
            ),
            None => ("opencl bindgen", &["OPENCL_INCLUDE_DIR"]),
        };
        let mut variables: Variables =
            names.iter().map(|name| (*name, headers.dirs[0].clone().into())).collect();
        variables.push(("GPU_COMPUTE_SYS_BINDINGS", "generate".into()));
        Build { features, variables, ..Build::default() }
    }

    pub fn bindings(&self) -> Result<Bindings> {
        let manifest = dependency(self.crate_dir, self.features);
        let project = Project::new("abi-probe", &manifest, &[("src/lib.rs", "")])?;
        let rustc = |package: &str| {
            let mut command = project.cargo(&format!("rustc --quiet --lib --package {package}"));
            // Printing the expansion is an unstable option.
            command.envs(self.variables.clone()).env("RUSTC_BOOTSTRAP", "gpu_compute_sys");
            (self.configure)(&mut command);
            command.arg("--");
            command
        };
        let items = model::parse(&rustc("gpu-compute-sys").arg("-Zunpretty=expanded").read()?)?;

        let expressions: Vec<String> =
            items.iter().flat_map(checks::numbers).map(|number| number.rust).collect();
        let source = format!(
            "#![no_std]\nuse gpu_compute_sys::*;\n#[unsafe(no_mangle)]\n\
             pub static NUMBERS: [u64; {}] = [{MARKER},\n{}];\n",
            expressions.len() + 1,
            expressions.join(",\n"),
        );
        fs::write(project.dir.join("src/lib.rs"), source)?;
        let object: PathBuf = project.dir.join("numbers.o");
        let _ = fs::remove_file(&object);
        rustc("abi-probe")
            .arg(format!("--emit=obj={}", object.display()))
            .arg("-Ccodegen-units=1")
            .read()?;
        let values = read_numbers(&object, expressions.len())?;
        ensure!(!items.is_empty(), "the expanded crate has no declarations");
        let numbers = expressions.into_iter().zip(values).collect();
        Ok(Bindings { items, numbers, is_generated: self.features.contains("bindgen") })
    }
}
