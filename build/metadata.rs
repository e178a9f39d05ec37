//! Tells dependents' build scripts what the build chose, and the user if asked.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::cargo;
use crate::config::{Config, Mode, Print};
use crate::locate::Component;
use crate::plan::{self, Library};

pub fn publish(config: &Config, libraries: &[Library], bindings: &str) -> Result<(), String> {
    let mut printout = String::new();
    let mut export = |key: &str, value: OsString| {
        printout += &format!("DEP_GPU_COMPUTE_SYS_{key}={value:?}\n");
        if !cargo::try_directive("metadata", &format!("{key}="), &value) {
            cargo::warn(&format!(
                "DEP_GPU_COMPUTE_SYS_{key} is not set: Cargo cannot pass on {value:?}"
            ));
        }
    };
    export("BINDINGS", bindings.into());
    export("LINK", Mode::NAMES[config.mode as usize].into());
    let mut lib_dirs: Vec<&Path> = Vec::new();
    for library in libraries {
        // It shares cuBLAS's folders and version.
        if library.component == Component::CublasLt {
            continue;
        }
        let prefix = library.component.facts().prefix;
        export(&format!("{prefix}_LINK"), Mode::NAMES[library.mode as usize].into());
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
            Err(error) => {
                cargo::warn(&format!("DEP_GPU_COMPUTE_SYS_{key} is not set: {error} in {dirs:?}"))
            }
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

/// The version that the headers state, or else the major version in the library's name.
fn version(library: &Library) -> Option<String> {
    let in_name = || {
        let name = library.found.as_ref()?.file.file_name()?.to_str()?;
        name.split_once(".so.").map(|(_, version)| version.to_owned())
    };
    let read = |dir: &Path| fs::read_to_string(dir.join(library.component.facts().header)).ok();
    let header = library.include_dir.as_deref().ok().and_then(read).unwrap_or_default();
    let number = |name: &str| -> Option<u32> {
        let (_, rest) =
            header.split_once(&format!("#define {}_{name}", library.component.facts().prefix))?;
        rest.split_whitespace().next()?.parse().ok()
    };
    let in_header = || match library.component {
        Component::Cudart => number("VERSION").map(|n| format!("{}.{}.0", n / 1000, n % 1000 / 10)),
        _ => Some(format!(
            "{}.{}.{}",
            number("VER_MAJOR")?,
            number("VER_MINOR")?,
            number("VER_PATCH")?
        )),
    };
    if library.component == Component::OpenCl {
        let is_declared =
            |version: &&str| header.contains(&format!("CL_VERSION_{}", version.replace('.', "_")));
        return ["3.0", "2.2", "2.1", "2.0", "1.2", "1.1"]
            .into_iter()
            .find(is_declared)
            .map(|v| format!("{v}.0"));
    }
    in_header().or_else(in_name)
}
