//! The `#define`s of a header. clang gives their values; this finds out which to ask for.

use super::api::identifiers;

/// A macro without parameters.
pub struct Define<'a> {
    pub name: &'a str,
    pub body: &'a str,
}

/// Puts each macro on one line.
pub fn join_continued_lines(header: &str) -> String {
    header.replace("\\\r\n", " ").replace("\\\n", " ")
}

impl<'a> Define<'a> {
    pub fn parse(line: &'a str) -> Option<Define<'a>> {
        let rest = line.trim_start().strip_prefix('#')?.trim_start();
        let (name, body) = rest.strip_prefix("define")?.trim().split_once([' ', '\t'])?;
        let body = body.split("/*").next()?.split("//").next()?.trim();
        (!name.contains('(') && !body.is_empty()).then_some(Define { name, body })
    }

    /// Whether the body is a constant expression, given the macros known to be ones.
    /// Asking clang for the value of anything else would fail the whole parse.
    pub fn is_value(&self, is_known: impl Fn(&str) -> bool) -> bool {
        const OPERANDS: [&str; 6] =
            ["cl_", "__builtin_", "intptr_t", "cudaStream_t", "SIZE_MAX", "CL_MAKE_VERSION"];
        let is_operand = |word: &str| OPERANDS.iter().any(|start| word.starts_with(start));
        !self.body.contains(['{', ';', '#'])
            && identifiers(self.body).all(|word| is_operand(word) || is_known(word))
    }
}

/// Spells an integer as a constant of `ty`, converted as C would.
pub fn integer_literal(value: i128, ty: &str, primitive: &str) -> String {
    let unsigned = match primitive {
        "u32" | "c_uint" => u64::from(value as u32),
        "usize" if value as u64 == u64::MAX => return "usize::MAX".to_owned(),
        "u64" | "c_ulonglong" => value as u64,
        pointer if pointer.starts_with('*') => return format!("{value}usize as {ty}"),
        _ => return value.to_string(),
    };
    if unsigned < 10 { unsigned.to_string() } else { format!("{unsigned:#X}") }
}
