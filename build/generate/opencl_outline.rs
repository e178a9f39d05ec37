//! What the Khronos headers say by layout alone: which version or extension brings each name,
//! and which type each group of macros belongs to.

use std::collections::BTreeMap;

use super::api::identifiers;
use super::defines::Define;

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// A version of the core API, spelled `1_2`.
    Core(&'a str),
    Extension(&'a str),
}

pub struct Macro<'a> {
    pub define: Define<'a>,
    /// The type that the comment over its group names.
    pub group: Option<&'a str>,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub macros: Vec<Macro<'a>>,
    /// Where each name first appears, which is where it is declared.
    pub origins: BTreeMap<&'a str, Origin<'a>>,
}

impl<'a> Outline<'a> {
    pub fn scan(&mut self, header: &'a str) {
        let mut guards: Vec<Option<&str>> = Vec::new();
        let (mut extension, mut group, mut in_comment) = (None, None, false);
        for line in header.lines().map(str::trim) {
            if in_comment || line.starts_with("/*") {
                group = group_named(line).or(group);
                in_comment = !line.contains("*/");
            } else if line.starts_with("#if") {
                guards.push(line.strip_prefix("#ifdef CL_VERSION_"));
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
                let version = guards.iter().flatten().max().unwrap_or(&"1_0");
                let origin = extension.map_or(Origin::Core(version), Origin::Extension);
                for name in identifiers(line.split("/*").next().unwrap_or(line)) {
                    self.origins.entry(name).or_insert(origin);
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
