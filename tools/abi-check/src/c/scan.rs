//! Finds the names that the bound headers declare. What they mean is left to the compiler.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// A function's declaration, as the header spells it.
#[derive(Clone, Debug, PartialEq)]
pub struct Prototype {
    pub result: String,
    pub name: String,
    pub parameters: Vec<String>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Form {
    Symbol,
    Inline,
    Typedef,
}

#[derive(Default)]
pub struct Scan {
    pub prototypes: BTreeMap<String, Prototype>,
    /// The macros without parameters, each with its header.
    pub macros: BTreeMap<String, PathBuf>,
    /// The header in which each identifier first occurs, outside macros.
    pub first_seen: HashMap<String, PathBuf>,
}

/// Scans `text`, the preprocessor's output with `-E -dD`, for the bound headers' declarations.
pub fn scan(text: &str, is_bound: impl Fn(&Path) -> bool) -> Scan {
    let (mut scan, mut code) = (Scan::default(), Vec::<&str>::new());
    let mut file: Option<&Path> = None;
    for line in text.lines() {
        if let Some(marker) = line.strip_prefix("# ") {
            file = marker.split('"').nth(1).map(Path::new).filter(|file| is_bound(file));
        } else if let Some(name) = line.strip_prefix("#undef ") {
            scan.macros.remove(name.trim());
        } else if let (Some(file), Some(definition)) = (file, line.strip_prefix("#define ")) {
            let name: &str = definition.split(' ').next().unwrap_or_default();
            if !name.contains('(') {
                scan.macros.insert(name.into(), file.into());
            }
        } else if let Some(file) = file.filter(|_| !line.starts_with('#')) {
            for token in tokens(line) {
                if is_32_bit_integer(token) && !scan.first_seen.contains_key(token) {
                    scan.first_seen.insert(token.into(), file.into());
                }
                code.push(token);
            }
        }
    }
    for prototype in statements(&code).iter().filter_map(|statement| prototype(statement)) {
        // C++ overloads some symbols with inline functions. Prefer the exported symbol.
        if scan.prototypes.get(&prototype.name).is_none_or(|known| prototype.form < known.form) {
            scan.prototypes.insert(prototype.name.clone(), prototype);
        }
    }
    scan
}

pub fn is_32_bit_integer(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && text.chars().all(is_in_word)
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Splits `text` into identifiers, numbers and single punctuation characters.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let length: usize = match text.find(|c: char| !is_in_word(c)).unwrap_or(text.len()) {
            0 => text.chars().next()?.len_utf8(),
            length => length,
        };
        let token: &str;
        (token, text) = text.split_at(length);
        Some(token)
    })
}

/// Returns the index just past the bracket that closes the bracket at `start`.
fn after_group(code: &[&str], start: usize) -> usize {
    let mut depth: usize = 0;
    for (index, token) in code.iter().enumerate().skip(start) {
        match *token {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return index + 1;
        }
    }
    code.len()
}

/// Splits `code` into statements, dropping attributes and linkage. Each braced block becomes `{}`.
fn statements<'a>(code: &[&'a str]) -> Vec<Vec<&'a str>> {
    let (mut all, mut current, mut index) = (Vec::new(), Vec::<&str>::new(), 0);
    while index < code.len() {
        index = match code[index..] {
            ["extern", "\"", "C", "\"", "{", ..] => index + 5,
            ["extern", "\"", "C", "\"", ..] => index + 4,
            ["__attribute__" | "__declspec", ..] => after_group(code, index + 1),
            ["[", "[", ..] => after_group(code, index),
            ["extern" | "static" | "inline" | "__inline__" | "__inline" | "}", ..] => index + 1,
            [";", ..] => {
                all.push(std::mem::take(&mut current));
                index + 1
            }
            ["{", ..] => {
                let is_body: bool = current.last() == Some(&")");
                current.push("{}");
                if is_body {
                    all.push(std::mem::take(&mut current));
                }
                after_group(code, index)
            }
            _ => {
                current.push(code[index]);
                index + 1
            }
        };
    }
    all
}

fn prototype(statement: &[&str]) -> Option<Prototype> {
    let (form, statement) = match statement {
        ["template" | "static_assert", ..] => return None,
        ["typedef", rest @ ..] => (Form::Typedef, rest),
        [rest @ .., "{}"] => (Form::Inline, rest),
        _ => (Form::Symbol, statement),
    };
    let (head, rest) = statement.split_at(statement.iter().position(|token| *token == "(")?);
    let (result, name, list) = match (head, rest) {
        (_, ["(", "*", name, ")", "(", list @ .., ")"]) => (head, name, list),
        ([result @ .., name], ["(", list @ .., ")"]) => (result, name, list),
        _ => return None,
    };
    let (mut parameters, mut start, mut index) = (Vec::<String>::new(), 0, 0);
    while start < list.len() && list != ["void"] {
        if list.get(index).is_none_or(|token| *token == ",") {
            let without_default = list[start..index].split(|token| *token == "=").next()?;
            parameters.push(without_default.join(" "));
            start = index + 1;
        }
        index = after_group(list, index).max(index + 1);
    }
    Some(Prototype { result: result.join(" "), name: name.to_string(), parameters, form })
}
