//! Maps rustc's errors to the lines of one file that caused them.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use abi_check::rustdoc::{list, text};

/// Runs a Cargo build, and returns the first error on each line of `file`, counting from 0. Fails
/// if the build fails only for other reasons.
pub fn errors_by_line(cargo: &mut Command, file: &str) -> Result<BTreeMap<usize, String>> {
    let output = cargo.output().context("cannot start Cargo")?;
    let (mut errors, mut others) = (BTreeMap::<usize, String>::new(), String::new());
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let message: Value = serde_json::from_str::<Value>(line)?["message"].take();
        if message["level"] != "error" {
            continue;
        }
        let primary = list(&message["spans"]).iter().filter(|span| span["is_primary"] == true);
        match primary.into_iter().find_map(|span| Some((line_in(span, file)?, span))) {
            Some((line, span)) => {
                let error: String =
                    format!("{} {}", text(&message["message"]), text(&span["label"]));
                errors.entry(line).or_insert(error.trim().into());
            }
            None => others += text(&message["rendered"]),
        }
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() || !errors.is_empty(), "the build failed:\n{others}{stderr}");
    Ok(errors)
}

/// Returns the line of `span` in `file`, following macro expansions back to their call sites.
fn line_in(span: &Value, file: &str) -> Option<usize> {
    match span["file_name"].as_str()? {
        name if name == file => Some(span["line_start"].as_u64()? as usize - 1),
        _ => line_in(&span["expansion"]["span"], file),
    }
}
