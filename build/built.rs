//! Records the build's choices for the `loader` module. Nothing is recorded about a library in
//! `runtime` mode, so that program is the same wherever it is built.

use std::collections::BTreeSet;
use std::path::Path;

use locate::catalog::{self, LIBRARIES, Provider};

use crate::config::{Config, Mode};
use crate::plan::Library;

/// Writes the lists that `src/loader/built.rs` includes, and each linked library's functions and path.
pub fn write(config: &Config, libraries: &[Library]) -> Result<(), String> {
    let [mut opened, mut linked, mut files] = [const { String::new() }; 3];
    let mut owners = BTreeSet::new();
    for library @ Library { entry, found, .. } in libraries {
        let index: usize = LIBRARIES.iter().take_while(|it| *it != entry).count();
        let mut path = "";
        match found {
            _ if library.is_opened_at_run_time() => opened += &format!("LIBRARIES[{index}], "),
            Some(found) => {
                let (soname, release) = (&found.soname, found.release);
                linked += &format!(
                    "Linked {{ library: LIBRARIES[{index}], soname: {soname:?}, release: {release:?} }}, "
                );
                path = found.file.to_str().unwrap_or_default();
            }
            None => {}
        }
        // The driver is the machine's, and no part of an install.
        let is_kept = library.is_opened_at_run_time()
            && config.mode != Mode::Runtime
            && entry.provider != Provider::Driver;
        if let Some(found) = found.as_ref().filter(|_| is_kept) {
            let file = found.shared_library(config.target.os);
            // For a path that is not text, the program searches for itself.
            if let Some(file) = file.as_ref().and_then(|file| file.to_str()) {
                files += &format!("(LIBRARIES[{index}], {file:?}), ");
            }
            owners.extend(file.iter().chain(&found.runs_with).flat_map(|file| owners_of(file)));
        }
        let exports = library.exports.iter().flatten().filter(|name| catalog::is_function(name));
        let lines: String = exports.map(|name| format!("{name}\n")).collect();
        config.write(&format!("{}.exports", entry.stem), &lines)?;
        config.write(&format!("{}.linked", entry.stem), path)?;
    }
    let owners = Vec::from_iter(owners);
    config.write(
        "built.rs",
        &format!("Built {{\nopened: &[{opened}],\nlinked: &[{linked}],\nfiles: &[{files}],\nowners: &{owners:?},\n}}\n"),
    )
}

/// Returns the owners of the file and of its directory, and of what either links to.
#[cfg(unix)]
fn owners_of(file: &Path) -> Vec<u32> {
    use std::os::unix::fs::MetadataExt;
    let all = [file, locate::files::parent(file)].map(|it| [it.symlink_metadata(), it.metadata()]);
    all.iter().flatten().flatten().map(MetadataExt::uid).collect()
}

#[cfg(not(unix))]
fn owners_of(_: &Path) -> Vec<u32> {
    Vec::new()
}
