//! The index of the checked-in items, which a build uses to find what the installed headers add.
//!
//! The first line is the [`age`] of the newest pinned headers. Each other line has a name, a digest
//! and the item's module. A member is named `Parent::member`. Members have no module, and neither
//! do functions that are declared but not exported.

use std::collections::{BTreeMap, HashMap};

use locate::catalog::is_version_macro;

use super::model::{Api, Family, Shape, Value};
use super::modules::Placement;
use super::types::Type;
use super::{cuda, opencl};

pub struct Known<'a> {
    pub age: Option<i128>,
    entries: HashMap<&'a str, (i128, &'a str)>,
}

/// Returns the index's file name in `src/generated/`.
pub fn index_file(family: Family) -> String {
    format!("{}.index", family.title().to_lowercase())
}

/// Returns a number that increases from one release of the headers to the next.
pub fn age(api: &Api) -> Option<i128> {
    if api.family == Family::OpenCl { opencl::age(api) } else { cuda::age(api) }
}

/// Returns the number in an item that installed headers may change: a version macro's value, or the
/// length of the array in a cuBLASLt `*Opaque_t`.
pub fn release_dependent_number(name: &str, shape: &Shape) -> Option<i128> {
    match shape {
        Shape::Constant(_, Value::Integer(value)) if is_version_macro(name) => Some(*value),
        Shape::Record(record) if name.ends_with("Opaque_t") => match &record.fields[..] {
            [field] => {
                if let Type::Array(_, length) = field.ty {
                    Some(length as i128)
                } else {
                    None
                }
            }
            _ => None,
        },
        _ => None,
    }
}

/// Returns a digest that changes when the declaration changes, barring a hash collision.
pub fn digest(name: &str, shape: &Shape) -> i128 {
    // FNV-1a, as std's hashers may differ from one compiler to the next.
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let text = match shape {
        // Ignore an initialiser's values: they include the release number, and must keep matching
        // the struct in the bindings.
        Shape::Constant(ty, Value::Fields(_)) => ty.to_string(),
        _ => shape.to_string(),
    };
    release_dependent_number(name, shape)
        .unwrap_or_else(|| text.bytes().fold(0x811C_9DC5, mix).into())
}

/// Returns an enum's enumerators or an extension table's functions, each with its digest.
pub fn members(shape: &Shape) -> Vec<(&str, i128)> {
    match shape {
        Shape::Enum(all) => {
            all.iter().map(|each| (each.name.as_str(), each.value.into())).collect()
        }
        Shape::Extension(functions) => functions.iter().map(|name| (name.as_str(), 0)).collect(),
        _ => Vec::new(),
    }
}

/// Builds the index of `bound`. Its newest headers declare `newest` and the `unexported` functions.
pub fn index(bound: &Api, newest: &Api, unexported: &BTreeMap<String, Shape>) -> String {
    let placement = Placement::of(bound);
    let mut text: String = format!("{}\n", age(newest).unwrap_or_default());
    for (name, shape) in &bound.items {
        // Use the headers' declaration, because a build compares the digest with other headers. A
        // macro that renames a function may be bound as a separate function.
        let declared = newest.shape(name).filter(|_| matches!(shape, Shape::Function(_)));
        let digest: i128 = digest(name, declared.unwrap_or(shape));
        text += &format!("{name} {digest} {}\n", placement.module(name));
        for (member, digest) in members(shape) {
            text += &format!("{name}::{member} {digest}\n");
        }
    }
    // List these too, so that a build does not mistake them for new functions.
    for (name, shape) in unexported.iter().filter(|(name, _)| bound.shape(name).is_none()) {
        text += &format!("{name} {}\n", digest(name, shape));
    }
    text
}

impl<'a> Known<'a> {
    /// Parses an index. Returns `None` if the text is malformed.
    pub fn read(index: &'a str) -> Option<Known<'a>> {
        let mut lines = index.lines();
        let mut known = Known { age: Some(lines.next()?.parse().ok()?), entries: HashMap::new() };
        for line in lines {
            let (name, rest) = line.split_once(' ')?;
            let (digest, module) = rest.split_once(' ').unwrap_or((rest, ""));
            known.entries.insert(name, (digest.parse().ok()?, module));
        }
        Some(known)
    }

    pub fn digest(&self, name: &str) -> Option<i128> {
        self.entries.get(name).map(|(digest, _)| *digest)
    }

    pub fn module(&self, name: &str) -> Option<&'a str> {
        self.entries.get(name).map(|(_, module)| *module)
    }

    /// Returns the digests of the members of `parent`.
    pub fn member_digests(&self, parent: &str) -> Vec<i128> {
        let start: String = format!("{parent}::");
        let members = self.entries.iter().filter(|(name, _)| name.starts_with(&start));
        members.map(|(_, (digest, _))| *digest).collect()
    }
}
