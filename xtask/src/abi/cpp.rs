//! The C side: one set of headers, and a compiler to put questions to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Report;
use super::checks::{Check, MARKER, Test};
use super::exceptions::{Rule, applies};
use super::model::Item;
use crate::process::{Run, work_dir};
use crate::project::{compiler, write_if_changed};
use crate::releases::{Release, parse_number};
use crate::setup::wheels;

pub struct Headers {
    pub title: String,
    /// `None` for OpenCL.
    pub release: Option<Release>,
    pub is_newest: bool,
    pub dirs: Vec<PathBuf>,
    /// The symbols of the matching libraries.
    pub exports: BTreeSet<String>,
}

impl Headers {
    pub fn cuda(release: Release) -> Result<Headers> {
        let interface = wheels::interface(release)?;
        let mut dirs = vec![interface.include_dir()];
        if !dirs[0].join("nv/target").exists() {
            // The wheels of 12.0 to 12.2 lack this header, which `cuda_fp16.h` needs.
            dirs.push(wheels::interface(Release::all()[0])?.include_dir());
        }
        let (title, is_newest) = (format!("CUDA {}", release.name()), release == Release::newest());
        Ok(Headers {
            title,
            release: Some(release),
            is_newest,
            dirs,
            exports: interface.exports()?,
        })
    }

    pub fn opencl(dir: PathBuf, is_newest: bool) -> Result<Headers> {
        let loader = Command::new("cc").arg("-print-file-name=libOpenCL.so.1").read()?;
        let exports = wheels::exported_symbols(Path::new(loader.trim()))?;
        let title =
            format!("OpenCL ({} headers)", if is_newest { "newest" } else { "the distribution's" });
        Ok(Headers { title, release: None, is_newest, dirs: vec![dir], exports })
    }

    /// Whether these headers must agree with the item. Its docs say so, which puts them to the test.
    pub(super) fn should_have(&self, item: &Item, declared: &Declared) -> bool {
        match (self.release, item.module == "opencl") {
            (Some(_), false) => self.is_named_by(&item.doc),
            (None, true) if self.is_newest => true,
            (None, true) => {
                declared.words.contains(&item.name)
                    && !applies(Rule::NewestOnly, &item.name)
                    && !applies(Rule::NewestOnly, &item.doc)
            }
            _ => false,
        }
    }

    /// Reads "CUDA 11.8, 12.2 to 12.9, 13.4 and later."
    pub(super) fn is_named_by(&self, doc: &str) -> bool {
        let Some(release) = self.release else { return true };
        let ranges =
            doc.split(". ").next().unwrap_or(doc).trim_start_matches("CUDA ").trim_end_matches('.');
        ranges.split(", ").any(|range| {
            let ends: Vec<(u32, u32)> = range.split(' ').filter_map(parse_number).collect();
            let last =
                if range.ends_with("and later") { Some(&(u32::MAX, 0)) } else { ends.last() };
            ends.first()
                .zip(last)
                .is_some_and(|(first, last)| (*first..=*last).contains(&release.number()))
        })
    }
}

/// What the preprocessor saw.
pub struct Declared {
    pub words: BTreeSet<String>,
    /// Words that come before a parenthesis.
    pub functions: BTreeSet<String>,
    /// Each macro that has a body and no parameters.
    pub macros: Vec<(String, String)>,
}

pub struct Compiler {
    pub program: &'static str,
    pub target: Option<&'static str>,
}

impl Compiler {
    pub fn native(program: &'static str) -> Compiler {
        Compiler { program, target: None }
    }

    fn command(&self, headers: &Headers, source: &str) -> Result<Command> {
        let dir = work_dir("abi")?;
        write_if_changed(&dir.join("prelude.hpp"), include_str!("prelude.hpp"))?;
        for absent in ["va/va.h", "d3d9.h", "d3d10.h", "d3d11.h"] {
            write_if_changed(&dir.join("absent").join(absent), "")?;
        }
        fs::write(dir.join("check.cpp"), format!("#include \"prelude.hpp\"\n{source}"))?;
        let mut command = compiler(self.program, self.target)?;
        command.current_dir(dir).env("LC_ALL", "C").args([
            "-std=gnu++17",
            "-O0",
            "-fno-access-control",
            "-idirafter",
            "absent",
        ]);
        command.args([
            "-Werror=switch",
            "-Werror=missing-field-initializers",
            "-Wno-deprecated-declarations",
            "-Wno-invalid-offsetof",
        ]);
        if self.program == "clang++" {
            command.arg("-ferror-limit=0");
        }
        command.arg(if headers.release.is_some() { "-DCHECK_CUDA" } else { "-ffreestanding" });
        for dir in &headers.dirs {
            command.arg("-I").arg(dir);
        }
        command.arg("check.cpp");
        Ok(command)
    }

    pub(super) fn preprocess(&self, headers: &Headers) -> Result<Declared> {
        let text = self.command(headers, "")?.args(["-E", "-P", "-dD"]).read()?;
        let (macros, code): (Vec<&str>, Vec<&str>) =
            text.lines().partition(|line| line.starts_with('#'));
        let macros =
            macros.iter().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        let macros = macros.filter(|(name, body)| !name.contains('(') && !body.trim().is_empty());
        let code = code.join(" ");
        let functions =
            code.split('(').filter_map(|before| before.trim_end().rsplit(is_separator).next());
        Ok(Declared {
            words: text
                .split(is_separator)
                .collect::<BTreeSet<&str>>()
                .into_iter()
                .map(String::from)
                .collect(),
            functions: functions.map(String::from).collect(),
            macros: macros.map(|(name, body)| (name.into(), body.trim().into())).collect(),
        })
    }

    /// Each check is one line, so an error's line number names its check.
    pub(super) fn run(
        &self,
        headers: &Headers,
        mut checks: Vec<Check>,
        report: &mut Report,
    ) -> Result<()> {
        for check in &checks {
            *report.counts.entry(check.kind).or_default() += 1;
        }
        checks.sort_by_key(|check| matches!(check.test, Test::Equals { .. }));
        loop {
            let output =
                self.command(headers, &source(&checks))?.args(["-c", "-o", "check.o"]).output()?;
            if output.status.success() {
                break;
            }
            let errors = String::from_utf8_lossy(&output.stderr);
            let mut failed: Vec<(usize, &str)> = errors.lines().filter_map(failed_check).collect();
            failed.retain(|(index, _)| *index < checks.len());
            failed.sort_by_key(|(index, _)| *index);
            failed.dedup_by_key(|(index, _)| *index);
            ensure!(
                !failed.is_empty(),
                "{} cannot compile {}:\n{errors}",
                self.program,
                headers.title
            );
            for (index, error) in failed.into_iter().rev() {
                let Check { name, kind, .. } = checks.remove(index);
                report.faults.push(format!("{name} ({kind}): {error}"));
            }
        }
        checks.retain(|check| matches!(check.test, Test::Equals { .. }));
        let values = read_numbers(&work_dir("abi")?.join("check.o"), checks.len())?;
        for (Check { name, kind, test }, in_c) in checks.iter().zip(values) {
            match *test {
                Test::Equals { rust, may_exceed, .. }
                    if rust == in_c || (may_exceed && rust > in_c) => {}
                Test::Equals { rust, .. } => report
                    .faults
                    .push(format!("{name} ({kind}): {rust:#x} in Rust, {in_c:#x} in C")),
                Test::Compiles(_) => {}
            }
        }
        Ok(())
    }
}

pub(super) fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

fn source(checks: &[Check]) -> String {
    let (mut lines, mut numbers) = (String::new(), String::new());
    for check in checks {
        match &check.test {
            Test::Compiles(line) => lines += &format!("{line}\n"),
            Test::Equals { cpp, .. } => numbers += &format!("(u64)({cpp}),\n"),
        }
    }
    format!("{lines}u64 numbers[] = {{{MARKER}u, {numbers}}};\n")
}

fn failed_check(message: &str) -> Option<(usize, &str)> {
    let (line, rest) = message.strip_prefix("check.cpp:")?.split_once(':')?;
    // An error inside a macro or template is reported in the prelude, with a pointer back here.
    let is_error = rest.contains("error: ")
        || rest.contains("required from here")
        || rest.contains("in expansion of macro");
    // The first line is the `#include`.
    is_error.then_some((line.parse::<usize>().ok()?.checked_sub(2)?, rest.split_once(' ')?.1))
}

/// The `count` numbers after the marker in an object file of a little-endian target.
pub(super) fn read_numbers(object: &Path, count: usize) -> Result<Vec<u64>> {
    let bytes = fs::read(object).with_context(|| format!("cannot read {object:?}"))?;
    let start =
        bytes.windows(8).position(|window| window == MARKER.to_le_bytes()).context("no marker")?;
    let numbers = bytes.get(start + 8..start + 8 + 8 * count).context("too few numbers")?;
    numbers.chunks(8).map(|number| Ok(u64::from_le_bytes(number.try_into()?))).collect()
}
