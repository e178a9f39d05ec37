//! Predicts which file the dynamic loader would open, by reading its directories and its cache.
//! Calling the dynamic loader would map a file before it has been checked, and would commit the
//! whole process to that file.

use std::path::{Path, PathBuf};

use super::environment::Environment;
use super::list::Origin;
use crate::files::binary::{self, Dependencies, c_string};
use crate::files::{Disk, Os, is_same, name, parent};

const HWCAPS: &str = "glibc-hwcaps";

/// Returns the directories that the dynamic loader tries before its cache, in its order, each with
/// its origin.
pub(crate) fn path(environment: &Environment) -> Vec<(PathBuf, Origin)> {
    let (target, mut entries) = (environment.target, Vec::new());
    entries.extend(
        environment
            .process
            .loader_path
            .iter()
            .map(|it| (it.clone(), Origin::Described("the program's own search path"))),
    );
    let mut listed = environment.list(target.loader_variable());
    if target.os == Os::Windows {
        entries.extend(
            environment
                .path("SystemRoot")
                .map(|it| (it.join("System32"), Origin::Variable("SystemRoot"))),
        );
        listed.retain(|entry| entry != Path::new(""));
    }
    // Only glibc reports its own search path, which reflects the variable's value at startup.
    entries.extend(
        listed.into_iter().map(|entry| (entry, Origin::Variable(target.loader_variable()))),
    );
    entries
}

/// Returns the sonames that an ELF file is linked to, and its runpath.
pub(crate) fn elf_dependencies(environment: &Environment, file: &Path) -> Option<Dependencies> {
    let read = || environment.disk.ok(file, binary::dependencies(file));
    (environment.target.os == Os::Elf).then(read).flatten()
}

/// Finds the first of `sonames` that exists on the rpath or runpath of `user`.
fn on_runpath(environment: &Environment, sonames: &[String], user: &Path) -> Option<PathBuf> {
    let mut dirs = Vec::new();
    for entry in elf_dependencies(environment, user)?.runpath.split(':').map(Path::new) {
        let rest = entry.strip_prefix("$ORIGIN").or(entry.strip_prefix("${ORIGIN}"));
        dirs.extend(
            rest.ok().or(entry.is_absolute().then_some(entry)).map(|it| parent(user).join(it)),
        );
    }
    first_in(environment, &dirs, sonames)
}

/// Returns the libraries that `user` is linked to and that are found on its own runpath.
pub fn bundled_with(environment: &Environment, user: &Path) -> Vec<PathBuf> {
    let sonames = elf_dependencies(environment, user).map_or(Vec::new(), |it| it.needed);
    sonames.chunks(1).filter_map(|soname| on_runpath(environment, soname, user)).collect()
}

/// Finds a file that `user` could get in this process when it opens one of `sonames`.
pub(crate) fn file_for(
    environment: &Environment,
    stem: &str,
    sonames: &[String],
    user: &Path,
) -> Option<PathBuf> {
    on_runpath(environment, sonames, user)
        .or_else(|| on_path(environment, sonames))
        .or_else(|| default_file(environment, stem, sonames))
}

/// Whether `user` is sure to get `file` when it opens the first of `sonames` that exists.
pub(crate) fn always_resolves_to(
    environment: &Environment,
    stem: &str,
    sonames: &[String],
    user: &Path,
    file: &Path,
) -> bool {
    let on_path = on_path(environment, sonames);
    // Other entries may come from the executable's runpath, which does not apply to `user`.
    let is_for_all = |file: &PathBuf| {
        let lists = [&environment.list("LD_LIBRARY_PATH"), &environment.process.loader_path];
        lists.iter().all(|list| list.iter().any(|dir| dir == parent(file)))
    };
    let found = || {
        on_runpath(environment, sonames, user)
            .or_else(|| on_path.clone().filter(is_for_all))
            .or_else(|| default_file(environment, stem, sonames))
    };
    on_path.as_ref().is_none_or(|it| is_same(it, file))
        && found().is_some_and(|it| is_same(&it, file))
}

/// Finds the first of `sonames` on the dynamic loader's search path, which precedes a runpath.
pub(crate) fn on_path(environment: &Environment, sonames: &[String]) -> Option<PathBuf> {
    let dirs = path(environment).into_iter().filter_map(|(entry, _)| environment.resolve(&entry));
    first_in(environment, &Vec::from_iter(dirs), sonames)
}

/// Finds the file that any program gets for the first of `sonames` with no environment variable
/// set.
pub fn default_file(environment: &Environment, stem: &str, sonames: &[String]) -> Option<PathBuf> {
    let (system, disk) = (environment.sysroot()?, &environment.disk);
    // Only glibc has a cache, and a sysroot has none until it is installed.
    let mut dirs = cached_dirs(environment, &system, &[stem])
        .unwrap_or_else(|| configured_dirs(disk, &system));
    dirs.extend(environment.target.loader_dirs.iter().map(|dir| system.join(dir)));
    first_in(environment, &dirs, sonames)
}

/// Finds the first of `sonames` that exists in `dirs`. Like the dynamic loader, skips files for
/// another architecture, and no other files.
fn first_in(environment: &Environment, dirs: &[PathBuf], sonames: &[String]) -> Option<PathBuf> {
    let Environment { disk, target, .. } = environment;
    let is_foreign = |file: &Path| match binary::shared_library(file, target.os) {
        Ok(Some(library)) => !target.runs(library.processor),
        _ => false,
    };
    let dirs = with_hwcaps(disk, dirs);
    let mut files = sonames.iter().flat_map(|soname| dirs.iter().map(move |dir| dir.join(soname)));
    files.find(|file| disk.exists(file) && !is_foreign(file))
}

/// Returns `dirs`, each preceded by its `glibc-hwcaps` subdirectories that this CPU supports.
pub(crate) fn with_hwcaps(disk: &Disk, dirs: &[PathBuf]) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for dir in dirs {
        if disk.is_dir(&dir.join(HWCAPS)) {
            all.extend(processor_levels().iter().map(|level| dir.join(HWCAPS).join(level)));
        }
        all.push(dir.clone());
    }
    all
}

/// Returns the x86-64 microarchitecture levels that this CPU supports, best first.
#[cfg(target_arch = "x86_64")]
fn processor_levels() -> &'static [&'static str] {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let levels = [
        has!("cmpxchg16b" "popcnt" "sse3" "ssse3" "sse4.1" "sse4.2"),
        has!("avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe"),
        has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
    ];
    let reached = levels.iter().take_while(|is_reached| **is_reached).count();
    &["x86-64-v4", "x86-64-v3", "x86-64-v2"][levels.len() - reached..]
}

#[cfg(not(target_arch = "x86_64"))]
fn processor_levels() -> &'static [&'static str] {
    &[]
}

/// Returns the directories in which glibc's cache lists any of `stems`, in the cache's order.
pub(crate) fn cached_dirs(
    environment: &Environment,
    system: &Path,
    stems: &[&str],
) -> Option<Vec<PathBuf>> {
    const HEADER_SIZE: usize = 48;
    const ROW_SIZE: usize = 24;
    let number = |bytes: &[u8], offset: usize| -> Option<usize> {
        Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
    };
    let read = || environment.disk.read(&system.join("etc/ld.so.cache"));
    let content = environment.loader_cache.get_or_init(read).as_ref()?;
    // Before glibc 2.32 a table in an older format comes first.
    let cache: &[u8] = match content.starts_with(b"ld.so-1.7.0") {
        true => content.get(number(content, 12)?.checked_mul(12)?.checked_add(23)? & !7..)?,
        false => content,
    };
    if !cache.starts_with(b"glibc-ld.so.cache1.1") {
        return None;
    }
    let mut dirs = Vec::new();
    for row in cache.get(HEADER_SIZE..)?.chunks(ROW_SIZE).take(number(cache, 20)?) {
        let after_lib = cache.get(number(row, 4)?.saturating_add(3)..)?;
        let is_it = |stem: &&str| {
            after_lib.strip_prefix(stem.as_bytes()).is_some_and(|it| it.starts_with(b".so"))
        };
        if stems.iter().any(is_it) {
            let file = system.join(c_string(cache, number(row, 8)?)?.trim_start_matches('/'));
            // The cache has rows for all CPU levels, and `with_hwcaps` chooses among them.
            let hwcaps = file.ancestors().find(|dir| name(dir) == HWCAPS);
            dirs.push(parent(hwcaps.unwrap_or(&file)).to_path_buf());
        }
    }
    Some(dirs)
}

/// Returns the directories that `ldconfig` is configured to cache.
pub(crate) fn configured_dirs(disk: &Disk, system: &Path) -> Vec<PathBuf> {
    let mut lists = disk.children(&system.join("etc/ld.so.conf.d"), "");
    lists.reverse();
    lists.push(system.join("etc/ld.so.conf"));
    let mut dirs = Vec::new();
    for list in lists.iter().filter(|list| name(list).ends_with(".conf")) {
        for line in disk.read_text(list).lines() {
            dirs.extend(line.trim().strip_prefix('/').map(|dir| system.join(dir)));
        }
    }
    dirs
}
