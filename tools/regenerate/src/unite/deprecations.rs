//! Finds the functions declared with a deprecation macro or attribute, which bindgen drops.

use std::collections::BTreeSet;

use headers::model::Api;
use headers::parse::Headers;
use headers::parse::defines::{identifiers, join_continued_lines, without_comments};

/// Returns the deprecated functions, each under both its declared name and its symbol.
pub fn find(headers: &Headers, api: &Api) -> BTreeSet<String> {
    let mut deprecated: BTreeSet<String> = BTreeSet::new();
    let modules = api.family.libraries().flat_map(|library| library.modules);
    for header in modules.flat_map(|module| module.headers) {
        let code: String = without_comments(&join_continued_lines(&headers.text(header)));
        let code: Vec<&str> =
            code.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
        // Drop string literals, because a deprecation message may contain any word or bracket.
        let code: String = code.join("\n").split('"').step_by(2).collect();
        let is_mark = |word: &str| word == "deprecated" || word.contains("_DEPRECATED");
        for statement in code.split([';', '{', '}']).filter(|it| identifiers(it).any(is_mark)) {
            // The macro may name the replacement function, but no parameter list follows that name.
            let before_brackets = statement.split_inclusive('(').filter(|it| it.ends_with('('));
            let mut called = before_brackets.filter_map(|it| identifiers(it).last());
            let declared = called.find_map(|name| Some([name, api.function(name)?.0]));
            deprecated.extend(declared.into_iter().flatten().map(String::from));
        }
    }
    deprecated
}
