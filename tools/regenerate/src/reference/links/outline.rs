//! Where Doxygen puts each declaration of a header: in which group, and under which name.

use std::collections::BTreeMap;

use headers::parse::defines::identifiers;

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// On this group's page, at an anchor that is its name.
    Macro(String),
    /// On this group's page, at an anchor mangled from its declaration, which is not computed here.
    Group(String),
    /// On a page of its own, such as `structcudaDeviceProp`.
    Record(String),
}

/// Returns where Doxygen puts each name in `header`. Declarations outside any group go in the group
/// `outer`, or are left out if that is `None`.
pub fn outline(header: &str, outer: Option<&str>) -> BTreeMap<String, Place> {
    let mut reader = Reader { groups: Vec::from_iter(outer), ..Reader::default() };
    let mut rest: &str = header;
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let length: usize = match first {
            '/' if rest.starts_with("/*") => through("*/"),
            '/' if rest.starts_with("//") => through("\n"),
            '#' => rest.find("/*").unwrap_or(usize::MAX).min(directive_length(rest)),
            _ => first.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        match first {
            '/' if length > 1 => reader.comment(piece),
            '#' => reader.directive(piece),
            _ => reader.code(first),
        }
        rest = after;
    }
    reader.places
}

fn directive_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    ends.find(|at| !text[..*at].ends_with('\\')).unwrap_or(text.len())
}

#[derive(Default)]
struct Reader<'a> {
    places: BTreeMap<String, Place>,
    /// The open groups, innermost last.
    groups: Vec<&'a str>,
    is_hidden: bool,
    /// The declaration so far, and whether a doc comment came before it.
    statement: String,
    is_documented: bool,
    /// The macros that rename a function, such as `cuMemAlloc` to `cuMemAlloc_v2`.
    renames: BTreeMap<&'a str, &'a str>,
}

impl<'a> Reader<'a> {
    fn comment(&mut self, comment: &'a str) {
        let words: Vec<&str> = comment.split_whitespace().collect();
        let opened = words.windows(2).find(|it| matches!(it[0], "\\defgroup" | "\\addtogroup"));
        if let Some(command) = opened.filter(|_| comment.contains("@{")) {
            self.groups.push(command[1]);
        }
        if comment.contains("@}") {
            self.groups.pop();
        }
        self.is_hidden |= words.contains(&"\\cond");
        self.is_hidden &= !words.contains(&"\\endcond");
        let leads: bool = self.statement.trim().is_empty() && !comment.starts_with("/**<");
        self.is_documented |= leads && comment.starts_with("/**");
    }

    fn directive(&mut self, line: &'a str) {
        let words: Vec<&str> = identifiers(line).collect();
        match words[..] {
            ["define", name, .., symbol] if symbol.starts_with(&format!("{name}_v")) => {
                self.renames.insert(name, symbol);
            }
            ["define", name, ..] => self.add(&[name], Place::Macro),
            _ => {}
        }
    }

    fn code(&mut self, character: char) {
        self.statement.push(character);
        if !matches!(character, ';' | '{' | '}') {
            return;
        }
        let text: &str = self.statement.trim();
        let is_rust_enum: bool = text.matches('{').count() == text.matches('}').count();
        let is_function_body: bool = character == '}' && is_rust_enum && text.starts_with("static");
        if text == "}" || text.ends_with("extern \"C\" {") || is_function_body {
            self.statement.clear();
        } else if character == ';' && is_rust_enum {
            let statement: String = std::mem::take(&mut self.statement);
            self.declaration(&statement);
            self.is_documented = false;
        }
    }

    fn declaration(&mut self, text: &str) -> Option<()> {
        if let Some((head, _)) = text.split_once('{') {
            let kind: &str =
                identifiers(head).find(|it| matches!(*it, "enum" | "struct" | "union"))?;
            let tag: &str = identifiers(head).last()?;
            // The manuals show a type under the name that its `typedef` gives it.
            let shown: &str = identifiers(text.rsplit('}').next()?).last().unwrap_or(tag);
            match kind != "enum" && self.is_documented {
                true => self.add(&[tag, shown], |_| Place::Record(format!("{kind}{shown}"))),
                false => self.add(&[tag, shown], Place::Group),
            }
        } else if identifiers(text).any(|word| word == "typedef") {
            self.add(&[identifiers(text.split([')', '[']).next()?).last()?], Place::Group);
        } else {
            // Macro invocations look like functions too. They are not bound, so they do no harm.
            for name in text.rsplit('(').skip(1).filter_map(|before| identifiers(before).last()) {
                self.add(&[name, self.renames.get(name).unwrap_or(&name)], Place::Group);
            }
        }
        Some(())
    }

    fn add(&mut self, names: &[&str], place_in: impl Fn(String) -> Place) {
        let Some(group) = self.groups.last().filter(|_| !self.is_hidden) else { return };
        for name in names {
            self.places.entry((*name).to_owned()).or_insert_with(|| place_in((*group).to_owned()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = r#"
        #define run PER_THREAD(run_v2)
        extern "C" {
        int outside(void);
        /** \defgroup WORK Work
         * @{ */
        #define FLAG 1 /**< One; or
                            two. */
        typedef enum mode_enum { A, B } mode;
        /** A pair. */
        typedef struct pair_st { union { int a; } u; } pair_v1;
        struct bare { int a; };
        typedef void (API *callback)(int a);
        /** \cond private */
        typedef int hidden;
        /** \endcond */
        extern int API run(const struct pair_st *a, unsigned int b __dv(0));
        /** @} */
        }
    "#;

    #[test]
    fn each_kind_of_declaration_is_placed() {
        let places = outline(HEADER, None);
        assert_eq!(places["FLAG"], Place::Macro("WORK".into()));
        assert_eq!(places["pair_st"], Place::Record("structpair_v1".into()));
        for name in ["mode_enum", "bare", "callback", "run", "run_v2"] {
            assert_eq!(places[name], Place::Group("WORK".into()), "{name}");
        }
        assert!(!places.contains_key("outside") && !places.contains_key("hidden"));
    }
}
