//! What must hold of every item before it is emitted.

use super::api::{Api, Family, Kind, named_types};
use super::enums::{self, Form};

impl Api {
    /// Removes the items that would be unsound or fail to compile, and says why for each.
    pub fn remove_unsound_items(&mut self) -> Vec<String> {
        let mut removed = Vec::new();
        // A removal can take the ground from under other items, hence the loop.
        loop {
            let faults = self.items.iter().filter_map(|(name, item)| {
                self.fault(&item.kind).map(|fault| (name.clone(), fault))
            });
            let faults: Vec<(String, String)> = faults.collect();
            if faults.is_empty() {
                return removed;
            }
            for (name, fault) in faults {
                self.items.remove(&name);
                removed.push(format!("{name} {fault}"));
            }
        }
    }

    fn fault(&self, kind: &Kind) -> Option<String> {
        if let Some(name) = kind.dependencies().iter().find(|name| self.kind(name).is_none()) {
            return Some(format!("needs {name}, which has no Rust form"));
        }
        let written = types_the_library_writes(kind).into_iter().flat_map(named_types);
        if let Some(name) = written.filter_map(|name| self.rust_enum_within(name)).next() {
            return Some(format!("lets the library write {name}, a Rust enum"));
        }
        match kind {
            Kind::Enum(enumerators) if enums::repr(enumerators).is_none() => {
                Some("has values that need more than 32 bits".to_owned())
            }
            Kind::Record(record) if record.size == 0 => Some("has no known layout".to_owned()),
            Kind::Function(function) => {
                let result =
                    function.result.as_deref().filter(|ty| !self.can_report_failure(ty))?;
                Some(format!("returns {result}, which cannot say that the call was not made"))
            }
            Kind::Extension(functions) => {
                let name =
                    functions.iter().find(|name| self.kind(&format!("{name}_fn")).is_none())?;
                Some(format!("needs {name}_fn, which has no Rust form"))
            }
            _ => None,
        }
    }

    fn rust_enum_within<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        match self.kind(name)? {
            Kind::Enum(_) => Form::of(name).is_rust_enum().then_some(name),
            Kind::Alias(ty) => {
                named_types(ty).into_iter().find_map(|name| self.rust_enum_within(name))
            }
            _ => None,
        }
    }

    /// Whether `src/loader/fallback.rs` has a value of this type.
    fn can_report_failure(&self, ty: &str) -> bool {
        match self.resolve(ty) {
            "usize" | "c_uint" | "u32" | "*const c_char" => true,
            "i32" => self.family == Family::OpenCl,
            ty => ty.starts_with("*mut ") || enums::STATUSES.contains(&ty),
        }
    }
}

/// Results, fields, callbacks and whatever lies behind `*mut`.
fn types_the_library_writes(kind: &Kind) -> Vec<&str> {
    let mut types = kind.types();
    if !matches!(kind, Kind::Record(_)) {
        types.retain(|ty| ty.contains("*mut ") || ty.contains(" fn("));
    }
    if let Kind::Function(function) = kind {
        types.extend(function.result.as_deref());
    }
    types
}
