//! Emits structs and unions.

use super::Emitter;
use crate::known;
use crate::model::{Field, Record, Role, Shape};
use crate::types::Type;

/// Structs that only identify something, and so derive the traits that a map key needs.
const KEYS: [&str; 2] = ["cublasLtMatmulAlgo_t", "CUuuid_st"];

impl Emitter<'_> {
    pub(super) fn record(&self, name: &str, record: &Record) -> String {
        let Record { size, align, .. } = record;
        let length: Option<i128> = known::release_dependent_number(name, &self.api.items[name]);
        let (mut fields, mut accessors) = (String::new(), String::new());
        for field in &record.fields {
            let ty: String = match (&field.ty, length) {
                (Type::Array(element, _), Some(length)) => {
                    format!("[{element}; installed!({name}, {length})]")
                }
                (ty, _) => ty.to_string(),
            };
            fields += &self.doc("        ", name, Some(&field.name));
            fields += &format!("        pub {}: {ty},\n", field.name);
            accessors += &accessors_of(name, field);
        }
        let size: String = match length {
            Some(length) => format!("{} * installed!({name}, {length})", *size as i128 / length),
            None => size.to_string(),
        };
        let derives: &str = if record.is_union {
            ""
        } else if KEYS.contains(&name) {
            "    #[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]\n"
        } else if record.fields.iter().all(|field| self.can_compare(&field.ty)) {
            "    #[derive(Debug, PartialEq)]\n"
        } else {
            "    #[derive(Debug)]\n"
        };
        let repr: String =
            if record.is_over_aligned { format!("C, align({align})") } else { "C".into() };
        let keyword: &str = if record.is_union { "union" } else { "struct" };
        let declaration =
            format!("{derives}    #[repr({repr})]\n    pub {keyword} {name} {{\n{fields}    }}\n");
        let default =
            self.api.initializer_of(name).map_or(defaults(name, record), |it| format!(" => {it}"));
        let layout = format!("    size = {size}, align = {align}{default};\n");
        self.call("record", &layout, name, &declaration) + &accessors
    }

    /// Whether `ty` can derive `PartialEq`. A union does not record which member it holds, and
    /// equal functions may have different addresses.
    fn can_compare(&self, ty: &Type) -> bool {
        match (self.api.resolve(ty), self.api.definition(ty)) {
            (_, Some((_, Shape::Record(record)))) => {
                !record.is_union && record.fields.iter().all(|field| self.can_compare(&field.ty))
            }
            (Type::Array(element, _), _) => self.can_compare(element),
            (ty, _) => !matches!(ty, Type::Callback(_)),
        }
    }
}

/// Lists the defaults of the fields that C++ does not zero: `dim3`'s constructor sets them to 1.
fn defaults(name: &str, record: &Record) -> String {
    let default = |Field { name: field, ty, .. }: &Field| match ty.name() {
        _ if name == "dim3" => Some(format!(", {field} = 1")),
        Some("dim3") if !record.is_union => Some(format!(", {field} = dim3::default()")),
        _ => None,
    };
    record.fields.iter().filter_map(default).collect()
}

fn accessors_of(record: &str, field: &Field) -> String {
    let place: String = format!("{record}.{}", field.name);
    let view =
        |Field { name, ty, .. }: &Field| format!("view!({place} as {name}, {name}_mut: {ty});\n");
    match &field.role {
        Role::Plain | Role::Anonymous => String::new(),
        Role::Spanning(views) => views.iter().map(view).collect(),
    }
}
