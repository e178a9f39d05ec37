//! Runs the package's test program `opencl` on each driver under each ICD loader.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use testkit::process::{Run, build_program, cargo};

use crate::FEATURES;
use crate::installs::{Driver, Loader};

static TESTS: LazyLock<PathBuf> = LazyLock::new(|| {
    build_program(&mut cargo(&format!("build --test opencl {FEATURES}"))).unwrap()
});

/// What a driver must do under any ICD loader, so that no test is skipped unnoticed.
struct Expected {
    /// The numbers of listed extensions, of listed extensions with a table, and of filled tables.
    counts: (usize, usize, usize),
    refused: &'static [&'static str],
    /// A substring of the name of each test that the driver cannot run.
    skipped: &'static [&'static str],
}

fn check(driver: &Driver, expected: &Expected) -> Result<()> {
    for loader in Loader::ALL {
        let output = loader.command(&TESTS, driver)?.output()?;
        let [report, errors] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        println!("== {} under {loader:?}\n{report}{errors}", driver.name);
        let mut failed: Vec<&str> = Vec::new();
        let (mut refused, mut skipped) = (expected.refused.to_vec(), expected.skipped.to_vec());
        let ((listed, tables, mut filled), mut version) = (expected.counts, "3.0.0");
        match loader {
            Loader::OclIcd => {}
            // This ICD loader does not expose the functions of `cl_khr_icd`.
            Loader::Khronos => {
                refused.push("cl_khr_icd: neither the ICD loader nor the driver");
                skipped.push("icd_table");
                // The ICD loader does not find the `cl_khr_subgroups` function in this driver, and
                // substitutes a function that only returns an error.
                if driver.name == "pocl-7.1" {
                    assert!(errors.contains("CL_INVALID_OPERATION"));
                    failed.push("a_kernel_reports_its_sub_groups");
                }
                (filled, version) = (filled - 1, "3.1.0");
            }
            Loader::Nvidia => skipped.push("the_loader_names_itself"),
        }

        assert_eq!(output.status.code(), Some(if failed.is_empty() { 0 } else { 1 }));
        let first_line = report.lines().next().unwrap();
        assert!(first_line.contains(&format!("{}/libOpenCL", loader.dir()?.display())));
        assert!(first_line.ends_with(version));
        let counts = format!(" {listed} extensions listed, {tables} with tables, {filled} filled");
        assert!(report.contains(&counts), "expected{counts}");
        for (marker, parts) in
            [("  refused ", refused), (" ... skipped: ", skipped), (" ... FAILED", failed)]
        {
            let lines: Vec<&str> = report.lines().filter(|line| line.contains(marker)).collect();
            let is_there = |part: &&str| lines.iter().any(|line| line.contains(part));
            assert!(lines.len() == parts.len() && parts.iter().all(is_there), "expected {parts:?}");
        }
    }
    Ok(())
}

#[test]
fn debians_pocl_is_refused_only_its_old_command_buffers() -> Result<()> {
    let expected = Expected {
        counts: (13, 3, 2),
        refused: &["cl_khr_command_buffer: offered at revision 0.9.0"],
        skipped: &[
            "pipe_queries",
            "sub_group_queries",
            "a_uuid",
            "kernel_suggests",
            "runs_twice",
            "new_size",
            "unified_shared",
            "device_address",
            "spir_v",
            "sub_groups",
            "semaphore",
            "nvidias",
        ],
    };
    check(&Driver::debians_pocl(), &expected)
}

#[test]
fn pocl_7_fills_every_table() -> Result<()> {
    let skipped = &["pipe_queries", "a_uuid", "kernel_suggests", "semaphore", "nvidias"];
    check(&Driver::pocl_7()?, &Expected { counts: (34, 10, 10), refused: &[], skipped })
}

#[test]
fn intels_runtime_fills_every_table() -> Result<()> {
    let skipped = &["device_address", "sub_groups", "semaphore", "content_size", "nvidias"];
    check(&Driver::intel()?, &Expected { counts: (49, 6, 6), refused: &[], skipped })
}

#[test]
fn the_tests_fail_without_a_device() -> Result<()> {
    let mut tests = Loader::OclIcd.command(&TESTS, &Driver::debians_pocl())?;
    let error = tests.arg("--platform=NVIDIA").read().unwrap_err();
    assert!(error.to_string().contains("no device on a platform named *NVIDIA*"), "{error}");
    Ok(())
}
