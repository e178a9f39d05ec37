//! What the system loader would give for a name. Asking it would map the file before it is
//! checked, and would fix the choice for the whole process, so its cache is read instead.

use std::path::{Path, PathBuf};
use std::vec::Vec;
use std::{format, fs};

use super::elf::{Elf, c_string};
use super::environment::Environment;
use super::files::{children, name};
use super::names;
use super::target::Os;
use crate::catalog::Entry;

/// The file that a program gets for `soname`, with its rpath and its variables.
pub fn gives(environment: &Environment, library: &'static Entry, soname: &str) -> Option<PathBuf> {
    let mut dirs: Vec<PathBuf> = environment.folders(environment.target.loader_variable());
    dirs.append(&mut (environment.rpath)());
    first_for_target(environment, &dirs, soname)
        .or_else(|| gives_unaided(environment, library, soname))
}

/// The file that any program gets for `soname`, with no variable set.
pub fn gives_unaided(
    environment: &Environment,
    library: &'static Entry,
    soname: &str,
) -> Option<PathBuf> {
    let system: PathBuf = environment.sysroot()?;
    let mut dirs: Vec<PathBuf> = Vec::new();
    if let Some(files) = cached(&system, &[library]) {
        for mut file in files {
            if name(&file) == soname && file.pop() {
                dirs.push(file);
            }
        }
    } else {
        // Only glibc has a cache, and a sysroot gets its own when it is installed.
        dirs = configured_dirs(&system);
        for dir in environment.target.loader_dirs {
            dirs.push(system.join(dir));
        }
    }
    first_for_target(environment, &dirs, soname)
}

/// The system loader passes over files for another processor, and no others.
fn first_for_target(environment: &Environment, dirs: &[PathBuf], soname: &str) -> Option<PathBuf> {
    for dir in dirs {
        let file: PathBuf = dir.join(soname);
        if dir.is_absolute() && file.is_file() {
            match (Elf::open(&file), environment.target.elf_machine) {
                (Ok(Some(elf)), Some(machine)) if elf.machine() != machine => {}
                _ => return Some(file),
            }
        }
    }
    None
}

/// The files of `libraries` in glibc's cache, in its order of preference.
pub fn cached(system: &Path, libraries: &[&Entry]) -> Option<Vec<PathBuf>> {
    const HEADER_SIZE: usize = 48;
    const ROW_SIZE: usize = 24;
    let number = |bytes: &[u8], offset: usize| -> Option<usize> {
        Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
    };
    let content: Vec<u8> = fs::read(system.join("etc/ld.so.cache")).ok()?;
    // Before glibc 2.32 a table in an older format comes first.
    let cache: &[u8] = match content.starts_with(b"ld.so-1.7.0") {
        true => content.get(number(&content, 12)?.checked_mul(12)?.checked_add(23)? & !7..)?,
        false => &content,
    };
    if !cache.starts_with(b"glibc-ld.so.cache1.1") {
        return None;
    }
    let mut files: Vec<PathBuf> = Vec::new();
    for row in cache.get(HEADER_SIZE..)?.chunks(ROW_SIZE).take(number(cache, 20)?) {
        let key: usize = number(row, 4)?;
        for library in libraries {
            let is_alike = cache.get(key.saturating_add(3)..)?.starts_with(library.stem.as_bytes());
            if is_alike && names::version_in(c_string(cache, key)?, library, Os::Elf).is_some() {
                files.push(system.join(c_string(cache, number(row, 8)?)?.trim_start_matches('/')));
            }
        }
    }
    Some(files)
}

/// The folders that `ldconfig` is told to cache.
pub fn configured_dirs(system: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = children(&system.join("etc/ld.so.conf.d"), "", Vec::new);
    files.push(system.join("etc/ld.so.conf"));
    let mut dirs: Vec<PathBuf> = Vec::new();
    for file in &files {
        if name(file).ends_with(".conf") && file.is_file() {
            for line in fs::read_to_string(file).unwrap_or_default().lines() {
                if let Some(dir) = line.trim_ascii().strip_prefix('/') {
                    dirs.push(system.join(dir));
                }
            }
        }
    }
    dirs
}

/// The file that a shell would start for `command`.
pub fn on_path(environment: &Environment, command: &str) -> Option<PathBuf> {
    let is_bare = environment.target.os == Os::Windows && !command.ends_with(".exe");
    let name = format!("{command}{}", if is_bare { ".exe" } else { "" });
    for dir in &environment.folders("PATH") {
        if dir.join(&name).is_file() {
            return Some(dir.join(name));
        }
    }
    None
}
