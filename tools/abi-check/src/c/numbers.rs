//! What the debugging information lacks: alignments, and the meaning of each macro.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::compiler::Unit;
use super::declared::Declared;
use super::scan::{is_32_bit_integer, tokens};
use crate::api::{Api, Kind, Type, Value};
use crate::object_file::number;

impl Declared {
    /// Has the compiler compute the alignment of each type, and the type and value of each macro.
    pub(super) fn add_numbers(
        &mut self,
        unit: &Unit,
        macros: &BTreeMap<String, PathBuf>,
        types: &[(&str, &str)],
    ) -> Result<()> {
        let mut source = String::new();
        for (keyword, name) in types {
            writeln!(
                source,
                "extern const char alignment_{name} = __builtin_ctz(alignof({keyword} {name}));"
            )?;
        }
        let mut values: Vec<&str> = Vec::new();
        let expansions: Vec<String> = expand(unit, macros.keys())?;
        for (name, expansion) in macros.keys().zip(expansions) {
            if expansion.starts_with('"') {
                let text =
                    Kind::Constant(Type::Unsupported("&CStr".into()), Value::Text(expansion));
                self.names.insert(name.clone(), text);
            } else if expansion == "__null" {
                self.nulls.insert(name.clone());
                self.names.insert(name.clone(), Kind::Constant(Type::Void, Value::Integer(0)));
            } else if let ["{", "sizeof", "(", record] =
                Vec::from_iter(tokens(&expansion).take(4))[..]
            {
                writeln!(source, "extern const {record} value_{name} = {name};")?;
                values.push(name);
            } else if expansion.starts_with('{') {
                self.names.insert(name.clone(), Kind::Other);
            } else if is_32_bit_integer(&expansion) {
                self.renames.insert(name.clone(), expansion);
            } else if !expansion.is_empty() && !is_attribute(&expansion) {
                writeln!(source, "extern const auto value_{name} = {name};")?;
                values.push(name);
            }
        }
        let (globals, object) = self.compile(unit, "numbers", &source)?;
        let variables: HashMap<&str, &[u8]> = object.variables()?;
        for (_, name) in types {
            if let Some(Kind::Type(_, alignment)) = self.names.get_mut(*name) {
                *alignment = Some(1 << number(variables[&*format!("alignment_{name}")], 1, false));
            }
        }
        for name in values {
            let variable: String = format!("value_{name}");
            let (ty, bytes) = (&globals.variables[&variable], variables[&*variable]);
            self.names.insert(name.into(), Kind::Constant(ty.clone(), value(&self.api, ty, bytes)));
        }
        for (name, target) in &self.renames {
            if let Some(kind) = self.names.get(target).cloned() {
                self.names.insert(name.clone(), kind);
            }
        }
        Ok(())
    }

    pub(super) fn add_headings(&mut self) -> Result<()> {
        for file in fs::read_dir(self.headers.dirs[0].join("CL"))? {
            let text: String = fs::read_to_string(file?.path()).unwrap_or_default();
            let (mut heading, mut follows_a_gap) = (None::<&str>, true);
            for line in text.lines() {
                let is_type = |word: &&str| matches!(self.names.get(*word), Some(Kind::Type(..)));
                match (tokens(line).take(3).collect::<Vec<&str>>().as_slice(), heading) {
                    // A comment inside a group describes a value, so the heading stays unless the
                    // comment names a type.
                    (["/", "*", ..], _) if follows_a_gap => heading = tokens(line).find(is_type),
                    (["/", "*", ..], _) => heading = tokens(line).find(is_type).or(heading),
                    (["#", "define", name], Some(ty)) => {
                        self.headings.insert(name.to_string(), ty.into());
                    }
                    _ => {}
                }
                follows_a_gap = line.trim().is_empty();
            }
        }
        Ok(())
    }
}

fn is_attribute(expansion: &str) -> bool {
    expansion.contains("__attribute__") || expansion.starts_with("[[")
}

fn value(api: &Api, ty: &Type, bytes: &[u8]) -> Value {
    match (ty, api.integer(ty)) {
        (_, Some(it)) => Value::Integer(number(bytes, it.bytes, it.is_signed)),
        (Type::Real(4), _) => Value::real(f32::from_bits(number(bytes, 4, false) as u32).into()),
        (Type::Real(8), _) => Value::real(f64::from_bits(number(bytes, 8, false) as u64)),
        (Type::Defined(_), _) => {
            let fields = api.fields(ty).iter();
            Value::Fields(
                fields.map(|it| value(api, &it.ty, &bytes[it.first_bit as usize / 8..])).collect(),
            )
        }
        // A pointer. Only CUDA has pointer constants, and it supports only 64-bit targets.
        _ => Value::Integer(number(bytes, 8, false)),
    }
}

/// Returns the full expansion of each macro.
fn expand<'a>(unit: &Unit, macros: impl Iterator<Item = &'a String>) -> Result<Vec<String>> {
    let source: String = macros.map(|name| format!("EXPANSION {name}\n")).collect();
    let text: String = unit.preprocess("macros", &source, "-P")?;
    Ok(text.split("\nEXPANSION").skip(1).map(|expansion| expansion.trim().into()).collect())
}
