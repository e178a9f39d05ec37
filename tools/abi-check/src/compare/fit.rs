//! Checks that Rust's arguments are ABI-compatible with another release's declarations.

use super::exact::{Verdict, equal};
use crate::api::{Api, Definition, Field, Shape, Signature, Type, is_same_name};
use crate::exceptions::Rule;
use crate::report::Report;

pub struct Fit<'a> {
    rust: &'a Api,
    c: &'a Api,
    report: &'a mut Report,
    /// The structs that are being compared, since one may point to itself.
    open: Vec<&'a str>,
}

impl<'a> Fit<'a> {
    pub fn new(rust: &'a Api, c: &'a Api, report: &'a mut Report) -> Fit<'a> {
        Fit { rust, c, report, open: Vec::new() }
    }

    pub fn signatures(&mut self, function: &str, rust: &Signature, c: &Signature) -> Verdict {
        equal("the number of parameters", rust.parameters.len(), c.parameters.len())?;
        for ((name, ours), (c_name, theirs)) in rust.parameters.iter().zip(&c.parameters) {
            let is_elsewhere = |(other, _): &(String, Type)| is_same_name(other, c_name);
            if !c_name.is_empty()
                && !is_same_name(name, c_name)
                && rust.parameters.iter().any(is_elsewhere)
                && !self.report.has_exception(Rule::Misnamed, function)
            {
                return Err(format!("parameter `{c_name}` is at another position"));
            }
            self.types(ours, theirs).map_err(|why| format!("parameter `{name}`: {why}"))?;
        }
        self.types(&rust.result, &c.result)
    }

    pub fn types(&mut self, rust: &Type, c: &Type) -> Verdict {
        let (api, c_api) = (self.rust, self.c);
        let fits: bool = match (rust, c, api.integer(rust).zip(c_api.integer(c))) {
            (.., Some((ours, theirs))) => ours.bytes == theirs.bytes,
            (Type::Pointer { to, .. }, Type::Pointer { to: to_c, .. }, _) => {
                return match api.definition(to).zip(c_api.definition(to_c)) {
                    Some((ours, theirs)) if ours.size > theirs.size => {
                        self.grown(to, to_c, ours, theirs)
                    }
                    _ => self.types(to, to_c),
                };
            }
            (Type::Array(element, length), Type::Array(element_c, length_c), _) => {
                self.types(element, element_c)?;
                length == length_c
            }
            (Type::Function(rust), Type::Function(c), _) => return self.signatures("", rust, c),
            (Type::Defined(ours), Type::Defined(theirs), _) => {
                let (ours, theirs) = (&api.definitions[*ours], &c_api.definitions[*theirs]);
                if matches!(ours.shape, Shape::Opaque) {
                    return Ok(());
                }
                equal(&format!("the size of {}", ours.name), ours.size, theirs.size)?;
                return self.members(rust, c, &ours.name);
            }
            _ => rust == c,
        };
        if fits {
            Ok(())
        } else {
            Err(format!("{} in Rust, {} in C", api.show(rust), c_api.show(c)))
        }
    }

    /// Checks a pointer to a struct that is larger in Rust than in C. That needs a listed
    /// exception, because the pointer could be to an array, whose stride would differ.
    fn grown(
        &mut self,
        rust: &Type,
        c: &Type,
        ours: &'a Definition,
        theirs: &Definition,
    ) -> Verdict {
        if !matches!(theirs.shape, Shape::Record { .. }) {
            return Err(format!("{} in Rust, {} in C", ours.name, theirs.name));
        }
        self.members(rust, c, &ours.name)?;
        if self.report.has_exception(Rule::Grew, &ours.name) {
            return Ok(());
        }
        equal(&format!("the size of {}", ours.name), ours.size, theirs.size)
    }

    /// Checks that each member that C uses is at the same offset in Rust, possibly renamed.
    fn members(&mut self, rust: &Type, c: &Type, owner: &'a str) -> Verdict {
        if self.open.contains(&owner) {
            return Ok(());
        }
        self.open.push(owner);
        let ours: Vec<Field> = leaves(self.rust, rust);
        let mut used =
            leaves(self.c, c).into_iter().filter(|it| !is_reserved(&it.name) && it.bits.is_none());
        let verdict: Verdict = used.try_for_each(|theirs| {
            let is_named = |it: &&Field| is_same_path(&it.name, &theirs.name);
            let has_name: bool = ours.iter().any(|it| is_named(&it));
            let in_place = ours.iter().filter(|it| it.first_bit == theirs.first_bit);
            let mut verdict: Verdict = Err("it has another offset, or was removed".into());
            for candidate in in_place.filter(|it| is_named(it) || !has_name) {
                verdict = verdict.or_else(|_| self.member(&candidate.ty, &theirs.ty));
            }
            verdict.map_err(|why| format!("{owner}.{}: {why}", theirs.name))
        });
        self.open.pop();
        verdict
    }

    fn member(&mut self, rust: &Type, c: &Type) -> Verdict {
        match (rust, c) {
            (Type::Array(ours, length), Type::Array(theirs, in_c)) if length > in_c => {
                self.types(ours, theirs)
            }
            _ => self.types(rust, c),
        }
    }
}

/// Returns the members of a struct with nested structs flattened, each named by its path.
pub fn leaves(api: &Api, ty: &Type) -> Vec<Field> {
    let mut all: Vec<Field> = Vec::new();
    let fields: &[Field] = api.fields(ty);
    // An accessor is listed at every field's offset. Calling it checks its real offset.
    let views = api.definition(ty).into_iter().flat_map(|it| &it.views).flat_map(|(name, ty)| {
        fields.iter().map(|field| Field { name: name.clone(), ty: ty.clone(), ..*field })
    });
    for field in fields.iter().cloned().chain(views) {
        let inner: Vec<Field> = leaves(api, &field.ty);
        if inner.is_empty() {
            all.push(field.clone());
        }
        for mut leaf in inner {
            if !is_anonymous(&field.name) {
                leaf.name = format!("{}.{}", field.name, leaf.name);
            }
            leaf.first_bit += field.first_bit;
            all.push(leaf);
        }
    }
    all
}

fn is_anonymous(name: &str) -> bool {
    name.is_empty() || name.contains("anon")
}

fn is_same_path(rust: &str, c: &str) -> bool {
    rust.split('.').count() == c.split('.').count()
        && rust.split('.').zip(c.split('.')).all(|(rust, c)| is_same_name(rust, c))
}

/// Whether a member is reserved space or padding, which a later release may use.
fn is_reserved(path: &str) -> bool {
    let is_filler = |name: &str| {
        name.to_lowercase().contains("reserved") || name.contains("pad") || name == "_oversize"
    };
    path.split('.').any(is_filler)
}
