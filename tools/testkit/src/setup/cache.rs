//! The per-user cache of downloads.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use fs2::FileExt;

pub fn dir() -> Result<PathBuf> {
    let variable =
        |name: &str| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache =
        variable("XDG_CACHE_HOME").or_else(|| variable("HOME").map(|home| home.join(".cache")));
    Ok(cache
        .context("set HOME or XDG_CACHE_HOME to say where downloads go")?
        .join("gpu-compute-sys"))
}

/// Returns the cache's directory `name`. If it is missing, `fill` creates it.
pub fn entry(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    entry_in(&dir()?, name, fill)
}

/// Like [`entry`], in the directory `cache`. An entry is renamed into place only once it is
/// complete, so an interrupted download is never used.
pub fn entry_in(
    cache: &Path,
    name: &str,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let (complete, partial) = (cache.join(name), cache.join(format!("{name}.partial")));
    if complete.is_dir() {
        return Ok(complete);
    }
    // Without the lock, a second task would mistake a running download for an interrupted one.
    let _lock: File = lock(cache, name)?;
    if !complete.is_dir() {
        eprintln!("Installing {name} into {}", cache.display());
        let _ = fs::remove_dir_all(&partial);
        fill(&partial).with_context(|| format!("cannot install {name}"))?;
        fs::rename(&partial, &complete)?;
    }
    Ok(complete)
}

/// Locks `name`, waiting for any other task that holds the lock. Dropping the file unlocks it.
pub fn lock(cache: &Path, name: &str) -> Result<File> {
    fs::create_dir_all(cache)
        .and_then(|()| File::create(cache.join(format!("{name}.lock"))))
        .and_then(|file| file.lock_exclusive().map(|()| file))
        .with_context(|| format!("cannot lock {cache:?}"))
}
