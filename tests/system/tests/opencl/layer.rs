//! The example layer, under the ICD loaders that support layers.

use std::collections::BTreeMap;

use anyhow::Result;
use testkit::process::{build_program, cargo};

use crate::FEATURES;
use crate::installs::{Driver, Loader};

#[test]
fn the_example_layer_counts_a_programs_calls() -> Result<()> {
    let examples = format!("build --example opencl_layer --example opencl_profiling {FEATURES}");
    let program = build_program(&mut cargo(&examples))?;
    for loader in [Loader::OclIcd, Loader::Khronos] {
        let mut command = loader.command(&program, &Driver::debians_pocl())?;
        let layer = program.with_file_name("libopencl_layer.so");
        let output = command.env("OPENCL_LAYERS", layer).output()?;
        // The program checks its own results, so success shows that calls were forwarded intact.
        assert!(output.status.success(), "{output:?}");
        let report = String::from_utf8(output.stderr)?;
        let lines = report.lines().filter_map(|line| line.trim().split_once(' '));
        let counts: BTreeMap<&str, &str> = lines.map(|(count, name)| (name, count)).collect();
        for (function, count) in [
            ("clCreateContext", Some("1")),
            ("clCreateBuffer", Some("2")),
            ("clSetKernelArg", Some("2")),
            ("clEnqueueNDRangeKernel", Some("1")),
            ("clGetEventProfilingInfo", Some("2")),
            ("clReleaseMemObject", Some("2")),
            ("clFinish", None),
        ] {
            assert_eq!(counts.get(function).copied(), count, "{function}, {loader:?}:\n{report}");
        }
    }
    Ok(())
}
