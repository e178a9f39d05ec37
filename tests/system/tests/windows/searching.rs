//! Which files a program on Windows loads, and how it spells their paths.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use testkit::oldest::WINDOWS_GNU;
use testkit::process::{Run, build_program};
use testkit::releases::Release;

use crate::installs::{Install, Layout, merge};
use crate::linkers::mingw;
use crate::wine::{self, DRIVE, on_windows};

/// Creates a virtual environment with the newest wheels, at `path` on `C:`.
fn wheels_at(path: &str) -> Result<Install> {
    let mut install = Install::new(Release::newest(), Layout::Wheels)?;
    merge(&[install.root], &DRIVE.join(path))?;
    install.root = DRIVE.join(path);
    Ok(install)
}

/// Builds the program. Returns it, and the directory of links that Cargo would put on its `PATH`.
fn build(install: &Install, mode: &str) -> Result<(PathBuf, PathBuf)> {
    let mut build = crate::cargo("paths.rs", "driver nvrtc std", WINDOWS_GNU, install)?;
    let program = build_program(build.env("GPU_COMPUTE_SYS_LINK", mode))?;
    let messages = build.read()?;
    let links = messages.split_once("\"native=").unwrap().1.split('"').next().unwrap();
    Ok((program, links.into()))
}

#[test]
fn system32_precedes_path_and_an_empty_entry_is_ignored() -> Result<()> {
    let (program, _) = build(&Install::new(Release::newest(), Layout::Wheels)?, "runtime")?;
    let [system, stray] =
        ["windows/system32", "stray"].map(|dir| DRIVE.join(dir).join("nvcuda.dll"));
    fs::create_dir_all(DRIVE.join("stray"))?;
    let source = stray.with_extension("c");
    fs::write(&source, "void cuDriverGetVersion(void) {}")?;
    mingw()?.arg("-shared").arg(source).arg("-o").arg(&stray).run()?;
    let driver = |path: &str| -> Result<String> {
        let mut run = wine::command(&program, &[]);
        let printed = run.env("WINEPATH", path).current_dir(DRIVE.join("stray")).read()?;
        Ok(printed.lines().next().unwrap().to_lowercase())
    };
    assert!(driver(r"C:\none;;C:\none")?.contains("it is not installed"));
    assert_eq!(driver(r"C:\stray")?, r"c:\stray\nvcuda.dll");
    fs::copy(&stray, &system)?;
    let chosen = driver(r"C:\stray;;");
    fs::remove_file(system)?;
    assert_eq!(chosen?, r"c:\windows\system32\nvcuda.dll");
    Ok(())
}

#[test]
fn a_kernel_compiles_with_headers_under_a_name_that_is_not_ascii() -> Result<()> {
    let install = wheels_at("users/José/venv")?;
    let (program, _) = build(&install, "runtime")?;
    let mut run = install.run(&program, false);
    let printed = run.env("VIRTUAL_ENV", "C:/users/José/venv").read()?;
    let nvrtc =
        printed.split_once(r"C:\users\José\venv\Lib\site-packages\nvidia\cu13\bin\x86_64\nvrtc");
    let rest = nvrtc.unwrap_or_else(|| panic!("{printed}")).1;
    assert!(rest.ends_with("NVRTC_SUCCESS\n") && !rest.contains('/'), "{printed}");
    Ok(())
}

#[test]
fn under_cargo_the_headers_are_those_of_the_install() -> Result<()> {
    let install = Install::new(Release::newest(), Layout::Wheels)?;
    for mode in ["shared", "auto"] {
        let (program, links) = build(&install, mode)?;
        // A build on Windows makes hard links, which do not lead back to the install.
        for link in fs::read_dir(&links)?.flatten().map(|it| it.path()).filter(|it| it.is_symlink())
        {
            let file = link.read_link()?;
            fs::remove_file(&link)?;
            fs::hard_link(&file, &link).or_else(|_| fs::copy(&file, &link).map(drop))?;
        }
        let printed = install.run(&program, false).env("WINEPATH", on_windows(&links)).read()?;
        assert!(printed.ends_with("NVRTC_SUCCESS\n"), "{mode}: {printed}");
    }
    Ok(())
}

#[test]
fn the_builds_file_is_used_only_under_the_profile_or_program_files() -> Result<()> {
    let users = fs::read_dir(DRIVE.join("users"))?.flatten().map(|it| it.path());
    let profile = users.into_iter().find(|it| it.join("AppData").is_dir()).unwrap();
    let profile = Path::new("users").join(profile.file_name().unwrap());
    for (dir, is_used) in
        [(profile.to_str().unwrap(), true), ("Program Files", true), ("Temp", false)]
    {
        let (program, _) = build(&wheels_at(&format!("{dir}/venv"))?, "auto")?;
        let printed = wine::command(&program, &[]).read()?;
        assert_eq!(printed.ends_with("NVRTC_SUCCESS\n"), is_used, "{printed}");
        assert_eq!(printed.contains("outside the user's profile"), !is_used, "{printed}");
    }
    Ok(())
}
