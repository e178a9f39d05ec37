//! The functions whose declarations carry a vendor's deprecation macro. bindgen drops that.

use std::collections::BTreeSet;

use headers::model::Api;
use headers::parse::Headers;
use headers::parse::defines::{identifiers, join_continued_lines, without_comments};

/// Under each name that reaches them.
pub fn find(headers: &Headers, api: &Api) -> BTreeSet<String> {
    let mut deprecated: BTreeSet<String> = BTreeSet::new();
    let modules = api.family.libraries().flat_map(|library| library.modules);
    for header in modules.flat_map(|module| module.headers) {
        let code: String = without_comments(&join_continued_lines(&headers.text(header)));
        let code: Vec<&str> =
            code.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
        for statement in
            code.join("\n").split([';', '{', '}']).filter(|it| it.contains("_DEPRECATED"))
        {
            // A deprecation's message may name another function.
            let mut words = statement.split('"').step_by(2).flat_map(identifiers);
            let declared = words.find_map(|name| Some([name, api.function(name)?.0]));
            deprecated.extend(declared.into_iter().flatten().map(String::from));
        }
    }
    deprecated
}
