//! The search on the real libraries, where mocks would not show enough.

use std::fs;
use std::path::Path;
use std::process::Command;

use testkit::comparison;
use testkit::probe::{PHILOX, Probe, on_bare_machine};
use testkit::process::{Run, work_dir};
use testkit::releases::Release;
use testkit::setup::wheels;

#[test]
fn what_needs_no_gpu_works_on_a_driver_that_is_too_old() {
    let driver = work_dir("old-driver").unwrap();
    comparison::build_driver(12040, &driver.join("libcuda.so.1")).unwrap();
    let prefix = wheels::toolkit(Release::newest()).unwrap().prefix;
    let variables = [("VIRTUAL_ENV", &prefix), ("LD_LIBRARY_PATH", &driver)];

    let probe = Probe::build("runtime", "release", Vec::new()).unwrap();
    assert_eq!(
        probe.command("kind:curand philox kind:cudart devices").envs(variables).read().unwrap(),
        format!("curand None\n{PHILOX}cudart Some(DriverTooOld)\ncudaErrorInsufficientDriver\n")
    );
    let mut kernels = Command::new(crate::library_tests("runtime", Path::new("")));
    let printed = on_bare_machine(&mut kernels).envs(variables).arg("compiling::").read().unwrap();
    assert!(printed.contains("3 passed"), "{printed}");
}

#[test]
fn each_runtimes_release_is_detected_under_any_name_and_without_its_header() {
    let probe = Probe::build("runtime", "release", Vec::new()).unwrap();
    let dir = work_dir("misnamed").unwrap();
    for release in Release::last_of_each_major() {
        let runtime = wheels::toolkit(release).unwrap().library("cudart").unwrap();
        fs::copy(runtime, dir.join("libcudart.so.11.0")).unwrap();
        let mut run = probe.command("version:cudart has:cudart:cudaLogsCurrent");
        assert_eq!(
            run.env("LD_LIBRARY_PATH", &dir).read().unwrap(),
            format!("cudart {}.0\ncudaLogsCurrent {}\n", release.name(), release.number().0 >= 13)
        );
    }
    let mut run = probe.command("philox version:cudart version:cublas");
    let printed = run.env("VIRTUAL_ENV", wheels::cuda_11_7().unwrap().prefix).read().unwrap();
    assert_eq!(printed, format!("{PHILOX}cudart 11.7.0\ncublas 11.10.3\n"));
}

#[test]
fn the_search_fits_in_the_documented_stack_size() {
    let toolkit = wheels::toolkit(Release::newest()).unwrap();
    for (probe, step) in Probe::loading().unwrap().iter().zip(["stack:32", "stack:16"]) {
        let mut run = probe.command(step);
        run.env_remove("GPU_COMPUTE_SYS_SYSROOT").env("VIRTUAL_ENV", &toolkit.prefix);
        assert_eq!(run.env("GPU_COMPUTE_SYS_TRACE", "1").read().unwrap(), "3 loaded\n");
    }
}
