//! Documents the constants whose value in some release differs from the bound value.

use headers::model::{Family, Shape, Value};

use super::ranges::ranges;
use crate::unite::union::{Item, Union};

/// Returns a sentence on the values that other releases give the item or its enumerator `member`.
pub fn other_values(
    union: &Union,
    name: &str,
    item: &Item,
    member: Option<&str>,
) -> Option<String> {
    let value = |shape: &Shape| match shape {
        Shape::Constant(_, value) => Some(value.clone()),
        Shape::Enum(all) => all
            .iter()
            .find(|it| Some(&*it.name) == member)
            .map(|it| Value::Integer(it.value.into())),
        _ => None,
    };
    let ours: Value = value(item.shape)?;
    let theirs: Vec<Option<Value>> = item.releases.iter().map(|it| value(it.shape?)).collect();
    let mut others: Vec<&Value> = theirs.iter().flatten().filter(|it| **it != ours).collect();
    others.dedup();
    let with_releases = |other: &&Value| {
        let has: Vec<bool> = theirs.iter().map(|it| it.as_ref() == Some(*other)).collect();
        let Value::Integer(number) = other else { return None };
        Some(format!(
            "{number} in {} {}",
            union.bound.family.title(),
            ranges(&union.parsed_releases, &has)
        ))
    };
    // Not every patch release is pinned, so a list of patch numbers would be incomplete.
    let is_short =
        others.len() <= 3 && !name.contains("_PATCH") && union.bound.family != Family::OpenCl;
    match others.iter().map(with_releases).collect::<Option<Vec<String>>>() {
        _ if others.is_empty() => None,
        Some(all) if is_short => Some(format!("It is {}.", all.join("; "))),
        _ => Some("Its value differs between releases.".into()),
    }
}
