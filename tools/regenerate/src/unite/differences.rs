//! Finds where an older release could behave differently from the newest, and checks that
//! `facts/differences.txt` records a decision for each case.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use locate::catalog::{DRIVER, Family};

use super::adapters::wrapper;
use super::fit::{Comparison, is_reserved};
use super::routes::split_version;
use super::union::{Reach, Union};
use crate::reference::table::Table;
use headers::model::{Api, Field, Record, Role, Shape};
use headers::types::Type;

pub const DECISIONS: Table = Table(include_str!("../../facts/differences.txt"));

/// The decisions that require an adapter or a wrapper. `WITHOUT_CODE` lists the others.
const WITH_CODE: [&str; 2] = ["Asked for", "Set to none"];
const WITHOUT_CODE: [&str; 2] = ["Left to the library", "Cannot be done"];

/// Fails if a difference has no decision, or if a decision is not implemented or is stale.
pub fn ensure_decided(union: &Union, decisions: Table) -> Result<()> {
    let (fields, functions) = (newer_fields(union), changed_functions(union));
    let mut faults = Vec::new();
    for field in &fields {
        let possible_writers =
            possible_writers(&union.bound, field.split('.').next().unwrap_or_default());
        let has_code =
            |name: &&str| wrapper(name).is_some() || union.routes[*name].adapter.is_some();
        match decisions.rows().find(|row| row.name == field).map(|row| row.section) {
            Some(section) if WITHOUT_CODE.contains(&section) => {}
            Some(section)
                if WITH_CODE.contains(&section) && possible_writers.iter().any(has_code) => {}
            Some(section) => faults.push(format!("nothing carries out \"{section}\" for {field}")),
            None => {
                faults.push(format!("{field} is new, and may be written by {possible_writers:?}"))
            }
        }
    }
    for (name, release) in &functions {
        if !decisions.rows().any(|row| row.name == *name && row.section == "Cannot be done") {
            faults.push(format!("{name} has another form in {release}, and no adapter for it"));
        }
    }
    let is_stale = |name: &&str| {
        union.bound.family.has_prefix_of(name)
            && !fields.contains(*name)
            && !functions.contains_key(name)
    };
    let stale = decisions.rows().map(|row| row.name).filter(is_stale);
    faults.extend(stale.map(|name| format!("{name} has a decision, but needs none")));
    ensure!(
        faults.is_empty(),
        "older releases may give other answers:\n  {}\nDecide each in \
         tools/regenerate/facts/differences.txt, or add an adapter to unite/adapters.rs.",
        faults.join("\n  ")
    );
    Ok(())
}

/// Returns each `struct.field` that some release's version of the struct lacks.
fn newer_fields(union: &Union) -> BTreeSet<String> {
    let (api, mut found) = (&union.bound, BTreeSet::new());
    // OpenCL's tables only gain slots, which a driver fills or leaves null.
    for (index, parsed) in
        union.parsed_releases.iter().enumerate().filter(|_| api.family != Family::OpenCl)
    {
        // An older symbol may take the struct under an older name.
        let mut pairs: BTreeSet<(&str, &str)> = api.items.keys().map(|it| (&**it, &**it)).collect();
        for (name, route) in &union.routes {
            let Some(Reach::Symbol(symbol)) = &route.reaches[index] else { continue };
            if let (Some((_, ours)), Some((_, theirs))) =
                (api.function(name), parsed.api.function(symbol))
            {
                let both = ours.types().zip(theirs.types());
                pairs
                    .extend(both.filter_map(|(a, b)| pointee(api, a).zip(pointee(&parsed.api, b))));
            }
        }
        for (name, older) in pairs {
            if let (Some(Shape::Record(ours)), Some(Shape::Record(theirs))) =
                (api.shape(name), parsed.api.shape(older))
            {
                // Skip a struct with an initialiser, which sets each field to its "no value"
                // default.
                let fields =
                    added_fields(ours, theirs).filter(|_| api.initializer_of(name).is_none());
                found.extend(fields.map(|field| format!("{name}.{field}")));
            }
        }
    }
    found
}

/// Returns the fields that `ours` has and `theirs` lacks. New members of a union don't count,
/// because only an equally new tag value selects them.
fn added_fields<'a>(ours: &'a Record, theirs: &'a Record) -> impl Iterator<Item = &'a str> {
    let is_old = |name: &str| theirs.fields.iter().flat_map(members).any(|it| it == name);
    let named = |field: &'a Field| members(field).into_iter().filter(|it| !is_reserved(it));
    ours.fields.iter().filter(move |it| !ours.is_union && !named(it).any(is_old)).flat_map(named)
}

/// Returns the field's name, and the names of the other members of the anonymous union it covers.
pub fn members(field: &Field) -> Vec<&str> {
    let views = if let Role::Spanning(views) = &field.role { &views[..] } else { &[] };
    [field].into_iter().chain(views).map(|it| &*it.name).collect()
}

fn pointee<'a>(api: &'a Api, ty: &'a Type) -> Option<&'a str> {
    let Type::Pointer { to, .. } = api.resolve(ty) else { return None };
    Some(api.definition(to)?.0)
}

/// Returns the functions that take a pointer through which they could write the struct `record`.
fn possible_writers<'a>(api: &'a Api, record: &str) -> Vec<&'a str> {
    let may_write = |ty: &Type| {
        matches!(api.resolve(ty), Type::Pointer { is_const: false, .. })
            && api.reached_from(Vec::from_iter(pointee(api, ty))).contains(record)
    };
    let names = api.items.keys().map(String::as_str);
    names
        .filter(|name| api.function(name).is_some_and(|(_, it)| it.types().any(may_write)))
        .collect()
}

/// Returns each function that cannot be called on a release that declares another version of it,
/// with the newest such release.
fn changed_functions(union: &Union) -> BTreeMap<&str, &str> {
    let (api, mut found) = (&union.bound, BTreeMap::new());
    for (name, route) in &union.routes {
        let Some((_, signature)) = api.function(name) else { continue };
        let plain = split_version(name).0;
        // A versioned driver name means exactly that symbol. If the unversioned name has the same
        // signature, that name gets the adapter.
        let has_same_signature =
            |(_, other)| Comparison::new(api, api).signatures(signature, other);
        if plain != name
            && api.owner(name).0 == &DRIVER
            && api.function(plain).is_some_and(has_same_signature)
        {
            continue;
        }
        for (parsed, _) in
            union.parsed_releases.iter().zip(&route.reaches).filter(|(_, it)| it.is_none())
        {
            let mut relatives = parsed.api.items.range(plain.to_owned()..format!("{plain}_w"));
            if relatives.any(|(other, _)| split_version(other).0 == plain) {
                found.insert(&**name, &*parsed.name);
            }
        }
    }
    found
}
