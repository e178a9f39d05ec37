//! Extracts what only the layout of the Khronos headers shows: which version or extension
//! introduces each name, and which type each group of macros has.

use std::collections::BTreeMap;

use crate::model::Origin;
use crate::parse::defines::{Define, identifiers};

pub struct Macro<'a> {
    pub define: Define<'a>,
    /// The type named in the comment above the macro's group.
    pub group: Option<&'a str>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub macros: Vec<Macro<'a>>,
    /// The version or extension in which each name first appears, and so is declared.
    pub origins: BTreeMap<&'a str, Origin>,
}

impl<'a> Outline<'a> {
    pub fn scan(&mut self, header: &'a str) {
        let mut guards: Vec<Option<(u32, u32)>> = Vec::new();
        let (mut extension, mut group, mut in_comment) = (None, None, false);
        for line in header.lines().map(str::trim) {
            if in_comment || line.starts_with("/*") {
                group = group_named(line).or(group.filter(|_| !is_heading(line)));
                in_comment = !line.contains("*/");
            } else if line.starts_with("#if") {
                guards.push(line.strip_prefix("#ifdef CL_VERSION_").and_then(version));
            } else if line.starts_with("#endif") {
                guards.pop();
            } else {
                match Define::parse(line) {
                    Some(Define { name, body: "1" }) if name.starts_with("cl_") => {
                        (extension, group) = (Some(name), None);
                    }
                    Some(define) => self.macros.push(Macro { define, group }),
                    None => {}
                }
                let &(major, minor) = guards.iter().flatten().max().unwrap_or(&(1, 0));
                let origin = || match extension {
                    Some(name) => Origin::Extension(name.to_owned()),
                    None => Origin::Core(major, minor),
                };
                for name in identifiers(line.split("/*").next().unwrap_or(line)) {
                    self.origins.entry(name).or_insert_with(origin);
                }
            }
        }
    }
}

fn group_named(comment: &str) -> Option<&str> {
    let mut words = identifiers(comment.strip_prefix("/* ")?);
    match words.find(|word| *word != "Additional")? {
        "Error" | "command" => Some("cl_int"),
        word => word.starts_with("cl_").then_some(word),
    }
}

/// Whether `comment` is a heading, which ends a group. A remark such as one on a reserved number
/// does not.
fn is_heading(comment: &str) -> bool {
    let text: &str = comment.strip_prefix("/* ").unwrap_or_default();
    text.starts_with(char::is_uppercase) && text.ends_with("*/")
}

/// Parses a version of the form `1_2`.
fn version(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text.split_once('_')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}
