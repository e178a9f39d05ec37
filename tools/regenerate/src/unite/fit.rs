//! Checks whether a release's function is ABI-compatible with a bound signature.

use std::collections::BTreeSet;

use headers::model::{Api, Field, Record, Role, Shape};
use headers::types::{Class, Signature, Type};

/// Compares the bound types (`ours`) with the types of one release (`theirs`).
pub struct Comparison<'a> {
    ours: &'a Api,
    theirs: &'a Api,
    /// The bound structs that are reached through a pointer, and are larger than the release's.
    pub grown: BTreeSet<&'a str>,
    /// Pairs of structs that are being compared, since one may point to itself.
    open: Vec<(&'a str, &'a str)>,
}

/// A member that is not itself a struct or union.
struct Leaf<'a> {
    /// As C spells it, such as `res.linear.devPtr`.
    path: String,
    offset: usize,
    field: &'a Field,
}

impl<'a> Comparison<'a> {
    pub fn new(ours: &'a Api, theirs: &'a Api) -> Comparison<'a> {
        Comparison { ours, theirs, grown: BTreeSet::new(), open: Vec::new() }
    }

    pub fn signatures(&mut self, ours: &'a Signature, theirs: &'a Signature) -> bool {
        ours.parameters.len() == theirs.parameters.len()
            && ours
                .types()
                .zip(theirs.types())
                .all(|(ours, theirs)| self.types(ours, theirs, false))
    }

    /// Whether two types are compatible. `may_grow`, which is set behind a pointer, lets a bound
    /// struct be larger than the release's.
    pub fn types(&mut self, ours: &'a Type, theirs: &'a Type, may_grow: bool) -> bool {
        match (self.ours.definition(ours), self.theirs.definition(theirs)) {
            (Some((name, Shape::Record(ours))), Some((other, Shape::Record(theirs)))) => {
                if ours.size > theirs.size {
                    self.grown.insert(name);
                }
                let is_long_enough =
                    ours.size == theirs.size || (may_grow && ours.size > theirs.size);
                return is_long_enough && self.records((name, other), ours, theirs);
            }
            (Some((ours, Shape::Opaque)), Some((theirs, Shape::Opaque))) => return ours == theirs,
            // A handle stays the same if the struct behind it is renamed.
            _ if ours == theirs && is_handle(self.ours, ours) && is_handle(self.theirs, theirs) => {
                return true;
            }
            (Some((ours, Shape::Enum(_))), Some((theirs, Shape::Enum(_)))) => {
                return ours == theirs;
            }
            // An enum may take the place of an integer.
            (Some((_, Shape::Enum(_))), None) => {
                return is_32_bit_integer(self.theirs.resolve(theirs));
            }
            (None, Some((_, Shape::Enum(_)))) => return is_32_bit_integer(self.ours.resolve(ours)),
            _ => {}
        }
        match (self.ours.resolve(ours), self.theirs.resolve(theirs)) {
            (Type::Pointer { to: ours, .. }, Type::Pointer { to: theirs, .. }) => {
                self.types(ours, theirs, true)
            }
            (Type::Array(ours, length), Type::Array(theirs, other)) => {
                length >= other && self.types(ours, theirs, false)
            }
            (Type::Callback(ours), Type::Callback(theirs)) => self.signatures(ours, theirs),
            (Type::Named(_), _) => false,
            (ours, theirs) => ours == theirs,
        }
    }

    /// Whether the bound struct has each member of the release's struct, at the same offset.
    fn records(&mut self, names: (&'a str, &'a str), ours: &'a Record, theirs: &'a Record) -> bool {
        if self.open.contains(&names) {
            return true;
        }
        self.open.push(names);
        let our_leaves: Vec<Leaf> = leaves(self.ours, ours);
        let fits: bool = ours.align >= theirs.align
            && leaves(self.theirs, theirs).iter().filter(|leaf| !is_reserved(&leaf.path)).all(
                |theirs| {
                    our_leaves.iter().find(|ours| ours.path == theirs.path).is_some_and(|ours| {
                        ours.offset == theirs.offset
                            && self.types(&ours.field.ty, &theirs.field.ty, false)
                    })
                },
            );
        self.open.pop();
        fits
    }
}

/// Whether a member is only padding, or space reserved for later members.
pub fn is_reserved(path: &str) -> bool {
    const WORDS: [&str; 6] =
        ["reserved", "pad", "padding", "internal_padding", "oversize", "unused"];
    let is_decoration = |c: char| c == '_' || c.is_ascii_digit();
    path.split('.').any(|name| WORDS.contains(&name.trim_matches(is_decoration)))
}

fn is_handle(api: &Api, ty: &Type) -> bool {
    matches!(api.resolve(ty), Type::Pointer { to, .. } if matches!(api.definition(to), Some((_, Shape::Opaque))))
}

fn is_32_bit_integer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(scalar) if scalar.size == 4 && scalar.class != Class::Float)
}

fn leaves<'a>(api: &'a Api, record: &'a Record) -> Vec<Leaf<'a>> {
    let mut all: Vec<Leaf> = Vec::new();
    for (offset, field) in api.offsets(record) {
        let views: &[Field] = if let Role::Spanning(views) = &field.role { views } else { &[] };
        for field in [field].into_iter().chain(views) {
            let Some((_, Shape::Record(inner))) = api.definition(&field.ty) else {
                all.push(Leaf { path: field.name.clone(), offset, field });
                continue;
            };
            let prefix: String = if field.role == Role::Anonymous {
                String::new()
            } else {
                format!("{}.", field.name)
            };
            all.extend(leaves(api, inner).into_iter().map(|leaf| Leaf {
                path: format!("{prefix}{}", leaf.path),
                offset: offset + leaf.offset,
                ..leaf
            }));
        }
    }
    all
}
