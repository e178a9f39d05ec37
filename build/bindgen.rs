//! Runs bindgen over the installed headers, and adds the items that the checked-in bindings lack.

use std::fs;
use std::path::{Path, PathBuf};

use headers::known::Known;
use headers::model::Api;
use headers::newer::Additions;
use headers::parse::Headers;
use headers::{known, modules};
use locate::catalog::{CUDART, Entry, Family};
use locate::files::names;

use crate::config::{Bindings, Config};
use crate::plan::Library;
use crate::{cargo, plan};

/// Returns "generate" if the installed headers were read, or else "checked-in", and the functions
/// that those headers add to the CUDA runtime.
pub fn run(
    wrapper: &str,
    config: &Config,
    libraries: &[Library],
) -> Result<(&'static str, Vec<String>), String> {
    if config.bindings == Bindings::CheckedIn || config.is_docs_rs || libraries.is_empty() {
        return Ok(("checked-in", Vec::new()));
    }
    cargo::variable("LIBCLANG_PATH");
    cargo::variable("BINDGEN_EXTRA_CLANG_ARGS");
    let (mut additions, mut outcome) = (Additions::default(), "checked-in");
    for family in Family::all() {
        let is_member = |library: &&Library| Family::of(library.entry) == family;
        let members: Vec<&Library> = libraries.iter().filter(is_member).collect();
        if members.is_empty() {
            continue;
        }
        let title = family.title();
        match read_installed(wrapper, config, family, &members, libraries) {
            Ok((installed, unsupported)) => {
                let file: PathBuf = Path::new("src/generated").join(known::index_file(family));
                cargo::watch(&file);
                let index: String = fs::read_to_string(&file).unwrap_or_default();
                let known: Known = Known::read(&index).ok_or(format!(
                    "{file:?} is missing or damaged\n  help: restore it, or run `cargo xtask regenerate`"
                ))?;
                additions.take(&known, installed, &unsupported);
                for note in additions.skipped.drain(..) {
                    cargo::warn(&format!(
                        "an item of the installed {title} headers is not bound: {note}"
                    ));
                }
                outcome = "generate";
            }
            Err(_) if !names::is_available_on(family.base(), config.target.os) => {}
            Err(reason) if config.bindings == Bindings::Generate => {
                return Err(format!("cannot generate the {title} bindings: {reason}"));
            }
            Err(reason) => cargo::warn(&format!(
                "using the checked-in {title} bindings, which cover every supported release\n  \
                 help: to silence this warning, set GPU_COMPUTE_SYS_BINDINGS=checked-in\n  \
                 note: bindgen could not look for newer items: {}",
                // The other notes are about the search, and would bury the warning.
                reason.split("\n  note:").next().unwrap_or_default()
            )),
        }
        for module in modules::of(family) {
            let source: &str = additions.modules.get(module).map_or("", String::as_str);
            config.write(&format!("newer/{module}.rs"), source)?;
        }
    }
    config.write("newer/macros.rs", &additions.macros())?;
    cargo::directive("rustc-cfg", "generated");
    Ok((outcome, additions.runtime_functions))
}

fn read_installed(
    wrapper: &str,
    config: &Config,
    family: Family,
    members: &[&Library],
    libraries: &[Library],
) -> Result<(Api, Vec<String>), String> {
    // An add-on's headers include the runtime's.
    let runtime =
        libraries.iter().filter(|it| it.entry == &CUDART && family.base().add_on().is_some());
    let needed: Vec<&Library> = members.iter().copied().chain(runtime).collect();
    for library in &needed {
        library.include_dir.clone()?;
    }
    let include_dirs = plan::include_dirs(&needed);
    let entries: Vec<&'static Entry> = members.iter().map(|library| library.entry).collect();
    for header in entries.iter().flat_map(|entry| entry.modules).flat_map(|it| it.headers) {
        include_dirs.iter().for_each(|dir| cargo::watch(&dir.join(header)));
    }
    let scratch: PathBuf = config.out_dir.join("bindgen");
    let headers =
        Headers { wrapper, include_dirs: &include_dirs, scratch: &scratch, is_pinned: false };
    headers::read(&headers, family, &entries)
}
