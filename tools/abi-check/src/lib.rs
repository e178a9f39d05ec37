//! Compares the crate's public Rust API with the vendors' headers. See docs/testing.md.
//!
//! It shares only the catalog of libraries and the downloads with the generator. It does not use
//! bindgen and reads no doc comment: rustc describes one side, and a C++ compiler the other.

mod api;
mod c;
mod calls;
mod compare;
mod copy;
mod exceptions;
mod matrix;
mod mutations;
mod object_file;
mod report;
mod rust;
mod scope;
mod unbound;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use locate::catalog::Family;

pub use c::{Compiler, Headers};
pub use rust::{Bindings, Build, rustdoc};
pub use scope::Scope;

use c::Declared;
use matrix::Matrix;
use report::Report;
use testkit::setup::system;

/// Runs the whole ABI check for this machine's target.
pub fn check_matrix(scope: Scope) -> Result<()> {
    system::install(&system::BASE)?;
    let crate_dir: PathBuf = copy::of_working_tree("crate")?;
    let bindings = matrix::loaded_bindings(scope, &crate_dir)?;
    let matrix = Matrix::read(scope, &bindings)?;
    println!("Checked on {}:", matrix.titles());

    let mut report = Report::default();
    // A library's exports are all bound only if the rest of its family is enabled too.
    let is_whole = |family: Family| scope.alone.is_none() || family.libraries().count() == 1;
    for family in scope.families().into_iter().filter(|it| *it != Family::OpenCl && is_whole(*it)) {
        for pin in scope.pins(family) {
            unbound::check(&Headers::of(pin)?, &bindings, &mut report)?;
        }
    }
    // A fault can keep a later program from building. The faults found until then are still shown.
    let outcome: Result<()> = check_builds(&matrix, &crate_dir, &bindings, &mut report);
    if outcome.is_ok() && !scope.is_quick && scope.alone.is_none() {
        report.report_unused_exceptions();
    }
    println!("{report}\nExceptions:\n{}", report.exceptions());
    outcome?;
    ensure!(
        report.faults.is_empty(),
        "the bindings disagree with the headers. Fix the generator, or if a difference is harmless, \
         add it with its reason to tools/abi-check/src/exceptions.rs"
    );
    mutations::check(&matrix)
}

fn check_builds(
    matrix: &Matrix,
    crate_dir: &Path,
    bindings: &Bindings,
    report: &mut Report,
) -> Result<()> {
    matrix.check_declarations("gcc", bindings, report);
    matrix.check_loaded(crate_dir, "dev", bindings, report)?;
    let reached: Vec<HashSet<&str>> =
        matrix.check_loaded(crate_dir, "release", bindings, report)?;
    matrix.check_linked(crate_dir, bindings, &reached, report)?;
    matrix.check_with_clang(bindings, report)?;
    matrix.check_generated(crate_dir, report)
}

/// Checks only the declarations. This runs no compiled program, so it works for any target.
pub fn check_all(
    label: &str,
    bindings: &Bindings,
    headers: &[&Headers],
    compilers: &[Compiler],
) -> Result<()> {
    let mut report = Report::default();
    for compiler in compilers {
        let read = headers.iter().map(|headers| Declared::read(headers, compiler));
        compare::check(compiler.program, bindings, &read.collect::<Result<Vec<_>>>()?, &mut report);
    }
    println!("{label}:\n{report}");
    ensure!(report.faults.is_empty(), "the bindings disagree with the headers");
    Ok(())
}
