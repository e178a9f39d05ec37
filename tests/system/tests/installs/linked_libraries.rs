//! cuSPARSE and cuSOLVER beside other releases of the libraries that they are linked to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use testkit::probe::on_bare_machine;
use testkit::process::work_dir;
use testkit::releases::Release;
use testkit::setup::wheels::{self, Toolkit};

use crate::{PROGRAMS, run};

fn cuda_12() -> Result<Toolkit> {
    wheels::toolkit(Release::last_of_each_major()[1])
}

/// Runs the checks, which must pass with every symbol bound, and returns the mapped files.
fn mapped(checks: &[&str], variables: &[(&str, PathBuf)]) -> Result<BTreeSet<String>> {
    let mut program = Command::new(PROGRAMS.join("with_bindings"));
    on_bare_machine(&mut program).envs(variables.to_vec()).env("LD_BIND_NOW", "1");
    let (answers, files) = run(program.args(checks))?;
    assert_eq!(answers.len(), checks.len(), "{variables:?}: {answers:?}");
    Ok(files)
}

#[track_caller]
fn assert_all_under(files: &BTreeSet<String>, dir: &Path) {
    assert!(files.iter().all(|file| Path::new(file).starts_with(dir)), "{files:#?}");
}

#[test]
fn cusparse_skips_an_older_nvjitlink_that_is_found_first() -> Result<()> {
    let (own, older) = (cuda_12()?, wheels::with_extras(Release("12.4.1"), &["nvjitlink"])?);
    let older_dir = older.library("nvJitLink")?.with_file_name("");
    let named = ("CUSPARSE_LIB_DIR", own.library("cusparse")?.with_file_name(""));
    for variables in [
        [("CUDA_PATH", older.root()), ("VIRTUAL_ENV", own.prefix.clone())],
        [("LD_LIBRARY_PATH", older_dir.clone()), ("VIRTUAL_ENV", own.prefix.clone())],
        [("LD_LIBRARY_PATH", older_dir), named],
    ] {
        for checks in [["cusparse", "nvjitlink"], ["nvjitlink", "cusparse"]] {
            assert_all_under(&mapped(&checks, &variables)?, &own.prefix);
        }
    }
    Ok(())
}

#[test]
fn cusolver_of_cuda_12_skips_the_cusparse_of_cuda_13() -> Result<()> {
    let (own, newer) = (cuda_12()?, wheels::toolkit(Release::newest())?);
    let named = ("CUSOLVER_LIB_DIR", own.library("cusolver")?.with_file_name(""));
    for variable in [named, ("VIRTUAL_ENV", own.prefix.clone())] {
        let variables = [variable, ("LD_LIBRARY_PATH", newer.lib_dir()?)];
        for checks in [["cusolver", "cusparse"], ["cusparse", "cusolver"]] {
            assert_all_under(&mapped(&checks, &variables)?, &own.prefix);
        }
    }
    Ok(())
}

/// Both releases have the same soname, and here no header or neighbouring file tells them apart.
#[test]
fn the_cuda_major_version_of_cusparse_is_read_from_its_file() -> Result<()> {
    let toolkits = [cuda_12()?, wheels::toolkit(Release::newest())?];
    let dirs = [work_dir("bare-cusparse/a")?, work_dir("bare-cusparse/b")?];
    for (toolkit, dir) in toolkits.iter().zip(&dirs) {
        let (file, copy) = (toolkit.library("cusparse")?, dir.join("libcusparse.so.12"));
        let _ = fs::remove_file(&copy);
        fs::hard_link(&file, &copy).or_else(|_| fs::copy(&file, &copy).map(drop))?;
    }
    for (own, other) in [(0, 1), (1, 0)] {
        let runtime = work_dir(&format!("bare-cusparse/runtime-{own}"))?;
        for stem in ["cudart", "nvJitLink"] {
            let file = toolkits[own].library(stem)?;
            fs::copy(&file, runtime.join(file.file_name().unwrap()))?;
        }
        let path = std::env::join_paths([&runtime, &dirs[other], &dirs[own]])?;
        let mut files = mapped(&["cudart", "cusparse"], &[("LD_LIBRARY_PATH", path.into())])?;
        files.retain(|file| file.contains("libcusparse"));
        assert_all_under(&files, &dirs[own]);
    }
    Ok(fs::remove_dir_all(work_dir("bare-cusparse")?)?)
}
