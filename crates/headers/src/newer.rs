//! Finds what the installed headers add to the checked-in bindings.
//!
//! The checked-in files are compiled as they are. Each ends by including its module's additions,
//! and takes new members and version numbers through the two macros that are written here.

use std::collections::BTreeMap;

use locate::catalog::{CUDART, DRIVER, is_version_macro};

use super::emit::{Emitter, Form as FunctionForm};
use super::enums::{self, Form};
use super::known::{self, Known};
use super::model::{Api, Enumerator, Shape};
use super::modules::{Placement, SHARED};

const DOC: &str = "From the installed headers, which are newer than this crate.";

#[derive(Default)]
pub struct Additions {
    /// The source to add to each module.
    pub modules: BTreeMap<&'static str, String>,
    /// The names of the functions that are added to the CUDA runtime's module.
    pub runtime_functions: Vec<String>,
    /// The arms of `installed!` and `with_newer!`.
    numbers: String,
    members: String,
    /// The headers' items that could not be bound, each with the reason.
    pub skipped: Vec<String>,
}

impl Additions {
    /// Records what `installed` adds. Headers that are older than the bindings add only version macros.
    pub fn take(&mut self, known: &Known, mut installed: Api, unsupported: &[String]) {
        for (name, shape) in installed.items.iter().filter(|(name, _)| is_version_macro(name)) {
            self.set_number(name, known::digest(name, shape));
        }
        if known::age(&installed).is_some_and(|age| Some(age) < known.age) {
            return;
        }
        self.skipped
            .extend(unsupported.iter().map(|name| format!("{name} cannot be expressed in Rust")));
        let mut changed: Vec<String> = Vec::new();
        for (name, shape) in installed.items.iter().filter(|it| installed.defines(it.0)) {
            match (known.digest(name), known::release_dependent_number(name, shape)) {
                (Some(old), Some(new)) if new > old && !is_version_macro(name) => {
                    self.set_number(name, new);
                }
                // An extension's revision describes the bound signatures, so it keeps its value.
                (Some(_), None) if name.ends_with("_EXTENSION_VERSION") => {}
                (Some(old), None) if old != known::digest(name, shape) => {
                    changed.push(name.clone())
                }
                (Some(_), _) => self.take_members(known, &installed, name, shape),
                (None, _) => {}
            }
        }
        // A new item that needs a changed one would get the wrong ABI, so it is left out too.
        for name in changed {
            installed.items.remove(&name);
            self.skipped.push(format!("{name} has changed, and keeps its checked-in declaration"));
        }
        if installed.items.keys().any(|name| known.digest(name).is_none()) {
            let faults = installed.remove_unsound_items().into_iter();
            let new = faults.filter(|(name, _)| known.digest(name).is_none());
            self.skipped.extend(new.map(|(name, fault)| format!("{name} {fault}")));
            self.take_items(known, &installed);
        }
    }

    /// Returns the source of the two macros.
    pub fn macros(&self) -> String {
        format!(
            "macro_rules! installed {{\n{}    ($name:ident, $known:expr) => {{ $known }};\n}}\n\
             macro_rules! with_newer {{\n{}    ($name:ident, $define:ident! {{ $($head:tt)* }} $members:tt) \
             => {{ $define! {{ $($head)* $members }} }};\n}}\n",
            self.numbers, self.members
        )
    }

    fn set_number(&mut self, name: &str, value: i128) {
        self.numbers += &format!("    ({name}, $known:expr) => {{ {value} }};\n");
    }

    fn take_members(&mut self, known: &Known, installed: &Api, name: &str, shape: &Shape) {
        let (mut added, mut taken) = (String::new(), None);
        for (member, value) in known::members(shape) {
            let path: String = format!("{name}::{member}");
            match (known.digest(&path), shape) {
                (Some(old), _) if old == value => {}
                (Some(old), _) if enums::is_sentinel(member) => {
                    self.set_number(member, old.max(value))
                }
                (Some(old), _) => self
                    .skipped
                    .push(format!("{path} is {value} there, and keeps its checked-in value {old}")),
                (None, Shape::Extension(_))
                    if installed.shape(&format!("{member}_fn")).is_some() =>
                {
                    added += &format!("{member}: {member}_fn, ");
                }
                (None, Shape::Enum(_)) => {
                    let taken = taken.get_or_insert_with(|| known.member_digests(name));
                    match new_enumerator_fault(name, value, taken) {
                        Some(fault) => self.skipped.push(format!("{path} {fault}")),
                        None => added += &format!("#[doc = {DOC:?}] {member} = {value}, "),
                    }
                    taken.push(value);
                }
                (None, _) => self.skipped.push(format!("{path} cannot be expressed in Rust")),
            }
        }
        if !added.is_empty() {
            self.members += &format!(
                "    ({name}, $define:ident! {{ $($head:tt)* }} {{ $($known:tt)* }}) \
                 => {{ $define! {{ $($head)* {{ $($known)* {added} }} }} }};\n"
            );
        }
    }

    fn take_items(&mut self, known: &Known, installed: &Api) {
        let placement = Placement::of(installed);
        let module_of = |name: &str| known.module(name).unwrap_or_else(|| placement.module(name));
        let docs = |_: &str, _: Option<&str>| vec![DOC.to_owned()];
        // No pinned release has a new function, so the library in use may lack it.
        let form = |name: &str| FunctionForm {
            is_routed: installed.owner(name).0.is_routed,
            ..FunctionForm::default()
        };
        let emitter = Emitter { api: installed, docs: &docs, form: &form };
        let is_drivers = |name: &&str| module_of(name) == DRIVER.modules[0].name;
        let is_new = |name: &str| known.digest(name).is_none() && installed.defines(name);
        for (name, shape) in installed.items.iter().filter(|(name, _)| is_new(name)) {
            let needed = installed.reached_from(shape.dependencies());
            match needed.into_iter().find(is_drivers).filter(|_| !is_drivers(&name.as_str())) {
                Some(needed) => self.skipped.push(format!("{name} needs the driver's {needed}")),
                None => {
                    *self.modules.entry(placement.module(name)).or_default() += &emitter.item(name);
                    if matches!(shape, Shape::Function(_)) && installed.owner(name).0 == &CUDART {
                        self.runtime_functions.push(name.clone());
                    }
                }
            }
        }
        // The checked-in modules import only what their own items need.
        for (module, source) in &mut self.modules {
            let is_new_here = |name: &&String| is_new(name) && module_of(name) == *module;
            let new_items = installed.items.keys().filter(is_new_here).map(String::as_str);
            let mut others: Vec<&str> =
                installed.reached_from(new_items.collect()).into_iter().map(module_of).collect();
            others.sort_unstable();
            others.dedup();
            for other in others.into_iter().filter(|other| other != module) {
                let visibility: &str = if other == SHARED { "pub " } else { "" };
                *source += &format!("{visibility}use super::{other}::*;\n");
            }
        }
    }
}

/// Returns why an enum that has the values `taken` cannot also have this one.
fn new_enumerator_fault(name: &str, value: i128, taken: &[i128]) -> Option<&'static str> {
    let enumerator = |value: &i128| Enumerator { name: String::new(), value: *value as i64 };
    let mut all: Vec<Enumerator> = taken.iter().map(enumerator).collect();
    let repr: Option<&str> = enums::repr(&all);
    all.push(enumerator(&value));
    match Form::of(name) {
        Form::Exhaustive => Some("would grow an exhaustive enum"),
        Form::NonExhaustive if taken.contains(&value) => Some("has the value of another variant"),
        _ if enums::repr(&all) != repr => Some("would change the enum's integer type"),
        _ => None,
    }
}
