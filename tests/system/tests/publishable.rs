//! `cargo xtask publishable`: the packages are ready for crates.io and docs.rs. Nothing is uploaded.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use locate::catalog::Family;
use serde_json::Value;
use testkit::oldest::{NATIVE, retarget};
use testkit::package::{PUBLISHED, cargo_package, unpack_package};
use testkit::process::{Run, cargo, files_under, root, without_cargo_variables, work_dir};
use testkit::releases::Pin;
use testkit::setup::headers::fetch;
use testkit::setup::{self, wheels};

const CRATES_IO_LIMIT: u64 = 10 << 20;

/// The packages, unpacked outside the repository so that they cannot rely on its files.
struct Unpacked(PathBuf);

impl Unpacked {
    fn new() -> Result<Unpacked> {
        let dir = std::env::temp_dir().join(format!("gpu-compute-sys-{}", std::process::id()));
        unpack_package(&dir)?;
        Ok(Unpacked(dir))
    }
}

impl Drop for Unpacked {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn packages_in(dir: &Path) -> Result<Vec<Value>> {
    let metadata = cargo("metadata --no-deps --format-version=1").current_dir(dir).read()?;
    Ok(serde_json::from_str::<Value>(&metadata)?["packages"].as_array().unwrap().clone())
}

#[test]
fn versions_and_pins_agree() -> Result<()> {
    let mut packages = packages_in(root())?;
    packages.retain(|package| package["publish"].is_null());
    let names: HashSet<&str> = packages.iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, HashSet::from(PUBLISHED.map(|(name, _)| name)));

    let version = packages[0]["version"].as_str().unwrap();
    for package in &packages {
        assert_eq!(package["version"], version, "{}", package["name"]);
        let dependencies = package["dependencies"].as_array().unwrap();
        for own in dependencies.iter().filter(|it| it["path"].is_string()) {
            assert_eq!(own["req"], format!("={version}"), "{}", own["name"]);
        }
    }
    let asked = format!("\"{}\"", version.rsplit_once('.').unwrap().0);
    for page in files_under(&root().join("docs"))?.into_iter().chain([root().join("README.md")]) {
        for line in fs::read_to_string(&page)?.lines() {
            assert!(!line.starts_with("gpu-compute-sys =") || line.contains(&asked), "{page:?}");
        }
    }
    Ok(())
}

#[test]
fn the_packages_hold_what_users_need_and_no_more() -> Result<()> {
    let dir = work_dir("package")?;
    let output = cargo_package(&dir).output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{messages}");
    assert!(!messages.contains("warning: ignoring") && !messages.contains("warning: manifest"));
    for file in wheels::entries(&dir.join("package"))? {
        assert!(fs::metadata(&file)?.len() < CRATES_IO_LIMIT, "{file:?}");
    }
    for (name, directory) in PUBLISHED {
        let listing = cargo("package --list --allow-dirty --package").arg(name).read()?;
        let mut top: Vec<&str> = listing.lines().filter_map(|it| it.split('/').next()).collect();
        top.retain(|name| !name.starts_with("Cargo.") && !name.starts_with(".cargo"));
        top.dedup();
        top.sort();
        let expected = match directory {
            "" => {
                "CHANGELOG.md LICENSE-APACHE LICENSE-MIT README.md build build.rs docs examples src tests wrapper.h"
            }
            _ => "LICENSE-APACHE LICENSE-MIT src",
        };
        assert_eq!(top.join(" "), expected);
    }
    Ok(())
}

/// Returns the lines that are too long to match by chance, without their comment markers.
fn long_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.trim_matches([' ', '\t', '/', '*', '!']));
    lines.filter(|line| line.len() >= 50 && line.split_whitespace().count() >= 6)
}

#[test]
fn no_package_has_a_binary_or_a_line_of_a_vendors_header() -> Result<()> {
    let cuda = fetch(Pin::newest(Family::Cuda))?;
    let mut headers = String::new();
    for family in Family::all() {
        for file in files_under(&fetch(Pin::newest(family))?.join("include"))? {
            headers += &String::from_utf8_lossy(&fs::read(file)?);
        }
    }
    let theirs: HashSet<&str> = long_lines(&headers).collect();
    let is_theirs = |file: &PathBuf| match fs::read_to_string(file) {
        // Khronos's headers are under the same licence.
        Ok(_) if file.ends_with("LICENSE-APACHE") => false,
        Ok(text) => text.contains('\0') || long_lines(&text).any(|line| theirs.contains(line)),
        Err(_) => true,
    };
    let packages = Unpacked::new()?;
    let injected = ["include/curand.h", "lib/libcudart.so"].map(|file| {
        let copy = packages.0.join(file.replace('/', "-"));
        fs::copy(cuda.join(file), &copy).map(|_| copy).unwrap()
    });
    let found: HashSet<PathBuf> = files_under(&packages.0)?.into_iter().filter(is_theirs).collect();
    assert_eq!(found, HashSet::from(injected));
    Ok(())
}

#[test]
fn the_oldest_rust_builds_each_package_and_runs_the_demo() -> Result<()> {
    let packages = Unpacked::new()?;
    let oldest = |arguments: &str, directory: &str| {
        let mut command = cargo(arguments);
        retarget(command.current_dir(packages.0.join(directory)), NATIVE)?;
        command.envs(setup::libraries()?).env("GPU_COMPUTE_SYS_BINDINGS", "generate").read()
    };
    for (_, directory) in PUBLISHED {
        oldest("check --all-features --all-targets", directory)?;
    }
    assert!(oldest("run --example demo", "")?.contains("π ≈ 3.14"));
    Ok(())
}

/// docs.rs has a nightly Rust, no network and read-only sources, and it sets `DOCS_RS`.
#[test]
fn the_docs_build_as_on_docs_rs() -> Result<()> {
    let (packages, output) = (Unpacked::new()?, work_dir("docs-rs")?);
    let _ = fs::remove_dir_all(output.join("doc"));
    for (name, directory) in PUBLISHED {
        let dir = packages.0.join(directory);
        cargo("fetch").current_dir(&dir).read()?;
        let settings = packages_in(&dir)?[0]["metadata"]["docs"]["rs"].clone();
        let flags = settings["rustdoc-args"].as_array().into_iter().flatten();

        let mut sandbox = without_cargo_variables("unshare");
        sandbox.args(["--map-root-user", "--net", "--mount", "sh", "-c"]);
        sandbox.arg(r#"mount --bind -o ro "$0" "$0" && cd "$0" && exec "$@""#).arg(&dir);
        sandbox.args(["cargo", "rustdoc", "--lib", "--offline", "--target-dir"]).arg(&output);
        sandbox.args((settings["all-features"] == true).then_some("--all-features"));
        sandbox.args(["--", "-Dwarnings"]).args(flags.filter_map(Value::as_str));
        sandbox.env("DOCS_RS", "1").env("RUSTC_BOOTSTRAP", "1").env_remove("CUDA_PATH");
        // With these settings, reading a header or searching for libclang would fail the build.
        sandbox.env("GPU_COMPUTE_SYS_BINDINGS", "generate").env("LIBCLANG_PATH", "/nonexistent");
        sandbox.env("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent").read()?;
        assert!(output.join("doc").join(name.replace('-', "_")).join("index.html").is_file());
    }
    let page = |path: &str| fs::read_to_string(output.join("doc/gpu_compute_sys").join(path));
    assert!(page("driver/fn.cuLaunchKernel.html")?.contains("Available on"));
    assert!(page("manual/migrating/index.html")?.contains("E0116"));
    Ok(())
}
