//! Checks that an adapter behaved as its [`Case`] specifies.

use super::adapters::{Case, Outcome};
use super::trace::{Bytes, Reached, Trace};
use super::verdict::{CallChecker, check_bytes, single_call};
use crate::api::{Field, Kind, Signature, Type, Value, is_same_name};
use crate::compare::Verdict;
use crate::object_file::number;
use crate::rust::Item;

pub fn check(
    judge: &mut CallChecker,
    item: &Item,
    signature: &Signature,
    case: &Case,
    trace: &Trace,
) -> Verdict {
    let (sources, expected) = match (&case.outcome, case.symbol(&item.name, judge.c)) {
        (Outcome::Calls(_, sources), Some(symbol)) => (sources, symbol),
        (Outcome::Calls(..), None) => return judge.is_missing(item, trace),
        (Outcome::ReturnsError(status), _) => return judge.check_status(trace, status),
    };
    let c = judge.c;
    let reached: &Reached = match &trace.reached[..] {
        [first, queries @ ..] if !first.output.is_empty() => queries
            .iter()
            .try_for_each(|query| check_follow_up_query(judge, query))
            .map(|()| first)?,
        _ => single_call(trace)?,
    };
    let function = c.functions.get(&reached.symbol).filter(|_| expected == reached.symbol);
    let function = function.ok_or(format!("its adapter reaches {}", reached.symbol))?;
    let parameters: &[(String, Type)] = &function.signature.parameters;
    if sources.is_empty() {
        for ((c_name, _), taken) in parameters.iter().zip(&reached.arguments) {
            let same_named = signature.parameters.iter().position(|it| is_same_name(&it.0, c_name));
            match same_named {
                Some(position) => check_bytes(c_name, &trace.arguments[position], taken)?,
                None if c_name == "failIdx" => {}
                None => return Err(format!("it has no parameter `{c_name}`")),
            }
        }
    } else if parameters.len() != sources.len() {
        return Err(format!("its adapter reaches a {} with other parameters", reached.symbol));
    }
    for ((source, (c_name, c_type)), taken) in
        sources.iter().zip(parameters).zip(&reached.arguments)
    {
        if *source == "_" {
            continue;
        }
        if let Ok(constant) = source.parse::<i128>() {
            check_bytes(c_name, &constant.to_le_bytes()[..taken.len()], taken)?;
            continue;
        }
        let (name, field) = source
            .trim_start_matches('*')
            .split_once('.')
            .unwrap_or((source.trim_start_matches('*'), ""));
        let position = signature.parameters.iter().position(|it| it.0 == name);
        let position: usize = position.ok_or(format!("it has no parameter `{name}`"))?;
        let (ty, given) = (&signature.parameters[position].1, &trace.arguments[position]);
        let ours: &[Field] = judge.bindings.api.fields(pointee(ty));
        if source.starts_with('*') {
            copied(ours, c.api.fields(pointee(c_type)), judge, trace, reached)?;
        } else if let Some(field) = ours.iter().find(|it| it.name == field) {
            judge.fit().types(&field.ty, pointee(c_type))?;
            let address = number(given, 8, false) as u64 + field.first_bit / 8;
            check_bytes(c_name, &address.to_le_bytes(), taken)?;
            let is_passed = |it: &Field| sources.contains(&&*format!("{name}.{}", it.name));
            for other in ours.iter().filter(|it| !is_passed(it)) {
                let size = judge.bindings.api.size(&other.ty) as usize;
                check_bytes(&other.name, &vec![0; size], bytes_of(&trace.output, other, size))?;
            }
        } else {
            judge.fit().types(ty, c_type)?;
            check_bytes(c_name, given, taken)?;
        }
    }
    check_bytes("the result", &reached.result, trace.result.as_deref().unwrap_or_default())
}

/// Checks a follow-up call by an adapter that fills a struct. The only one allowed is a query of a
/// device attribute that the release has.
fn check_follow_up_query(judge: &CallChecker, query: &Reached) -> Verdict {
    let is_asked = |(name, kind): (&String, &Kind)| {
        let asked = Value::Integer(number(&query.arguments[1], 4, false));
        name.starts_with("cudaDevAttr")
            && name != "cudaDevAttrMax"
            && matches!(kind, Kind::Constant(_, value) if *value == asked)
    };
    match &*query.symbol {
        "cudaDeviceGetAttribute" if judge.c.names.iter().any(is_asked) => Ok(()),
        other => Err(format!("its adapter makes a call of {other} that can fail")),
    }
}

fn pointee(ty: &Type) -> &Type {
    match ty {
        Type::Pointer { to, .. } => to,
        _ => ty,
    }
}

fn bytes_of<'a>(whole: &'a [u8], field: &Field, size: usize) -> &'a [u8] {
    &whole[field.first_bit as usize / 8..][..size]
}

/// Checks that each field has the value of the older struct's field of the same name. Any other
/// field must have its "no value" default, because the mock writes nothing when asked for an
/// attribute.
fn copied(
    ours: &[Field],
    theirs: &[Field],
    judge: &mut CallChecker,
    trace: &Trace,
    reached: &Reached,
) -> Verdict {
    if reached.output.is_empty() {
        // The mock failed the call, so the caller's buffer must still hold only its filler byte.
        let is_untouched: bool = trace.output.iter().all(|byte| *byte == trace.output[0]);
        return is_untouched.then_some(()).ok_or("its adapter writes although it fails".into());
    }
    for field in ours {
        let size = judge.bindings.api.size(&field.ty) as usize;
        let same_named = theirs.iter().find(|it| is_same_name(&field.name, &it.name));
        let expected: Bytes = match same_named.filter(|it| !it.name.starts_with("reserved")) {
            Some(same_named) => {
                judge.fit().types(&field.ty, &same_named.ty)?;
                bytes_of(&reached.output, same_named, size).to_vec()
            }
            None if field.name.starts_with("reserved") => continue,
            None if field.name.ends_with("NumaId") => vec![0xFF; size],
            None => vec![0; size],
        };
        check_bytes(&field.name, &expected, bytes_of(&trace.output, field, size))?;
    }
    Ok(())
}
