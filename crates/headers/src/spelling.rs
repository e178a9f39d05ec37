//! Formats types and values as Rust source. `{:#}` omits parameter names.

use std::fmt::{Display, Formatter, Result};

use super::model::{Api, Field, Role, Shape, Value};
use super::types::{Class, Signature, Type};

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Type::Void => out.write_str("c_void"),
            Type::Scalar(scalar) => out.write_str(scalar.name),
            Type::Named(name) => out.write_str(name),
            Type::File => out.write_str("FILE"),
            Type::Text => out.write_str("&CStr"),
            Type::Pointer { to, is_const } => {
                out.write_str(if *is_const { "*const " } else { "*mut " })?;
                to.fmt(out)
            }
            Type::Array(element, length) => {
                out.write_str("[")?;
                element.fmt(out)?;
                write!(out, "; {length}]")
            }
            Type::Callback(signature) => {
                write!(out, "Option<unsafe extern {:?} fn", signature.abi)?;
                signature.fmt(out)?;
                out.write_str(">")
            }
        }
    }
}

/// Formats the parameter list and the result type.
impl Display for Signature {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        out.write_str("(")?;
        for (index, parameter) in self.parameters.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { ", " })?;
            if !out.alternate() {
                write!(out, "{}: ", parameter.name)?;
            }
            parameter.ty.fmt(out)?;
        }
        if self.result == Type::Void {
            return out.write_str(")");
        }
        out.write_str(") -> ")?;
        self.result.fmt(out)
    }
}

/// Describes everything that a program can observe of a declaration, for comparisons and messages.
impl Display for Shape {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        match self {
            Shape::Constant(ty, value) => write!(out, "{ty:#} = {value:?}"),
            Shape::Typedef(ty) => write!(out, "{ty:#}"),
            Shape::Rename(target) => out.write_str(target),
            Shape::Function(signature) => write!(out, "fn{signature:#}"),
            Shape::Opaque => out.write_str("an opaque struct"),
            Shape::Enum(_) => out.write_str("an enum"),
            Shape::Extension(_) => out.write_str("an extension"),
            Shape::Record(record) => {
                let keyword: &str = if record.is_union { "union" } else { "struct" };
                write!(out, "a {keyword} of {} bytes, aligned to {}", record.size, record.align)?;
                record.fields.iter().try_for_each(|field| write!(out, ", {field}"))
            }
        }
    }
}

impl Display for Field {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        write!(out, "{}: {:#}", self.name, self.ty)?;
        match &self.role {
            Role::Plain | Role::Anonymous => Ok(()),
            Role::Spanning(views) => views.iter().try_for_each(|view| write!(out, " or {view}")),
        }
    }
}

/// Formats a constant's value as a Rust expression of type `ty`.
pub fn literal(api: &Api, ty: &Type, value: &Value) -> String {
    match value {
        Value::Integer(value) => integer(api, ty, *value),
        Value::Float(value) => float("f32", format!("{value:?}")),
        Value::Double(value) => float("f64", format!("{value:?}")),
        Value::Text(quoted) => format!("c{quoted}"),
        Value::Enumerator(name) => format!("{ty}::{name}"),
        Value::Fields(values) => {
            let Some((_, Shape::Record(record))) = api.definition(ty) else { return String::new() };
            let line = |(Field { name, ty, .. }, value): (&Field, &Value)| {
                format!("    {name}: {},\n", literal(api, ty, value))
            };
            format!("{ty} {{\n{}}}", record.fields.iter().zip(values).map(line).collect::<String>())
        }
    }
}

/// Formats an integer, converted to `ty` by C's rules.
fn integer(api: &Api, ty: &Type, value: i128) -> String {
    let scalar = match api.resolve(ty) {
        Type::Scalar(scalar) => scalar,
        Type::Named(name) => return format!("{name}({value})"),
        _ => return format!("core::ptr::without_provenance_mut({value})"),
    };
    let unsigned: u64 = value as u64 & (u64::MAX >> (64 - 8 * scalar.size));
    match (scalar.name, scalar.class) {
        // These two differ by pointer width.
        ("usize", _) if unsigned == u64::MAX => "usize::MAX".to_owned(),
        ("isize", _) if i32::try_from(value).is_err() => format!("{value:#X}_i64 as isize"),
        (_, Class::Unsigned) if unsigned >= 10 => format!("{unsigned:#X}"),
        _ => value.to_string(),
    }
}

fn float(ty: &str, printed: String) -> String {
    match &*printed {
        "inf" => format!("{ty}::INFINITY"),
        "-inf" => format!("{ty}::NEG_INFINITY"),
        "NaN" => format!("{ty}::NAN"),
        _ => printed,
    }
}
