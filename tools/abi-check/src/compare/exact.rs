//! Checks that a Rust type is exactly the type that C declares.

use std::collections::HashSet;

use crate::api::{Api, Definition, Field, Kind, Shape, Signature, Type, is_same_name};
use crate::c::Declared;
use crate::exceptions::Rule;
use crate::report::Report;

/// The result of a comparison. The error describes the difference.
pub type Verdict = Result<(), String>;

pub struct Exact<'a> {
    pub rust: &'a Api,
    pub c: &'a Declared,
    /// The C names of the enums that are bound as Rust enums.
    pub closed_enums: &'a HashSet<&'a str>,
    pub report: &'a mut Report,
}

impl Exact<'_> {
    pub fn signatures(&mut self, rust: &Signature, c: &Signature) -> Verdict {
        equal("the calling convention", &rust.convention, &c.convention)?;
        equal("the number of parameters", rust.parameters.len(), c.parameters.len())?;
        for (index, (ours, theirs)) in rust.parameters.iter().zip(&c.parameters).enumerate() {
            if !theirs.0.is_empty() && !is_same_name(&ours.0, &theirs.0) {
                equal(&format!("the name of parameter {}", index + 1), &ours.0, &theirs.0)?;
            }
            self.types(&ours.1, &theirs.1)
                .map_err(|why| format!("parameter `{}`: {why}", ours.0))?;
        }
        self.types(&rust.result, &c.result).map_err(|why| format!("the result: {why}"))
    }

    /// Compares two types. A type that is named in C is compared only by name here, because its
    /// definition is checked as an item of its own.
    pub fn types(&mut self, rust: &Type, c: &Type) -> Verdict {
        let (api, c_api) = (self.rust, &self.c.api);
        let is_same: bool = match (rust, c) {
            (Type::Pointer { is_const, to }, Type::Pointer { is_const: in_c, to: to_c }) => {
                self.types(to, to_c)?;
                is_const == in_c
            }
            (Type::Array(element, length), Type::Array(element_c, length_c)) => {
                self.types(element, element_c)?;
                length == length_c
            }
            (Type::Function(rust), Type::Function(c)) => return self.signatures(rust, c),
            (Type::Defined(ours), Type::Defined(theirs)) => {
                let (ours, theirs) = (&api.definitions[*ours], &c_api.definitions[*theirs]);
                match self.c.names.get(&ours.name) {
                    Some(Kind::Type(meant, _)) => c_api.show(meant) == theirs.name,
                    _ => {
                        self.report.count("nested types", &ours.name);
                        let verdict: Verdict = self.definitions(ours, theirs);
                        return verdict.map_err(|why| format!("{}: {why}", ours.name));
                    }
                }
            }
            // Where a library may write the value, the underlying integer replaces a Rust enum.
            (Type::Integer(integer), Type::Defined(_)) => {
                let name: String = c_api.show(c);
                c_api.integer(c) == Some(*integer)
                    && (self.closed_enums.contains(&*name)
                        || self.report.has_exception(Rule::Integer, &name))
            }
            _ => rust == c,
        };
        if is_same {
            Ok(())
        } else {
            Err(format!("{} in Rust, {} in C", api.show(rust), c_api.show(c)))
        }
    }

    pub fn definitions(&mut self, rust: &Definition, c: &Definition) -> Verdict {
        match (&rust.shape, &c.shape) {
            (Shape::Opaque, Shape::Opaque) => return Ok(()),
            (Shape::Opaque, _) => return Err("it is opaque in Rust, but C shows its fields".into()),
            (Shape::Enum { integer, .. }, Shape::Enum { integer: in_c, .. }) => {
                self.types(&Type::Integer(*integer), &Type::Integer(*in_c))?;
            }
            (
                Shape::Record { is_union, fields },
                Shape::Record { is_union: in_c, fields: c_fields },
            ) => {
                let mut c_fields: Vec<Field> = c_fields.clone();
                if *in_c && !is_union && self.report.has_exception(Rule::FirstMember, &rust.name) {
                    c_fields.truncate(1);
                } else {
                    equal("being a union", is_union, in_c)?;
                }
                self.fields(rust, fields, &c_fields)?;
            }
            _ => return Err("it is another kind of type in C".into()),
        }
        equal("the size", rust.size, c.size)
    }

    fn fields(&mut self, owner: &Definition, rust: &[Field], c: &[Field]) -> Verdict {
        equal("the number of fields", rust.len(), c.len())?;
        let mut views: Vec<&(String, Type)> = owner.views.iter().collect();
        for (ours, mut theirs) in rust.iter().zip(c) {
            let name: &str = &ours.name;
            self.report.count("fields", &format!("{}.{name}", owner.name));
            let offset: u64 = theirs.first_bit / 8;
            // An anonymous union may be bound as one of its members, with accessors for the rest.
            let members: &[Field] =
                if theirs.name.is_empty() { self.c.api.fields(&theirs.ty) } else { &[] };
            if let Some(member) = members.iter().find(|it| is_same_name(name, &it.name)) {
                for other in members.iter().filter(|it| it.name != member.name) {
                    self.view(&mut views, other)?;
                }
                theirs = member;
            }
            if !theirs.name.is_empty() && !is_same_name(name, &theirs.name) {
                equal("a field's name", name, &theirs.name)?;
            }
            if theirs.bits.is_some() {
                return Err(format!("`{name}` is a bit-field in C"));
            }
            self.types(&ours.ty, &theirs.ty).map_err(|why| format!("field `{name}`: {why}"))?;
            // Check the offset last, since a wrong type is often the cause of a wrong offset.
            equal(&format!("the offset of `{name}`"), ours.first_bit / 8, offset)?;
        }
        views
            .first()
            .map_or(Ok(()), |(name, _)| Err(format!("C has no member for the method `{name}`")))
    }

    /// Checks the two accessor methods of `member`, and removes them from `views`.
    fn view(&mut self, views: &mut Vec<&(String, Type)>, member: &Field) -> Verdict {
        for method in [member.name.clone(), format!("{}_mut", member.name)] {
            let index: Option<usize> = views.iter().position(|(name, _)| *name == method);
            let index: usize = index.ok_or(format!("it lacks the method `{method}`"))?;
            self.types(&views.remove(index).1, &member.ty)?;
        }
        Ok(())
    }
}

pub fn equal<T: PartialEq + std::fmt::Display>(what: &str, rust: T, c: T) -> Verdict {
    if rust == c { Ok(()) } else { Err(format!("{what} is {rust} in Rust, {c} in C")) }
}
