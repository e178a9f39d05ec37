//! Scans a header's `#define`s to decide which macros clang should evaluate.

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
        let body = match body.trim() {
            // An initialiser has comments between its elements.
            body if body.starts_with('{') => body,
            body => body.split("/*").next()?.split("//").next()?.trim(),
        };
        (!name.contains('(') && !body.is_empty()).then_some(Define { name, body })
    }

    /// Whether the body is a constant expression whose identifiers all satisfy `is_operand`. Asking
    /// clang for the value of anything else would fail the whole parse.
    pub fn is_value(&self, is_operand: impl Fn(&str) -> bool) -> bool {
        !self.body.contains(['{', ';', '#']) && identifiers(self.body).all(is_operand)
    }

    /// Returns an initialiser's struct name and elements, if its first element is `sizeof` that
    /// struct.
    pub fn initializer(&self) -> Option<(String, Vec<String>)> {
        let (code, mut depth) = (without_comments(self.body.strip_prefix('{')?), 0);
        let elements = code.rsplit_once('}')?.0.split(|letter: char| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            letter == ',' && depth == 0
        });
        let elements =
            Vec::from_iter(elements.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()));
        let record = elements.first()?.strip_prefix("sizeof(")?.strip_suffix(')')?;
        Some((record.into(), elements))
    }
}

/// Returns the identifiers and keywords in a piece of C code.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')
        .filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
}

pub fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = text.split_once('/') {
        code += before;
        text = match after.as_bytes().first() {
            Some(b'*') => after[1..].split_once("*/").map_or("", |(_, rest)| rest),
            Some(b'/') => after.find('\n').map_or("", |end| &after[end..]),
            _ => {
                code.push('/');
                after
            }
        };
    }
    code + text
}
