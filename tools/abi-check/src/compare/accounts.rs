//! Accounts for every name in Rust and in C: it is compared, listed as an exception, or reported.

use std::collections::HashSet;

use locate::catalog::{Family, without_release};

use super::exact::{Exact, Verdict, equal};
use super::{constants, enums};
use crate::api::{Api, Kind, Shape, Type};
use crate::c::{Declared, Form};
use crate::exceptions::{Rule, pattern_for};
use crate::report::Report;
use crate::rust::{Bindings, Item};

/// Compares the bindings with `releases`, which are ordered newest first. Each item must match the
/// newest release that declares it.
pub fn check(label: &str, bindings: &Bindings, releases: &[Declared], report: &mut Report) {
    let closed_enums: Vec<HashSet<&str>> =
        releases.iter().map(|c| closed_enums(bindings, c)).collect();
    for item in &bindings.items {
        let mut differences: Vec<(&str, String)> = Vec::new();
        let mut agreements: usize = 0;
        for (c, closed_enums) in releases.iter().zip(&closed_enums) {
            let Some(in_c) = counterpart(item, c) else { continue };
            let is_newest: bool = agreements + differences.len() == 0;
            let mut exact = Exact { rust: &bindings.api, c, closed_enums, report };
            let verdict: Verdict = match (&item.kind, in_c) {
                (Kind::Constant(ty, ours), Kind::Constant(_, theirs)) if agreements > 0 => {
                    constants::values(ty, ours, theirs)
                }
                // Older functions and their types are checked by calling the mocks instead.
                _ if agreements > 0 => continue,
                _ if is_newest || pattern_for(Rule::Varies, &item.name).is_some() => {
                    compare(&mut exact, item, in_c)
                }
                _ => break,
            };
            match verdict {
                Ok(()) => agreements += 1,
                Err(why) => differences.push((&c.headers.title, why)),
            }
        }
        if differences.is_empty()
            || (agreements > 0 && report.has_exception(Rule::Varies, &item.name))
        {
            continue;
        }
        for (title, why) in differences {
            report.place = format!("{title}, {label}");
            report.fault(&item.name, why);
        }
    }
    report.place = label.into();
    enums::check(bindings, report);
    for c in releases {
        report.place = format!("{}, {label}", c.headers.title);
        all_are_bound(bindings, c, report);
    }
}

/// Returns the items that none of `releases` declares, and that no exception covers.
pub fn undeclared<'a>(
    bindings: &'a Bindings,
    releases: &[Declared],
    report: &mut Report,
) -> Vec<&'a Item> {
    let mut nested: HashSet<&str> = HashSet::new();
    // A type that is unnamed in C is checked as part of the type that contains it.
    for (index, definition) in bindings.api.definitions.iter().enumerate() {
        let fields = bindings.api.fields(&Type::Defined(index)).iter().map(|it| &it.ty);
        let members = fields.chain(definition.views.iter().map(|it| &it.1));
        nested.extend(members.filter_map(|ty| element_name(&bindings.api, ty)));
    }
    let is_undeclared = |item: &&Item| {
        releases.iter().all(|c| counterpart(item, c).is_none())
            && !nested.contains(&*item.name)
            && ![&item.path, &item.file]
                .iter()
                .any(|it| report.excuses_as(Rule::Written, it, &item.path))
    };
    bindings.items.iter().filter(is_undeclared).collect()
}

fn element_name<'a>(api: &'a Api, ty: &Type) -> Option<&'a str> {
    match ty {
        Type::Array(element, _) => element_name(api, element),
        _ => api.definition(ty).map(|definition| &*definition.name),
    }
}

fn counterpart<'a>(item: &Item, c: &'a Declared) -> Option<&'a Kind> {
    let is_foreign: bool =
        matches!(item.kind, Kind::Other) && pattern_for(Rule::Written, &item.path).is_some();
    c.names.get(&item.name).filter(|_| item.family() == c.headers.family() && !is_foreign)
}

fn closed_enums<'a>(bindings: &Bindings, c: &'a Declared) -> HashSet<&'a str> {
    let c_name = |item: &Item| match (&item.kind, counterpart(item, c)?) {
        (Kind::Type(ours, _), Kind::Type(theirs, _)) if bindings.api.is_closed_enum(ours) => {
            c.api.definition(theirs).map(|definition| &*definition.name)
        }
        _ => None,
    };
    bindings.items.iter().filter_map(c_name).collect()
}

fn compare(exact: &mut Exact, item: &Item, in_c: &Kind) -> Verdict {
    let (api, c_api) = (exact.rust, &exact.c.api);
    let mut count =
        |kind: &str| exact.report.count(&format!("{} {kind}", item.family().title()), &item.name);
    match (&item.kind, in_c) {
        (Kind::Function(ours), Kind::Function(theirs)) => {
            count("functions");
            exact.signatures(ours, theirs)
        }
        (Kind::Constant(ty, value), Kind::Constant(c_type, c_value)) => {
            count(if api.definition(ty).is_some() && api.integer(ty).is_some() {
                "enumerators"
            } else {
                "constants"
            });
            constants::values(ty, value, c_value)?;
            constants::types(exact, &item.name, ty, c_type, c_value)
        }
        (Kind::Type(ours, alignment), Kind::Type(theirs, c_alignment)) => {
            count("types");
            exact.types(ours, theirs)?;
            match api.definition(ours).zip(c_api.definition(theirs)) {
                Some((ours, theirs)) if ours.name == item.name => {
                    exact.definitions(ours, theirs)?;
                    if matches!(ours.shape, Shape::Opaque) {
                        return Ok(());
                    }
                }
                Some(_) => return Ok(()),
                None => {}
            }
            alignment
                .zip(*c_alignment)
                .map_or(Ok(()), |(ours, theirs)| equal("the alignment", ours, theirs))
        }
        _ => Err("it is another kind of item in C".into()),
    }
}

/// Whether `name` is a function that the release declares but does not export. Always false for
/// OpenCL, whose extension functions are never exported but are bound anyway.
fn is_unexported(c: &Declared, name: &str) -> bool {
    let is_symbol: bool = c.functions.get(name).is_some_and(|it| it.prototype.form == Form::Symbol);
    c.headers.family() != Family::OpenCl && is_symbol && !c.is_exported(name)
}

fn all_are_bound(bindings: &Bindings, c: &Declared, report: &mut Report) {
    let modules: HashSet<&str> = bindings.items.iter().map(Item::module).collect();
    let bound: HashSet<&str> = bindings.items.iter().map(|item| &*item.name).collect();
    for (name, _) in c.to_bind.iter().filter(|(_, module)| modules.contains(**module)) {
        if bound.contains(without_release(name)) {
            report.count("C names that must be bound", name);
        } else if is_unexported(c, name) {
            report.count("functions that a release declares and does not export", name);
        } else if !report.has_exception(Rule::Unbound, name)
            && !report.has_exception(Rule::UnboundOnWindows, name)
        {
            report.fault(name, "C has it, but the bindings do not");
        }
    }
}
