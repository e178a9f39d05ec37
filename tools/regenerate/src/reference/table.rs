//! The format of the files in `facts/`.
//!
//! A row is `name, name: text`, and a name may contain one `*` wildcard. `[Heading]` starts a
//! section, and `#` a comment. `@ address` is the URL of the vendor's documentation for the rows
//! that follow. In it, `{}` becomes the name, and `{lower}` the name in lower case with hyphens.
//! The first address is also used for the library's items that have no row.
//!
//! One row describes a family of functions if its name has `<t>` for the type letters, as in
//! `cusolverDn<t>getrf`. In its text, `{t}` becomes the element type. `{f}` becomes the function's
//! name without `_bufferSize`, or without the `p` of NCCL's `pnccl*` profiling variants.

use super::precisions;

/// The text of one file.
#[derive(Clone, Copy)]
pub struct Table(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub section: &'static str,
    pub address: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

impl Table {
    /// Returns one row for each name, in the file's order.
    pub fn rows(self) -> impl Iterator<Item = Row> {
        let (mut section, mut address) = ("", "");
        let lines = self.0.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let entries = lines.filter_map(move |line| {
            if line.starts_with('[') {
                section = line.trim_matches(['[', ']']);
                return None;
            }
            if let Some(rest) = line.strip_prefix("@ ") {
                address = rest;
                return None;
            }
            let row = line.split_once(": ").unwrap_or_else(|| panic!("`{line}` lacks a `: `"));
            Some((section, address, row))
        });
        entries.flat_map(|(section, address, (names, text))| {
            names.split(", ").map(move |name| Row { section, address, name, text })
        })
    }

    /// Returns the first row that matches the function's name, with or without its version suffix.
    pub fn row_of_function(self, name: &str) -> Option<Row> {
        self.rows().find(|row| row.name == name || row.is_for(plain_name(name)))
    }

    /// Returns the first row that matches `name`.
    pub fn row(self, name: &str) -> Option<Row> {
        self.rows().find(|row| row.is_for(name))
    }

    /// Returns the URL of the vendor's documentation for `name`, if the table has one.
    pub fn address(self, name: &str) -> Option<&'static str> {
        let first = || self.0.lines().find_map(|line| line.strip_prefix("@ "));
        self.row_of_function(name).map(|row| row.address).filter(|it| !it.is_empty()).or_else(first)
    }

    pub fn text(self, name: &str) -> Option<&'static str> {
        self.row(name).map(|row| row.text)
    }
}

impl Row {
    pub fn is_for(&self, name: &str) -> bool {
        match self.name.split_once('*') {
            Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
            None => self.name == name || self.type_letters(name).is_some(),
        }
    }

    /// Returns the letters that `name` has in place of this row's `<t>`.
    pub fn type_letters<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (start, end) = self.name.split_once("<t>")?;
        name.strip_prefix(start)?
            .strip_suffix(end)
            .filter(|letters| precisions::elements(letters).is_some())
    }
}

/// Strips the version and `_64` suffixes: `cuMemAlloc_v2` becomes `cuMemAlloc`, and
/// `cublasSgemm_v2_64` becomes `cublasSgemm`.
pub fn plain_name(name: &str) -> &str {
    let name: &str = name.strip_suffix("_64").unwrap_or(name);
    match name.rsplit_once("_v") {
        Some((plain, version)) if version.parse::<u8>().is_ok() => plain,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_row_wins() {
        let table = Table("# Note\n[One]\nab, cd: x: y\n\n[Two]\na*b: z\n");
        assert_eq!(
            table.row("cd"),
            Some(Row { section: "One", address: "", name: "cd", text: "x: y" })
        );
        assert_eq!(table.text("ab"), Some("x: y"));
        assert_eq!(table.row("a_b").unwrap().section, "Two");
        assert_eq!(table.row("a_c"), None);
    }

    #[test]
    fn a_row_has_the_address_above_it_and_any_other_name_the_first() {
        let table = Table("@ types\n@ calls\na: x\n@ more\nb: y\n");
        assert_eq!(
            ["a", "b", "c"].map(|it| table.address(it).unwrap()),
            ["calls", "more", "types"]
        );
        assert_eq!(Table("a: x").address("a"), None);
    }

    #[test]
    fn only_versions_and_widths_are_stripped() {
        assert_eq!(plain_name("cublasSgemm_v2_64"), "cublasSgemm");
        assert_eq!(plain_name("cuCtxCreate_v4"), "cuCtxCreate");
        assert_eq!(plain_name("cl_version"), "cl_version");
    }
}
