//! Reads every public item of the crate into the model that is shared with the C side.

use std::collections::HashSet;

use locate::catalog::{Entry, Family, LIBRARIES};
use serde_json::Value as Json;

use super::rustdoc::{Crate, text, variant};
use super::types::{Reader, last_name};
use crate::api::{Api, Integer, Kind, Type, Value};
use crate::object_file::number;

pub struct Bindings {
    pub api: Api,
    pub items: Vec<Item>,
    /// The items that this run does not check. A call may still need one as an argument.
    pub unchecked: Vec<Item>,
}

pub struct Item {
    pub name: String,
    /// Such as `cublas::cublasSgemm`, or `opencl::cl_khr_semaphore.clCreateSemaphoreWithPropertiesKHR`.
    pub path: String,
    /// The source file, relative to the crate.
    pub file: String,
    pub kind: Kind,
}

impl Item {
    pub fn module(&self) -> &str {
        self.path.split("::").next().unwrap_or_default()
    }

    /// Returns the item's library family. Items outside any library's module count as CUDA's.
    pub fn family(&self) -> Family {
        let is_its = |library: &&&Entry| library.modules.iter().any(|it| it.name == self.module());
        LIBRARIES.iter().find(is_its).map_or(Family::Cuda, |library| Family::of(library))
    }
}

impl Bindings {
    /// Reads the items from rustdoc's output. `evaluate` returns a constant expression's value.
    pub(super) fn read(documented: &Crate, evaluate: &mut dyn FnMut(String) -> u64) -> Bindings {
        let paths = documented.exports.iter().rev().map(|(path, id)| (*id, &**path)).collect();
        let (defined, api) = Default::default();
        let types = Reader { documented, paths, evaluate, defined, api };
        let mut reader = Items { types, items: Vec::new() };
        let mut seen: HashSet<(&str, u64)> = HashSet::new();
        for (path, id) in &documented.exports {
            if seen.insert((last_name(path), *id)) {
                reader.export(path, *id);
            }
        }
        Bindings { api: reader.types.api, items: reader.items, unchecked: Vec::new() }
    }
}

struct Items<'a> {
    types: Reader<'a>,
    items: Vec<Item>,
}

impl Items<'_> {
    fn add(&mut self, path: &str, item: &Json, kind: Kind) {
        let file: &str = text(&item["span"]["filename"]);
        let file: String = file[file.rfind("src/").unwrap_or(0)..].into();
        self.items.push(Item { name: last_name(path).into(), path: path.into(), file, kind });
    }

    fn export(&mut self, path: &str, id: u64) {
        let documented: &Crate = self.types.documented;
        let item: &Json = documented.item(id);
        let kind: Kind = match variant(&item["inner"]) {
            ("function", function) => Kind::Function(self.types.signature(function)),
            ("constant", it) => {
                let ty: Type = self.types.ty(&it["type"]);
                self.constant(path, ty, text(&it["const"]["expr"]))
            }
            ("struct", it) if self.method_names(it).any(|name| name == "load") => {
                for field in documented.items(&it["kind"]["plain"]["fields"]) {
                    let kind: Kind = match self.types.ty(&field["inner"]["struct_field"]) {
                        Type::Pointer { to, .. } => match *to {
                            Type::Function(signature) => Kind::Function(*signature),
                            _ => Kind::Other,
                        },
                        _ => Kind::Other,
                    };
                    self.add(&format!("{path}.{}", text(&field["name"])), field, kind);
                }
                return;
            }
            ("struct" | "union" | "enum" | "type_alias", it) => {
                match self.types.named(id, &Json::Null) {
                    Type::Unsupported(_) => Kind::Other,
                    ty => {
                        if self.types.paths[&id] == path && it.get("impls").is_some() {
                            self.members(path, &ty, it);
                        }
                        Kind::Type(ty, Some((self.types.evaluate)(format!("align_of::<{path}>()"))))
                    }
                }
            }
            _ => Kind::Other,
        };
        self.add(path, item, kind);
    }

    fn inherent<'j>(documented: &'j Crate, definition: &'j Json) -> impl Iterator<Item = &'j Json> {
        let blocks = documented.items(&definition["impls"]).map(|it| &it["inner"]["impl"]);
        blocks
            .filter(|block| block["trait"].is_null())
            .flat_map(|it| documented.items(&it["items"]))
    }

    fn method_names<'j>(&'j self, definition: &'j Json) -> impl Iterator<Item = &'j str> {
        Self::inherent(self.types.documented, definition).map(|member| text(&member["name"]))
    }

    /// Adds a type's variants, associated constants and methods.
    fn members(&mut self, owner: &str, ty: &Type, definition: &Json) {
        let documented: &Crate = self.types.documented;
        let variants = documented.items(&definition["variants"]);
        for member in variants.chain(Self::inherent(documented, definition)) {
            let path: String = format!("{owner}::{}", text(&member["name"]));
            let kind: Kind = match variant(&member["inner"]) {
                ("function", it) if it["sig"]["output"].get("borrowed_ref").is_some() => {
                    let shown: Type = self.types.ty(&it["sig"]["output"]["borrowed_ref"]["type"]);
                    if let Type::Defined(index) = ty {
                        self.types.api.definitions[*index]
                            .views
                            .push((last_name(&path).into(), shown));
                    }
                    continue;
                }
                ("variant", _) => self.constant(&path, ty.clone(), ""),
                ("assoc_const", it) if it["type"]["generic"] == "Self" => {
                    self.constant(&path, ty.clone(), "")
                }
                _ => Kind::Other,
            };
            self.add(&path, member, kind);
        }
    }

    fn constant(&mut self, path: &str, ty: Type, literal: &str) -> Kind {
        let value = self.value(path, &ty);
        Kind::Constant(
            ty,
            value.unwrap_or(Value::Text(literal.strip_prefix('c').unwrap_or(literal).into())),
        )
    }

    /// Evaluates the constant at `path`. Returns `None` for a string.
    fn value(&mut self, path: &str, ty: &Type) -> Option<Value> {
        let Reader { api, evaluate, .. } = &mut self.types;
        Some(match (ty, api.integer(ty)) {
            (_, Some(Integer { is_signed, .. })) => {
                let is_newtype: bool = api.definition(ty).is_some() && !api.is_closed_enum(ty);
                let bits: u64 = evaluate(format!("{path}{}", if is_newtype { ".0" } else { "" }));
                Value::Integer(number(&bits.to_le_bytes(), 8, is_signed))
            }
            (Type::Real(_), _) => {
                Value::real(f64::from_bits(evaluate(format!("({path} as f64).to_bits()"))))
            }
            (Type::Pointer { .. }, _) => Value::Integer(
                evaluate(format!("unsafe {{ core::mem::transmute::<_, usize>({path}) }}")).into(),
            ),
            (Type::Defined(_), _) => {
                let fields = api.fields(ty).to_vec();
                let values =
                    fields.iter().map(|it| self.value(&format!("{path}.{}", it.name), &it.ty));
                Value::Fields(values.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
