//! Lists the symbols of the CUDA runtime that `src/linked_runtime.rs` asks the linker for.

use std::fs;

use locate::files::Os;

use crate::cargo;
use crate::config::{Config, Mode};
use crate::plan::Library;

const SYMBOLS: &str = "src/generated/cudart.symbols";

/// `newer` are the functions that only the installed headers have.
pub fn write(config: &Config, libraries: &[Library], newer: &[String]) -> Result<(), String> {
    let Some(runtime) = libraries.iter().find(|it| it.has_runtime_table) else { return Ok(()) };
    let text: String =
        fs::read_to_string(SYMBOLS).map_err(|error| format!("cannot read {SYMBOLS}: {error}"))?;
    cargo::watch(SYMBOLS.as_ref());
    let known = text.lines().filter(|line| !line.starts_with('#'));
    let mut symbols: Vec<&str> = known.chain(newer.iter().map(String::as_str)).collect();
    // The table would import every function of this build's import library. The program could then
    // not start with an older DLL, or with none.
    if config.target.os == Os::Windows && runtime.mode == Mode::Shared && cfg!(feature = "std") {
        symbols.clear();
    }
    config.write("runtime_table.txt", &symbols.join(","))
}
