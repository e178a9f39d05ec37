//! The other direction: what C has, Rust has, and what Rust links to exists.

use std::collections::BTreeSet;

use super::Report;
use super::cpp::{Declared, Headers};
use super::exceptions::{Rule, applies};
use super::model::{Item, Shape};

pub fn check(items: &[&Item], headers: &Headers, declared: &Declared, report: &mut Report) {
    let mut expect = |kind: &'static str, name: &str, holds: bool, fault: &str| {
        *report.counts.entry(kind).or_default() += 1;
        if !holds {
            report.faults.push(format!("{name} ({kind}): {fault}"));
        }
    };
    let mut bound: BTreeSet<&str> = items.iter().map(|item| &*item.name).collect();
    for item in items {
        match &item.shape {
            Shape::Function { symbol: Some(symbol), .. } => {
                expect(
                    "exports",
                    &item.name,
                    headers.exports.contains(symbol),
                    "the library does not export it",
                );
            }
            Shape::Table(functions) => {
                bound.extend(functions.iter().map(|(function, _)| &**function))
            }
            _ => {}
        }
    }

    // An OpenCL function needs no export, as tables reach it.
    let is_callable = |name: &str| match headers.release {
        Some(_) => {
            headers.exports.contains(name) || headers.exports.contains(&format!("{name}_internal"))
        }
        None => name
            .strip_prefix("cl")
            .is_some_and(|rest| rest.starts_with(char::is_uppercase) && !rest.contains('_')),
    };
    let functions = declared.functions.iter().filter(|name| is_callable(name));
    let macros = declared.macros.iter().filter(|(name, body)| {
        let is_value = ["CL_", "CUBLAS_", "CUBLASLT_", "CURAND_"]
            .iter()
            .any(|prefix| name.starts_with(prefix));
        is_value || (name.starts_with("cublas") && is_callable(body))
    });
    for name in functions.chain(macros.map(|(name, _)| name)) {
        let is_excused =
            applies(Rule::Unbound, name) || (!headers.is_newest && applies(Rule::NewestOnly, name));
        if !is_excused {
            expect(
                "C names bound",
                name,
                bound.contains(&**name),
                "C has it, but the bindings do not for this release",
            );
        }
    }
}
