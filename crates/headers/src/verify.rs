//! Checks that every item must pass before it is emitted.

use super::enums::{self, Form};
use super::model::{Api, Family, Record, Shape, Value};
use super::types::Type;

impl Api {
    /// Removes the items that would be unsound or fail to compile, and returns each name and
    /// reason.
    pub fn remove_unsound_items(&mut self) -> Vec<(String, String)> {
        let mut removed: Vec<(String, String)> = Vec::new();
        // Removing an item can invalidate the items that depend on it, hence the loop.
        loop {
            let faulty =
                |(name, shape): (&String, &Shape)| Some((name.clone(), self.fault(shape)?));
            let faults: Vec<(String, String)> = self.items.iter().filter_map(faulty).collect();
            if faults.is_empty() {
                return removed;
            }
            for (name, _) in &faults {
                self.items.remove(name);
            }
            removed.extend(faults);
        }
    }

    fn fault(&self, shape: &Shape) -> Option<String> {
        let missing = |name: &str| {
            self.shape(name)
                .is_none()
                .then(|| format!("needs {name}, which cannot be expressed in Rust"))
        };
        if let Some(fault) = shape.dependencies().into_iter().find_map(missing) {
            return Some(fault);
        }
        let written: Option<&str> = match shape {
            Shape::Enum(all) if enums::repr(all).is_none() => {
                return Some("has values that need more than 32 bits".to_owned());
            }
            Shape::Constant(ty, Value::Fields(values)) => {
                let is_whole = |it: &Record| it.fields.len() == values.len();
                let fits =
                    matches!(self.definition(ty), Some((_, Shape::Record(it))) if is_whole(it));
                return (!fits).then(|| "does not give each field a value".to_owned());
            }
            Shape::Extension(functions) => {
                return functions.iter().find_map(|name| missing(&format!("{name}_fn")));
            }
            Shape::Record(record) if record.size == 0 => {
                return Some("has no known layout".to_owned());
            }
            Shape::Function(function) if !self.can_report_failure(&function.result) => {
                let result: &Type = &function.result;
                return Some(format!(
                    "returns {result}, which has no value to return when the function is missing \
                     (add a `fallback!` for it to src/missing.rs, and its name to `can_report_failure`)"
                ));
            }
            Shape::Record(record) => {
                record.fields.iter().find_map(|field| self.written_rust_enum(&field.ty, true))
            }
            Shape::Function(function) => {
                function.types().find_map(|ty| self.written_rust_enum(ty, false))
            }
            Shape::Typedef(ty) => self.written_rust_enum(ty, false),
            _ => None,
        };
        written.map(|name| format!("lets the library write {name}, a Rust enum"))
    }

    /// Finds a Rust enum in `ty` that the library could write. `is_written` says whether the
    /// library may write a value of `ty` itself.
    fn written_rust_enum<'a>(&'a self, ty: &'a Type, is_written: bool) -> Option<&'a str> {
        match self.resolve(ty) {
            Type::Named(name) => (is_written && Form::of(name).is_rust_enum()).then_some(name),
            Type::Pointer { to, is_const } => self.written_rust_enum(to, is_written || !is_const),
            Type::Array(element, _) => self.written_rust_enum(element, is_written),
            Type::Callback(callback) => {
                callback.types().find_map(|ty| self.written_rust_enum(ty, true))
            }
            _ => None,
        }
    }

    /// Whether `src/missing.rs` has a fallback for `ty`, or `ty` is an enum that does not use the
    /// value `MISSING_ENUM_VALUE`.
    fn can_report_failure(&self, ty: &Type) -> bool {
        match self.resolve(ty) {
            Type::Void | Type::Pointer { is_const: false, .. } => true,
            Type::Pointer { to, .. } => **to == Type::called("c_char"),
            Type::Scalar(scalar) if scalar.name == "i32" => self.family == Family::OpenCl,
            Type::Scalar(scalar) => matches!(scalar.name, "usize" | "c_uint" | "u32"),
            Type::Named(name) => match self.shape(name) {
                Some(Shape::Enum(all)) => {
                    all.iter().all(|it| it.value as u32 != enums::MISSING_ENUM_VALUE)
                }
                _ => name == "cudaChannelFormatDesc",
            },
            _ => false,
        }
    }
}
