//! Lets any crate in the program link a library by its plain name, as `rustc-link-lib=cudart` does,
//! with no search path of its own.
//!
//! The files of this build must be the linker's last resort, so that a crate that brings its own
//! search path keeps its own files. But the linker searches its default directories after all of
//! Cargo's, and Cargo's come in an order that no crate can choose. So `-lcudart` finds a linker
//! script here, which adds a directory to the very end of the search path and searches again.

use std::env;
use std::path::{Path, PathBuf};

use locate::catalog::{CUDART, Entry, LIBRARIES, Provider};
use locate::files::{self, FileKind, Os, names};

use crate::cargo;
use crate::config::{Config, Mode};
use crate::found::Found;
use crate::link_dir::LinkDir;
use crate::plan::Library;

/// These stop at `SEARCH_DIR` in a linker script, or ignore it.
const LINKERS_WITHOUT_SEARCH_DIR: [&str; 4] = ["mold", "gold", "wild", "zig"];

pub fn offer(config: &Config, libraries: &[Library]) -> Result<(), String> {
    let (os, out_dir) = (config.target.os, after_own_paths(&config.out_dir));
    if os == Os::Apple {
        return Ok(());
    }
    let links = LinkDir::create(out_dir.join("last-resort"))?;
    let scripts = LinkDir::create(out_dir.join("link-scripts"))?;
    // A linker script has no way to escape a quote.
    let script_dir: Option<&str> =
        links.path.to_str().filter(|it| os == Os::Elf && has_search_dir() && !it.contains('"'));
    for (name, file) in offered_files(libraries, os) {
        links.link(&file, name.as_ref())?;
        let Some(dir) = script_dir else { continue };
        // GNU ld looks beside a library for those that it needs.
        links.link(&file, files::name(&file).as_ref())?;
        // `-l` takes either extension. With the other one, the script does not find itself.
        let script = Path::new(&name).with_extension(if name.ends_with(".a") { "so" } else { "a" });
        let text: String = format!("SEARCH_DIR(\"{dir}\") INPUT(-l:{name})\n");
        config.write(&format!("link-scripts/{}", script.display()), &text)?;
    }
    if script_dir.is_some() { scripts } else { links }.add_to_search_path()
}

/// Returns each file to offer, with the name that a linker looks for.
fn offered_files(libraries: &[Library], os: Os) -> Vec<(String, PathBuf)> {
    let mut in_toolkit = libraries.iter().filter(|it| it.entry.provider == Provider::Toolkit);
    let toolkit: Option<&Found> = in_toolkit.find_map(|it| it.found.as_ref());
    let mut offered: Vec<(String, PathBuf)> = Vec::new();
    for &entry in LIBRARIES {
        let library: Option<&Library> = libraries.iter().find(|it| it.entry == entry);
        let found: Option<&Found> = library.and_then(|it| it.found.as_ref());
        let name: String = match os {
            Os::Windows => format!("{}.lib", entry.stem),
            _ => format!("lib{}.so", entry.stem),
        };
        let file: Option<PathBuf> = match found {
            // Microsoft's linker takes no DLL.
            Some(found)
                if os == Os::Windows && library.is_some_and(|it| it.mode != Mode::Static) =>
            {
                found.install.file(&name)
            }
            Some(found) => Some(found.file.clone()),
            None => toolkit.and_then(|toolkit| in_same_install(entry, toolkit, os)),
        };
        offered.extend(file.map(|file| (name, file)));
    }
    // The `cc` crate links this one, and has no search path for the nvcc of the wheels.
    let archive: String = names::archive_of(&CUDART, os);
    let runtime = libraries.iter().find(|it| it.entry == &CUDART).and_then(|it| it.found.as_ref());
    offered.extend(runtime.and_then(|it| it.install.file(&archive)).map(|file| (archive, file)));
    offered
}

/// Finds in the toolkit a library whose feature is off, or the driver's stub if there is no driver.
fn in_same_install(entry: &Entry, toolkit: &Found, os: Os) -> Option<PathBuf> {
    let major = toolkit.release.cuda_major.filter(|_| os == Os::Elf);
    let mut names = major.map_or(Vec::new(), |major| names::of_cuda_major(entry, major, os));
    names.extend(names::supported(entry, FileKind::Import, os));
    names.iter().find_map(|name| toolkit.install.file(name))
}

fn has_search_dir() -> bool {
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let (flags, linker) = (setting("CARGO_ENCODED_RUSTFLAGS"), setting("RUSTC_LINKER"));
    let choices = flags.split('\x1f').filter(|it| it.contains("link"));
    let choices: String = choices.chain([files::name(linker.as_ref())]).collect();
    // `mold -run` sets this.
    cargo::variable("MOLD_PATH").is_none()
        && !LINKERS_WITHOUT_SEARCH_DIR.iter().any(|name| choices.contains(name))
}

/// Returns another spelling of `out_dir`. Cargo moves a search path that starts with `OUT_DIR` before all
/// others, and leaves any other behind those of the crates that depend on this one.
fn after_own_paths(out_dir: &Path) -> PathBuf {
    let unit: &Path = files::parent(out_dir);
    unit.join("..").join(files::name(unit)).join(files::name(out_dir))
}
