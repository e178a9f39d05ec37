//! Converts rustdoc's types to the model that is shared with the C side.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::rustdoc::{Crate, list, representation, text, variant};
use crate::api::{Api, Definition, Field, Integer, Shape, Signature, Type, Varies};

pub struct Reader<'a> {
    pub documented: &'a Crate,
    /// One public path of each item.
    pub paths: HashMap<u64, &'a str>,
    /// Returns the value of a constant expression.
    pub evaluate: &'a mut dyn FnMut(String) -> u64,
    /// The index of each item's definition.
    pub defined: HashMap<u64, usize>,
    pub api: Api,
}

pub fn last_name(path: &str) -> &str {
    path.rsplit([':', '.']).next().unwrap_or(path)
}

impl Reader<'_> {
    pub fn signature(&mut self, function: &Json) -> Signature {
        let inputs = list(&function["sig"]["inputs"]).iter();
        let name =
            |input: &Json| Some(text(&input[0])).filter(|it| *it != "_").unwrap_or("").into();
        Signature {
            parameters: inputs.map(|input| (name(input), self.ty(&input[1]))).collect(),
            result: self.ty(&function["sig"]["output"]),
            convention: variant(&function["header"]["abi"]).0.into(),
        }
    }

    pub fn ty(&mut self, ty: &Json) -> Type {
        match variant(ty) {
            _ if ty.is_null() => Type::Void,
            ("primitive", name) => self.scalar(text(name)),
            ("raw_pointer", it) => match self.ty(&it["type"]) {
                Type::Function(_) => Type::Unsupported("a pointer to a bare `fn`".into()),
                to => Type::Pointer { is_const: it["is_mutable"] == false, to: to.into() },
            },
            ("array", it) => match text(&it["len"]).parse::<u64>() {
                Ok(length) => Type::Array(self.ty(&it["type"]).into(), length),
                Err(_) => Type::Unsupported(format!("an array of {}", it["len"])),
            },
            ("function_pointer", it) => Type::Function(self.signature(it).into()),
            ("borrowed_ref", it) => {
                let to: Type = self.ty(&it["type"]);
                Type::Unsupported(format!("&{}", self.api.show(&to)))
            }
            ("resolved_path", it) => {
                let argument: &Json = &it["args"]["angle_bracketed"]["args"][0]["type"];
                self.named(it["id"].as_u64().unwrap_or(u64::MAX), argument)
            }
            (kind, _) => Type::Unsupported(kind.into()),
        }
    }

    pub fn named(&mut self, id: u64, argument: &Json) -> Type {
        let documented: &Crate = self.documented;
        let item: &Json = documented.item(id);
        match documented.foreign_path(id).as_deref().map(last_name) {
            Some("Option") => match self.ty(argument) {
                to @ Type::Function(_) => Type::Pointer { is_const: false, to: to.into() },
                _ => Type::Unsupported("Option".into()),
            },
            Some("FILE") => Type::Defined(self.declare(id, "FILE").0),
            Some(name) => self.scalar(name),
            None => match (item["inner"].get("type_alias"), self.paths.get(&id).copied()) {
                (Some(alias), _) => self.ty(&alias["type"]),
                (None, Some(path)) if !representation(item).is_empty() => self.define(id, path),
                _ => Type::Unsupported(format!(
                    "{}, private or without a `repr`",
                    text(&item["name"])
                )),
            },
        }
    }

    fn scalar(&mut self, name: &str) -> Type {
        let varies: Varies = match name {
            "c_void" => return Type::Void,
            "f32" | "c_float" => return Type::Real(4),
            "f64" | "c_double" => return Type::Real(8),
            "c_char" => Varies::AsChar,
            "c_long" | "c_ulong" => Varies::AsLong,
            "usize" | "isize" => Varies::AsPointer,
            _ if name.starts_with("c_") || name[1..].parse::<u8>().is_ok() => Varies::Never,
            _ => return Type::Unsupported(name.into()),
        };
        let module: &str = if name.starts_with("c_") { "core::ffi::" } else { "" };
        let bytes: u64 = (self.evaluate)(format!("size_of::<{module}{name}>()"));
        let is_signed: bool = !name.trim_start_matches("c_").starts_with('u');
        // In the first pass every size is 0, which is no valid integer width.
        Type::Integer(Integer { bytes: bytes.max(1), is_signed, varies })
    }

    /// Returns the index of an item's definition, and whether this call added it, still opaque.
    fn declare(&mut self, id: u64, name: &str) -> (usize, bool) {
        let definitions: &mut Vec<Definition> = &mut self.api.definitions;
        let index: usize = *self.defined.entry(id).or_insert(definitions.len());
        let is_new: bool = index == definitions.len();
        if is_new {
            definitions.push(Definition::opaque(name, 0));
        }
        (index, is_new)
    }

    fn define(&mut self, id: u64, path: &str) -> Type {
        let documented: &Crate = self.documented;
        let item: &Json = documented.item(id);
        let (index, is_new) = self.declare(id, text(&item["name"]));
        if !is_new {
            return Type::Defined(index);
        }
        let (kind, it) = variant(&item["inner"]);
        let ids = [&it["fields"], &it["kind"]["plain"]["fields"], &it["kind"]["tuple"]];
        let members = ids.into_iter().flat_map(|ids| documented.items(ids));
        let fields: Vec<Field> = members.map(|field| self.field(path, field)).collect();
        let size: u64 = (self.evaluate)(format!("size_of::<{path}>()"));
        let repr: Vec<String> = representation(item);
        let shape: Shape = match &fields[..] {
            _ if kind == "enum" => {
                let is_signed: bool = !repr.iter().any(|word| word.starts_with('u'));
                let integer = Integer { bytes: size, is_signed, varies: Varies::Never };
                Shape::Enum { integer, is_rust_enum: true }
            }
            [Field { ty: Type::Integer(integer), .. }] if repr == ["transparent"] => {
                Shape::Enum { integer: *integer, is_rust_enum: false }
            }
            [] if size == 0 => Shape::Opaque,
            _ => Shape::Record { is_union: kind == "union", fields },
        };
        let definition: &mut Definition = &mut self.api.definitions[index];
        (definition.size, definition.shape) = (size, shape);
        Type::Defined(index)
    }

    fn field(&mut self, owner: &str, field: &Json) -> Field {
        let name: &str = text(&field["name"]);
        let offset: u64 = (self.evaluate)(
            format!("core::mem::offset_of!({owner}, r#{name})").replace("r#0", "0"),
        );
        let ty: Type = self.ty(&field["inner"]["struct_field"]);
        Field { name: name.into(), ty, first_bit: offset * 8, bits: None }
    }
}
