//! Compares the bindings with Khronos's headers, and with mock headers of a later OpenCL.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use headers::model::Shape;
use headers::opencl::revision_constant;
use testkit::process::{Run, root, work_dir};
use testkit::project::{Project, dependency, write_if_changed};
use testkit::releases::OpenClHeaders;
use testkit::setup::wheels;

/// Reads the headers in `CL/`, keyed by file name.
fn read(release: OpenClHeaders) -> Result<BTreeMap<String, String>> {
    let mut headers = BTreeMap::new();
    for file in fs::read_dir(wheels::opencl_headers(release)?.join("CL"))? {
        let (name, path) = file.map(|it| (it.file_name().into_string().unwrap(), it.path()))?;
        if name.ends_with(".h") {
            headers.insert(name, fs::read_to_string(path)?);
        }
    }
    Ok(headers)
}

/// Returns the macros under a comment that starts with "Error", and any others below -999.
fn error_codes(header: &str) -> Vec<(i32, &str)> {
    let (mut codes, mut is_under_error) = (Vec::new(), false);
    for line in header.lines() {
        if line.starts_with("/*") {
            is_under_error = line.starts_with("/* Error");
        } else if let ["#define", name, value, ..] = Vec::from_iter(line.split_whitespace())[..] {
            let hexadecimal = || i32::from_str_radix(value.strip_prefix("0x")?, 16).ok();
            let code: Option<i32> = value.parse().ok().or_else(hexadecimal);
            let is_error = |code: &i32| is_under_error || (*code < -999 && !name.contains("_EXP"));
            codes.extend(code.filter(is_error).map(|code| (code, name)));
        }
    }
    codes
}

#[test]
fn error_name_names_each_error_code_and_nothing_else() -> Result<()> {
    let mut expected: BTreeMap<i32, BTreeSet<String>> = BTreeMap::new();
    for release in OpenClHeaders::all() {
        for (code, name) in read(release)?.values().flat_map(|header| error_codes(header)) {
            expected.entry(code).or_default().insert(name.to_owned());
        }
    }
    let main = r#"fn main() {
        for code in (-100_000..100_000).chain([i32::MIN, i32::MAX]) {
            gpu_compute_sys::opencl::error_name(code).inspect(|name| println!("{code} {name}"));
        }
    }"#;
    let project =
        Project::new("opencl_errors", &dependency(root(), "opencl"), &[("src/main.rs", main)])?;
    let output = project.cargo("run").read()?;
    let lines = output.lines().filter_map(|line| line.split_once(' '));
    let named: BTreeMap<i32, &str> = lines.map(|(code, it)| (code.parse().unwrap(), it)).collect();
    assert_eq!(Vec::from_iter(named.keys()), Vec::from_iter(expected.keys()));
    for (code, names) in expected {
        assert!(names.contains(named[&code]), "{code}");
        assert!(names.len() == 1 || named[&code].ends_with("_KHR"), "{code}");
    }
    Ok(())
}

/// Otherwise, pinning newer headers would silently narrow an extension's range of revisions,
/// without anyone reading its history.
#[test]
fn each_numbered_extension_with_a_table_has_a_written_range() -> Result<()> {
    let written = fs::read_to_string(root().join("src/opencl/revisions.rs"))?;
    let api = regenerate::unite::parsed_releases::all(locate::catalog::Family::OpenCl)?
        .pop()
        .unwrap()
        .api;
    let mut numbered: Vec<&String> = api.items.keys().collect();
    numbered.retain(|name| {
        let is_table = matches!(api.shape(name), Some(Shape::Extension(_)));
        is_table
            && !name.starts_with("cl_loader_")
            && api.number(&revision_constant(name)) > Some(0)
    });
    assert!(numbered.len() > 20);
    numbered.retain(|name| !written.contains(&format!("{name:?}")));
    assert!(numbered.is_empty(), "src/opencl/revisions.rs lacks {numbered:?}");
    Ok(())
}

/// Writes the newest headers with an OpenCL 3.2 added, in the ways that Khronos added 3.1.
fn write_later_headers(dir: &Path) -> Result<()> {
    let mut headers = read(OpenClHeaders::newest())?;
    let mut edit = |header: &str, old: &str, new: &str| {
        let text: &mut String = headers.get_mut(header).unwrap();
        assert!(text.contains(old), "{header} lacks {old:?}");
        *text = text.replacen(old, new, 1);
    };
    let version = "#define CL_TARGET_OPENCL_VERSION";
    edit("cl_version.h", &format!("{version} 310"), &format!("{version} 320"));
    edit("cl_version.h", "!= 310", "!= 310 && CL_TARGET_OPENCL_VERSION != 320");
    let switch = "#if CL_TARGET_OPENCL_VERSION >= 310";
    let later = "#if CL_TARGET_OPENCL_VERSION >= 320\n#define CL_VERSION_3_2 1\n#endif\n";
    edit("cl_version.h", switch, &format!("{later}{switch}"));
    let functions = "/* Platform API */";
    edit("cl.h", functions, &format!("{}{functions}", include_str!("guests/later_core.h")));
    edit("cl_ext.h", "CL_MAKE_VERSION(0, 9, 8)", "CL_MAKE_VERSION(0, 9, 9)");
    let known = "#define cl_khr_terminate_context 1";
    edit("cl_ext.h", known, &include_str!("guests/later_extensions.h").replace("KNOWN", known));
    headers.iter().try_for_each(|(name, text)| write_if_changed(&dir.join("CL").join(name), text))
}

#[test]
fn later_headers_add_items_with_the_types_that_they_are_used_as() -> Result<()> {
    let include = work_dir("opencl/later-headers")?;
    write_later_headers(&include)?;
    let files = [("src/lib.rs", include_str!("guests/later.rs"))];
    let project = Project::new("opencl_later", &dependency(root(), "opencl bindgen"), &files)?;
    let mut build = project.cargo("build");
    build.env("OPENCL_INCLUDE_DIR", include).env("GPU_COMPUTE_SYS_BINDINGS", "generate");
    let output = build.output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !messages.contains("warning"), "{messages}");
    Ok(())
}
