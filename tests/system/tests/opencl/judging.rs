//! Checks that the search predicts, from an ICD loader's file, whether it sees a platform.

use std::fs;
use std::path::Path;

use anyhow::Result;
use testkit::probe::Probe;
use testkit::process::{Run, work_dir};
use testkit::project::compiler;
use testkit::setup::conda;

use crate::installs::{Loader, intels_support};

#[test]
fn each_real_icd_loader_is_chosen_exactly_when_it_sees_a_platform() -> Result<()> {
    let (probe, dir) = (Probe::build("runtime", "dev", Vec::new())?, work_dir("opencl/judging")?);
    for directory in ["first/lib", "second", "none", "some", "stale"] {
        fs::create_dir_all(dir.join(directory))?;
    }
    fs::write(dir.join("some/pocl.icd"), "libpocl.so.2\n")?;
    fs::write(dir.join("stale/old.icd"), "/nonexistent/libold.so\n")?;
    let mut cc = compiler("cc", None)?;
    fs::write(dir.join("second.c"), "void clGetPlatformIDs(void) {}")?;
    cc.args(["-shared", "second.c", "-o", "second/libOpenCL.so.1"]).current_dir(&dir).run()?;

    let condas = conda::unpack("ocl-icd-2.3.3", &["ocl-icd=2.3.3".into()])?.join("lib");
    let mut seen = [0, 0];
    for loader in Loader::ALL.iter().map(|it| it.dir()).chain([Ok(condas)]) {
        let loader = loader?;
        fs::copy(loader.join("libOpenCL.so.1"), dir.join("first/lib/libOpenCL.so.1"))?;
        let directory = |name: &str| dir.join(name).join("");
        for variables in [
            vec![],
            vec![("OCL_ICD_VENDORS", directory("none"))],
            vec![("OCL_ICD_VENDORS", directory("some"))],
            vec![("OCL_ICD_VENDORS", directory("stale"))],
            vec![("OPENCL_VENDOR_PATH", directory("none"))],
            vec![
                ("OCL_ICD_VENDORS", directory("none")),
                ("OCL_ICD_FILENAMES", "libpocl.so.2".into()),
            ],
        ] {
            let run = |steps: &str, variable: &str, value: &Path| {
                let mut run = probe.command(steps);
                run.env_remove("GPU_COMPUTE_SYS_SYSROOT").env("LD_LIBRARY_PATH", intels_support()?);
                run.env("LIBRARY_PATH", dir.join("second")).env(variable, value);
                run.envs(variables.clone()).read()
            };
            let sees =
                run("platforms", "OPENCL_LIB_DIR", &dir.join("first/lib"))? != "0 platforms\n";
            let chosen = run("load:OpenCL", "CONDA_PREFIX", &dir.join("first"))?;
            assert_eq!(chosen.contains("/first/"), sees, "{loader:?} with {variables:?}");
            seen[usize::from(sees)] += 1;
        }
    }
    assert!(seen.iter().all(|count| *count >= 8), "{seen:?}");
    Ok(())
}
