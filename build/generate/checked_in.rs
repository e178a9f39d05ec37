//! Reads what `emit` wrote, so that installed headers can be merged into the checked-in files.
//!
//! Lines that `emit` derives from others, such as re-exports, are passed over.

use std::fs;
use std::path::Path;

use super::api::{Api, Enumerator, Family, Field, Function, Kind, Record};

pub fn read(folder: &Path, family: Family) -> Result<Api, String> {
    let mut api = Api::new(family);
    for module in family.modules() {
        let path = folder.join(format!("{module}.rs"));
        let source =
            fs::read_to_string(&path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
        let mut reader = Reader { api: &mut api, doc: "", layout: Record::default(), open: "" };
        for line in source.lines() {
            reader.line(line.trim()).ok_or_else(|| {
                format!(
                    "{path:?} is damaged at `{line}`; restore it or run `cargo xtask regenerate`"
                )
            })?;
        }
    }
    Ok(api)
}

struct Reader<'a> {
    api: &'a mut Api,
    doc: &'a str,
    /// What the lines before a struct said of it.
    layout: Record,
    /// The item whose members are being read, if any.
    open: &'a str,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Option<()> {
        if let Some(doc) = line.strip_prefix("/// ") {
            self.doc = doc;
        } else if let Some(doc) = line.strip_prefix("#[cfg_attr(not(doc), doc = \"") {
            self.doc = doc.strip_suffix("\")]")?;
        } else if line == "}" {
            self.open = "";
        } else if !self.open.is_empty() {
            self.member(line.strip_suffix([',', ';'])?)?;
        } else if let Some(layout) = line.strip_prefix("size = ") {
            let (size, align) = layout.strip_suffix(';')?.split_once(", align = ")?;
            (self.layout.size, self.layout.align) = (size.parse().ok()?, align.parse().ok()?);
        } else if line.starts_with("#[repr(") {
            self.layout.over_aligned = line.contains("align");
        } else if let Some(name) = line.strip_prefix("impl ") {
            self.open = name.strip_suffix(" {")?;
        } else if let Some(declaration) = line.strip_prefix("pub ") {
            self.declaration(declaration)?;
        }
        Some(())
    }

    fn declaration(&mut self, line: &'a str) -> Option<()> {
        let (keyword, rest) = line.split_once(' ')?;
        let opens_block = rest.ends_with(" {");
        let rest = rest.trim_end_matches([';', '{', ' ']);
        let (name, kind) = match keyword {
            "const" => {
                let (name, rest) = rest.split_once(": ")?;
                let (ty, value) = rest.split_once(" = ")?;
                (name, Kind::Constant { ty: ty.to_owned(), value: value.to_owned() })
            }
            "type" => {
                rest.split_once(" = ").map(|(name, ty)| (name, Kind::Alias(ty.to_owned())))?
            }
            "use" if rest.starts_with("self::") => {
                let (target, name) = rest.strip_prefix("self::")?.split_once(" as ")?;
                (name, Kind::Alias(target.to_owned()))
            }
            "struct" if opens_block => (rest, Kind::Record(self.layout.clone())),
            "struct" => (rest, Kind::Opaque),
            "enum" => (rest.split_once(':')?.0, Kind::Enum(Vec::new())),
            "table" => (rest, Kind::Extension(Vec::new())),
            "extern" => {
                let (_abi, rest) = rest.split_once(" fn ")?;
                let (name, signature) = rest.split(" => ").next()?.split_once('(')?;
                (name, Kind::Function(function(signature)?))
            }
            _ => return Some(()),
        };
        self.api.insert(name, self.doc.to_owned(), kind);
        if opens_block {
            self.open = name;
        }
        Some(())
    }

    fn member(&mut self, line: &str) -> Option<()> {
        match &mut self.api.items.get_mut(self.open)?.kind {
            Kind::Record(record) => record.fields.push(field(line.strip_prefix("pub ")?)?),
            Kind::Extension(functions) => functions.push(field(line)?.name),
            Kind::Enum(enumerators) => {
                let (name, value) = match line.split_once(": Self = Self::") {
                    Some((synonym, first)) => {
                        let first = enumerators.iter().find(|each| each.name == first)?;
                        (synonym.strip_prefix("pub const ")?, first.value)
                    }
                    None => line
                        .split_once(" = ")
                        .and_then(|(name, value)| Some((name, value.parse().ok()?)))?,
                };
                let place = enumerators.partition_point(|each| each.value <= value);
                let doc = self.doc.to_owned();
                enumerators.insert(place, Enumerator { name: name.to_owned(), value, doc });
            }
            _ => return None,
        }
        Some(())
    }
}

/// Reads a signature from after its opening parenthesis.
fn function(signature: &str) -> Option<Function> {
    let (list, result) = signature.rsplit_once(')')?;
    let mut parameters: Vec<Field> = Vec::new();
    for piece in list.split(", ").filter(|piece| !piece.is_empty()) {
        match parameters.last_mut() {
            // The comma was between a callback's parameters.
            Some(Field { ty, .. }) if ty.starts_with("Option<") && !ty.ends_with('>') => {
                *ty += &format!(", {piece}");
            }
            _ => parameters.push(field(piece)?),
        }
    }
    Some(Function { parameters, result: result.strip_prefix(" -> ").map(str::to_owned) })
}

fn field(text: &str) -> Option<Field> {
    let (name, ty) = text.split_once(": ")?;
    Some(Field { name: name.to_owned(), ty: ty.to_owned() })
}
