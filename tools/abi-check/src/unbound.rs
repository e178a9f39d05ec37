//! Checks that each function that a library exports and any header declares is either bound or
//! explained in the manual.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use locate::catalog::without_release;

use crate::c::Headers;
use crate::exceptions::matches;
use crate::report::Report;
use crate::rust::Bindings;

const MANUAL: &str = include_str!("../../../docs/support.md");
const HEADING: &str = "## What is not bound";

pub fn check(headers: &Headers, bindings: &Bindings, report: &mut Report) -> Result<()> {
    let bound: HashSet<&str> = bindings.items.iter().map(|item| &*item.name).collect();
    let dirs = [headers.dirs[0].clone(), headers.dirs[0].join("crt")];
    let code: String =
        dirs.iter().filter(|dir| dir.exists()).map(|dir| code_in(dir)).collect::<Result<_>>()?;
    let exports = headers.exports.iter().map(String::as_str);
    report.place = headers.title.clone();
    for name in unexplained(exports.filter(|name| !bound.contains(without_release(name))), &code) {
        report.fault(
            name,
            format!("it is exported: bind it, or add it to `{HEADING}` in the manual"),
        );
    }
    Ok(())
}

/// Returns the names in `unbound` that `code` declares and the manual's table does not list in its
/// first column.
fn unexplained<'a>(unbound: impl Iterator<Item = &'a str>, code: &str) -> Vec<&'a str> {
    let section = MANUAL.lines().skip_while(|line| *line != HEADING).skip(1);
    let cells =
        section.take_while(|line| !line.starts_with('#')).filter_map(|it| it.split('|').nth(1));
    let listed: Vec<&str> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let declared: HashSet<&str> = code
        .split('(')
        .filter_map(|before| before.trim_end().rsplit(is_separator).next())
        .collect();
    let is_listed = |name: &str| listed.iter().any(|pattern| matches(pattern, name));
    unbound.filter(|name| declared.contains(name) && !is_listed(name)).collect()
}

/// Returns the text of all headers in `dir`, bound or not, without their block comments.
fn code_in(dir: &Path) -> Result<String> {
    let mut code = String::new();
    for entry in fs::read_dir(dir)? {
        let file = entry?.path();
        if file.extension().is_some_and(|it| it == "h") {
            let text: String = String::from_utf8_lossy(&fs::read(file)?).into_owned();
            code.extend(text.split("/*").map(|it| it.split_once("*/").map_or(it, |it| it.1)));
        }
    }
    Ok(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_declared_export_that_the_manual_lacks_is_a_fault() {
        let exports = ["cudaNew", "cudaHidden", "cudaNew_ptsz", "cublasInit"];
        let code = "int cudaNew (void); int cudaNew_ptsz(); int cublasInit(); int x = cudaHidden;";
        assert_eq!(unexplained(exports.into_iter(), code), ["cudaNew"]);
    }
}
