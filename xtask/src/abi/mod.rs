//! Holds the Rust that a user gets against the vendors' headers.
//!
//! It shares no code with the generator and does not use bindgen: rustc expands the crate and
//! computes the Rust side, and a C++ compiler computes the other.

mod checks;
mod completeness;
mod cpp;
pub mod diagnostics;
mod exceptions;
mod model;
mod rustc;
pub mod rustdoc;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};

pub use cpp::{Compiler, Headers};
pub use rustc::{Bindings, Build};

use crate::releases::Release;
use crate::setup::conda;

#[derive(Default)]
pub struct Report {
    /// How many checks of each kind were made.
    pub counts: BTreeMap<&'static str, usize>,
    /// Each starts with the item's name.
    pub faults: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<String> =
            self.counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        write!(formatter, "{}; {} faults", counts.join(", "), self.faults.len())?;
        self.faults.iter().try_for_each(|fault| write!(formatter, "\n  {fault}"))
    }
}

pub fn check(bindings: &Bindings, headers: &Headers, compiler: &Compiler) -> Result<Report> {
    let declared = compiler.preprocess(headers)?;
    let mut report = Report::default();
    let items: Vec<&model::Item> =
        bindings.items.iter().filter(|item| headers.should_have(item, &declared)).collect();
    let mut checks: Vec<checks::Check> = items
        .iter()
        .flat_map(|item| checks::for_item(item, bindings, headers, &declared))
        .collect();
    if headers.release.is_none() && !headers.is_newest {
        checks.splice(0..0, checks::define_newer_aliases(&checks, bindings, &declared));
    }
    compiler.run(headers, checks, &mut report)?;
    // OpenCL's items name no release of the headers, so all of them count as bound in each.
    let opencl: Vec<&model::Item> =
        bindings.items.iter().filter(|it| it.module == "opencl").collect();
    let bound = if headers.release.is_some() { &items } else { &opencl };
    completeness::check(bound, headers, &declared, &mut report);
    ensure!(!items.is_empty(), "the bindings have no item of {}", headers.title);
    Ok(report)
}

/// Prints each report, and fails at the end if any has a fault.
pub fn check_all(
    label: &str,
    bindings: &Bindings,
    headers: &[&Headers],
    compilers: &[Compiler],
) -> Result<()> {
    let mut is_sound = true;
    for headers in headers {
        for compiler in compilers {
            let report = check(bindings, headers, compiler)?;
            println!("{}, {label}, {}: {report}", headers.title, compiler.program);
            is_sound &= report.faults.is_empty();
        }
    }
    ensure!(is_sound, "the bindings disagree with the headers");
    Ok(())
}

pub fn check_matrix(releases: &[Release]) -> Result<()> {
    let compilers = ["g++", "clang++"].map(Compiler::native);
    let mut matrix =
        releases.iter().map(|release| Headers::cuda(*release)).collect::<Result<Vec<Headers>>>()?;
    matrix.push(Headers::opencl(PathBuf::from("/usr/include"), false)?);
    matrix.push(Headers::opencl(conda::opencl_headers()?, true)?);
    let all: Vec<&Headers> = matrix.iter().collect();

    check_all("checked in", &Build::default().bindings()?, &all, &compilers)?;
    let loaded = Build { features: "curand cublas opencl dynamic-loading", ..Build::default() };
    check_all(
        "loaded",
        &loaded.bindings()?,
        &[all[releases.len() - 1], all[all.len() - 1]],
        &compilers,
    )?;
    for headers in all {
        check_all(
            "generated",
            &Build::generated_from(headers).bindings()?,
            &[headers],
            &compilers,
        )?;
    }
    println!("Exceptions:");
    for exception in exceptions::ALL {
        println!("  {}: {}", exception.names.join(", "), exception.reason);
    }
    Ok(())
}
