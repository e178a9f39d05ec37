//! What the system loader would do. Asking it would map a file before that is checked, and would
//! fix the choice for the whole process, so its folders and its cache are read instead.

use std::path::{Path, PathBuf};

use crate::binary::{self, c_string};
use crate::catalog::Entry;
use crate::environment::Environment;
use crate::files::{self, children, name, parent};
use crate::names;
use crate::target::Os;

const HWCAPS: &str = "glibc-hwcaps";

/// The folders of the rpath, the path variable and the runpath. Some may be relative.
pub(crate) fn path(environment: &Environment) -> Vec<PathBuf> {
    let mut dirs: Vec<PathBuf> = environment.process.loader_path.clone();
    // Only glibc tells its list, and that has the variable as it was at the start.
    dirs.extend(environment.list(environment.target.loader_variable()));
    dirs
}

/// An entry of [`path`] as a folder. A build cannot know where a relative one will lead.
pub(crate) fn resolve(environment: &Environment, entry: &Path) -> Option<PathBuf> {
    if entry.is_absolute() {
        return Some(entry.to_path_buf());
    }
    Some(environment.process.current_dir.as_ref()?.join(entry).components().collect())
}

/// The file that this program gets for `soname`.
pub(crate) fn gives(environment: &Environment, library: &Entry, soname: &str) -> Option<PathBuf> {
    let dirs: Vec<PathBuf> =
        path(environment).iter().filter_map(|entry| resolve(environment, entry)).collect();
    first_in(environment, &dirs, soname).or_else(|| gives_unaided(environment, library, soname))
}

/// The file that any program gets for `soname`, with no variable set.
pub fn gives_unaided(environment: &Environment, library: &Entry, soname: &str) -> Option<PathBuf> {
    let system: PathBuf = environment.sysroot()?;
    // Only glibc has a cache, and a sysroot gets its own when it is installed.
    let dirs: Vec<PathBuf> = cached_dirs(&system, &[library]).unwrap_or_else(|| {
        let defaults = environment.target.loader_dirs.iter().map(|dir| system.join(dir));
        configured_dirs(&system).into_iter().chain(defaults).collect()
    });
    first_in(environment, &dirs, soname)
}

/// The system loader passes over files for another processor, and no others.
fn first_in(environment: &Environment, dirs: &[PathBuf], soname: &str) -> Option<PathBuf> {
    let is_foreign = |file: &Path| match binary::shared_library(file, environment.target.os) {
        Ok(Some(library)) => !environment.target.runs(library.processor),
        _ => false,
    };
    let mut files = with_hwcaps(dirs).into_iter().map(|dir| dir.join(soname));
    files.find(|file| file.is_file() && !is_foreign(file))
}

/// Each folder, after those of its subfolders whose builds suit this processor.
pub(crate) fn with_hwcaps(dirs: &[PathBuf]) -> Vec<PathBuf> {
    let mut all: Vec<PathBuf> = Vec::new();
    for dir in dirs {
        if dir.join(HWCAPS).is_dir() {
            all.extend(processor_levels().iter().map(|level| dir.join(HWCAPS).join(level)));
        }
        all.push(dir.clone());
    }
    all
}

/// Best first.
#[cfg(target_arch = "x86_64")]
fn processor_levels() -> &'static [&'static str] {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let levels: [bool; 3] = [
        has!("cmpxchg16b" "popcnt" "sse3" "ssse3" "sse4.1" "sse4.2"),
        has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe"),
        has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
    ];
    let reached: usize = levels.iter().take_while(|is_reached| **is_reached).count();
    &["x86-64-v4", "x86-64-v3", "x86-64-v2"][levels.len() - reached..]
}

#[cfg(not(target_arch = "x86_64"))]
fn processor_levels() -> &'static [&'static str] {
    &[]
}

/// The folders in which glibc's cache has any of `libraries`, in its order of preference.
pub(crate) fn cached_dirs(system: &Path, libraries: &[&Entry]) -> Option<Vec<PathBuf>> {
    const HEADER_SIZE: usize = 48;
    const ROW_SIZE: usize = 24;
    let number = |bytes: &[u8], offset: usize| -> Option<usize> {
        Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
    };
    let content: Vec<u8> = files::read(&system.join("etc/ld.so.cache"))?;
    // Before glibc 2.32 a table in an older format comes first.
    let cache: &[u8] = match content.starts_with(b"ld.so-1.7.0") {
        true => content.get(number(&content, 12)?.checked_mul(12)?.checked_add(23)? & !7..)?,
        false => &content,
    };
    if !cache.starts_with(b"glibc-ld.so.cache1.1") {
        return None;
    }
    let mut dirs: Vec<PathBuf> = Vec::new();
    for row in cache.get(HEADER_SIZE..)?.chunks(ROW_SIZE).take(number(cache, 20)?) {
        let key: usize = number(row, 4)?;
        for library in libraries {
            let is_alike = cache.get(key.saturating_add(3)..)?.starts_with(library.stem.as_bytes());
            if is_alike && names::version_in(c_string(cache, key)?, library, Os::Elf).is_some() {
                let file = system.join(c_string(cache, number(row, 8)?)?.trim_start_matches('/'));
                // The cache has rows for all processors, and `with_hwcaps` picks among them.
                let hwcaps: Option<&Path> = file.ancestors().find(|dir| name(dir) == HWCAPS);
                dirs.push(parent(hwcaps.unwrap_or(&file)).to_path_buf());
            }
        }
    }
    Some(dirs)
}

/// The folders that `ldconfig` is told to cache.
pub(crate) fn configured_dirs(system: &Path) -> Vec<PathBuf> {
    let mut lists: Vec<PathBuf> = children(&system.join("etc/ld.so.conf.d"), "", Vec::new);
    lists.push(system.join("etc/ld.so.conf"));
    let mut dirs: Vec<PathBuf> = Vec::new();
    for list in lists.iter().filter(|list| name(list).ends_with(".conf")) {
        for line in files::read_text(list).unwrap_or_default().lines() {
            dirs.extend(line.trim().strip_prefix('/').map(|dir| system.join(dir)));
        }
    }
    dirs
}
