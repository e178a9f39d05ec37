//! Settles the functions that differ between releases, where no loader will: for static archives,
//! and without `std`.

use crate::config::Mode;
use crate::plan::Library;
use crate::{link, routes};

/// The macro that `src/declare/functions.rs` includes.
pub fn source(libraries: &[Library]) -> Result<String, String> {
    let mut arms = String::new();
    let has_no_loader = |library: &&Library| library.mode == Mode::Static || !cfg!(feature = "std");
    for library in libraries.iter().filter(|it| it.entry.is_routed).filter(has_no_loader) {
        // A library that was not found is left to the linker, which will say what it lacks.
        let exports: Option<Vec<String>> =
            library.found.as_ref().map(|found| link::exports(&found.file)).transpose()?;
        let is_exported =
            |symbol: &&str| exports.as_ref().is_none_or(|all| all.iter().any(|it| it == symbol));
        let cuda_major: Option<u32> =
            library.found.as_ref().and_then(|found| found.release.cuda_major);
        for name in routes::routed_functions(library.entry.stem) {
            let symbols: Vec<&str> =
                routes::symbols(routes::routes(library.entry.stem), name, cuda_major);
            let call: String = match symbols.into_iter().find(is_exported) {
                Some(symbol) if symbol == *name => continue,
                Some(symbol) => format!("linked_function! {{ #[link_name = {symbol:?}]"),
                None => "absent_function! {".to_owned(),
            };
            arms += &format!("    ({name}: $($item:tt)*) => {{ {call} $($item)* }} }};\n");
        }
    }
    Ok(format!(
        "macro_rules! as_linked {{\n{arms}    \
         ($name:ident: $($item:tt)*) => {{ linked_function! {{ $($item)* }} }};\n}}\n"
    ))
}
