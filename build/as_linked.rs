//! Picks the symbols of the functions that differ between releases, in builds that cannot do that at
//! run time: those with static archives, and those without `std`.

use std::fs;

use locate::routes::Routes;

use crate::plan::Library;

/// Returns the source of the macro that `src/declare/functions.rs` includes.
pub fn source(libraries: &[Library]) -> Result<String, String> {
    let arm =
        |name: &str, body: &str| format!("    ({name}, $($signature:tt)*) => {{ {body} }};\n");
    let mut arms = String::new();
    for library in libraries.iter().filter(|it| it.entry.is_routed && it.is_resolved_by_build) {
        let file: String = format!("src/generated/{}.routes", library.entry.modules[0].name);
        let text: String =
            fs::read_to_string(&file).map_err(|error| format!("cannot read {file}: {error}"))?;
        crate::cargo::watch(file.as_ref());
        // A library that was not found is left to the linker, which will say what it lacks.
        let is_exported = |symbol: &&str| {
            library.exports.as_ref().is_none_or(|all| all.iter().any(|it| it == symbol))
        };
        let cuda_major: Option<u32> =
            library.found.as_ref().and_then(|found| found.release.cuda_major);
        for name in Routes(&text).names() {
            arms += &match Routes(&text).symbols(name, cuda_major).find(is_exported) {
                Some(symbol) if symbol == name => continue,
                Some(symbol) => arm(name, &format!("linked_symbol!({symbol:?}, $($signature)*)")),
                None => arm(name, "None::<unsafe $($signature)*>"),
            };
        }
    }
    arms += &arm("$name:ident", "linked_symbol!(stringify!($name), $($signature)*)");
    Ok(format!("macro_rules! as_linked {{\n{arms}}}\n"))
}
