//! Tells dependents' build scripts what the build chose, and the user if asked.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use locate::catalog::Provider;
use locate::files::{Disk, Os, names, release};

use crate::cargo;
use crate::config::{Config, Print};
use crate::plan::{self, Library};

pub fn publish(config: &Config, libraries: &[Library], bindings: &str) -> Result<(), String> {
    let mut printout = String::new();
    let mut export = |key: &str, value: OsString| {
        printout += &format!("DEP_GPU_COMPUTE_SYS_{key}={value:?}\n");
        if !cargo::try_directive("metadata", &format!("{key}="), &value) {
            cargo::warn(&format!(
                "DEP_GPU_COMPUTE_SYS_{key} is not set, because Cargo cannot pass on {value:?}\n  \
                 help: use a path that is UTF-8, has no line break, and does not end in a space"
            ));
        }
    };
    export("BINDINGS", bindings.into());
    export("LINK", config.mode.name().into());
    let mut lib_dirs: Vec<&Path> = Vec::new();
    // cuBLASLt shares the prefix of cuBLAS, and with it the directories and the version.
    for same_prefix in libraries.chunk_by(|a, b| a.entry.prefix == b.entry.prefix) {
        let library: &Library = &same_prefix[0];
        let prefix: &str = library.entry.prefix;
        export(&format!("{prefix}_LINK"), library.mode.name().into());
        let calls: &str = if library.is_opened_at_run_time() { "loaded" } else { "linked" };
        export(&format!("{prefix}_CALLS"), calls.into());
        if let Some(dir) = library.found.as_ref().and_then(|found| found.file.parent()) {
            export(&format!("{prefix}_LIB_DIR"), dir.into());
            if !lib_dirs.contains(&dir) {
                lib_dirs.push(dir);
            }
        }
        if let Ok(dir) = &library.include_dir {
            export(&format!("{prefix}_INCLUDE_DIR"), dir.into());
        }
        if let Some(version) = version(library) {
            export(&format!("{prefix}_VERSION"), version.into());
        }
    }
    let include_dirs = plan::include_dirs(&libraries.iter().collect::<Vec<_>>());
    let include_dirs: Vec<&Path> = include_dirs.iter().map(|dir| dir.as_path()).collect();
    for (key, dirs) in [("LIB_PATH", lib_dirs), ("INCLUDE", include_dirs)] {
        match env::join_paths(&dirs) {
            Ok(list) if list.is_empty() => {}
            Ok(list) => export(key, list),
            Err(error) => cargo::warn(&format!(
                "DEP_GPU_COMPUTE_SYS_{key} is not set: {error} in {dirs:?}\n  help: rename that directory"
            )),
        }
    }
    for Library { entry, found, is_deferred, .. } in libraries {
        if let Some(found) = found {
            let when: &str = if *is_deferred { ", opened on first use" } else { "" };
            printout +=
                &format!("{}: {:?}, {}{when}\n", entry.title, found.file, found.origin.how_found());
        }
    }
    match config.print {
        Some(Print::AndStop) => {
            return Err(format!("stopped by GPU_COMPUTE_SYS_PRINT_CONFIG=stop\n{printout}"));
        }
        Some(Print::AsWarnings) => cargo::warn(&printout),
        None => {}
    }
    Ok(())
}

/// Returns the version that the headers state, or else the major version in the library's name.
fn version(library: &Library) -> Option<String> {
    let (dir, disk) = (library.include_dir.as_deref().ok(), &Disk::default());
    if library.entry.provider == Provider::OpenCl {
        let header = disk.read_text(&dir?.join(library.entry.files.header));
        for (major, minor) in &[(3, 1), (3, 0), (2, 2), (2, 1), (2, 0), (1, 2), (1, 1)] {
            if header.contains(format!("CL_VERSION_{major}_{minor}").as_str()) {
                return Some(format!("{major}.{minor}.0"));
            }
        }
        return None;
    }
    match dir.and_then(|dir| release::in_header(disk, library.entry, dir)) {
        Some([major, minor, patch]) => Some(format!("{major}.{minor}.{patch}")),
        // The 1 of `libcuda.so.1` is no version of CUDA.
        None if library.entry.provider == Provider::Driver => None,
        None => names::version_in(&library.found.as_ref()?.soname, library.entry, Os::Elf)
            .filter(|it| !it.is_empty())
            .map(String::from),
    }
}
