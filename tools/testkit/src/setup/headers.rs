//! Fetches a release's headers and exported symbols, without keeping its wheels.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use locate::catalog::Family;

use super::cache;
use super::wheels::{self, SITE_PACKAGES, Toolkit};
use crate::process::{Run, root};
use crate::releases::Pin;

/// The Python packages that find a wheel on an index, and read parts of it remotely.
const READERS: [&str; 2] = ["unearth==0.19.0", "remotezip==0.12.6"];

/// A file in each fetched directory. It lists each wheel with the digest of what was read from it.
const DIGESTS: &str = "digests.txt";

/// Returns a directory with the release's headers in `include`, and its small libraries in `lib`.
/// Fails unless every wheel matches a pinned digest.
pub fn fetch(pin: Pin) -> Result<PathBuf> {
    let dir = fetch_unpinned(pin)?;
    let unpinned = unpinned(&digests(&dir), &pinned_digests(pin.family()))?;
    ensure!(unpinned.is_empty(), "{unpinned:?} has no pinned digest; run `cargo xtask regenerate`");
    Ok(dir)
}

/// Like [`fetch`], but accepts wheels that have no pinned digest, so the generator can pin them.
pub fn fetch_unpinned(pin: Pin) -> Result<PathBuf> {
    let requirement = match pin {
        // Add the profiler's headers, which the test toolkits lack, as most users' installs do.
        Pin::Cuda(it) => {
            format!("cuda-toolkit[{},profiler]=={}", wheels::extras(it).join(","), it.0)
        }
        Pin::AddOn(release) => release.requirement(),
        Pin::OpenCl(release) => return Ok(wheels::opencl_headers(release)?.with_file_name("")),
    };
    let readers = cache::entry(&READERS.join("-"), |dir| {
        wheels::pip_install(dir, READERS[0])?.arg(READERS[1]).run()
    })?;
    let (family, name) = (pin.family(), wheels::key("headers", pin));
    let dir = cache::entry(&name, |dir| {
        let mut python = Command::new("python3");
        python.env("PYTHONPATH", readers.join(SITE_PACKAGES));
        python.args(["-c", include_str!("fetch_headers.py")]).arg(dir).arg(requirement);
        let digests = python.args(family.libraries().map(|it| it.stem)).read()?;
        Ok(fs::write(dir.join(DIGESTS), digests)?)
    })?;
    let checked = unpinned(&digests(&dir), &pinned_digests(family));
    checked.map(|_| dir.clone()).map_err(|it| it.context(format!("delete {dir:?} and try again")))
}

pub fn digests(fetched: &Path) -> String {
    fs::read_to_string(fetched.join(DIGESTS)).unwrap_or_default()
}

/// Returns the path of the family's pinned digests, relative to the repository's root.
pub fn digests_file(family: Family) -> String {
    format!("tools/testkit/digests/{}.txt", family.title().to_lowercase())
}

fn pinned_digests(family: Family) -> String {
    fs::read_to_string(root().join(digests_file(family))).unwrap_or_default()
}

/// Returns the wheels that have no pinned digest. Fails if a digest differs from the pinned digest.
fn unpinned(found: &str, pinned: &str) -> Result<Vec<String>> {
    let mut unpinned = Vec::new();
    for (wheel, digest) in found.lines().filter_map(|line| line.split_once(' ')) {
        match pinned.lines().find_map(|line| line.strip_prefix(wheel)?.strip_prefix(' ')) {
            Some(pinned) => ensure!(pinned == digest, "{wheel} is not the wheel that was pinned"),
            None => unpinned.push(wheel.to_owned()),
        }
    }
    Ok(unpinned)
}

/// Returns the exports of the libraries that [`fetch`] downloaded, by library stem.
pub fn small_libraries(pin: Pin, fetched: &Path) -> Result<Vec<(&'static str, BTreeSet<String>)>> {
    let files = pin
        .family()
        .libraries()
        .map(|it| (it.stem, fetched.join(format!("lib/lib{}.so", it.stem))));
    files
        .filter(|(_, file)| file.exists())
        .map(|(stem, file)| Ok((stem, exported_symbols(&file)?)))
        .collect()
}

/// Returns the exports of every library that comes in a wheel. Unless all the libraries are small,
/// this downloads the whole wheels.
pub fn all_libraries(pin: Pin, fetched: &Path) -> Result<Vec<(&'static str, BTreeSet<String>)>> {
    let small = small_libraries(pin, fetched)?;
    if small.len() == pin.family().libraries().count() {
        return Ok(small);
    }
    let (whole, libraries) = (wheels::whole(pin)?, pin.libraries().filter(|it| it.wheel.is_some()));
    libraries.map(|it| Ok((it.stem, exported_symbols(&whole.library(it.stem)?)?))).collect()
}

/// A release's headers and exports, which is all that is kept of a release that no test runs on.
pub struct Interface {
    pub include_dir: PathBuf,
    /// The symbols of all libraries but the driver, which no wheel has.
    pub exports: BTreeSet<String>,
}

impl Interface {
    /// Fetches the interface. Reading the exports takes the whole wheels, unless all the libraries
    /// are small.
    pub fn of(pin: Pin) -> Result<Interface> {
        let fetched = fetch(pin)?;
        let small = small_libraries(pin, &fetched)?;
        if small.len() == pin.family().libraries().count() {
            let exports = small.into_iter().flat_map(|(_, exports)| exports).collect();
            return Ok(Interface { include_dir: fetched.join("include"), exports });
        }
        let kept =
            Pin::tested(pin.family()).contains(&pin).then(|| wheels::whole(pin)).transpose()?;
        let fill = |dir: &Path| {
            let download = Toolkit { prefix: dir.join("download") };
            fs::create_dir_all(&download.prefix)?;
            if kept.is_none() {
                // Install exactly the wheels whose headers were read.
                let digests = digests(&fetched);
                let wheels = digests.lines().filter_map(|line| line.split(' ').next());
                wheels::install(pin, &download.prefix)?.args(wheels).run()?;
            }
            let install = kept.as_ref().unwrap_or(&download);
            for include in install.dirs("include")?.into_iter().chain([fetched.join("include")]) {
                Command::new("cp").arg("-RT").arg(include).arg(dir.join("include")).run()?;
            }
            let mut symbols = Vec::new();
            for library in pin.libraries().filter(|it| it.wheel.is_some()) {
                symbols.extend(exported_symbols(&install.library(library.stem)?)?);
            }
            fs::write(dir.join("exports.txt"), symbols.join("\n"))?;
            Ok(fs::remove_dir_all(&download.prefix)?)
        };
        let dir = cache::entry(&wheels::key("interface", pin), fill)?;
        let exports =
            fs::read_to_string(dir.join("exports.txt"))?.lines().map(String::from).collect();
        Ok(Interface { include_dir: dir.join("include"), exports })
    }
}

pub fn exported_symbols(library: &Path) -> Result<BTreeSet<String>> {
    let listing = Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library).read()?;
    let names = listing.lines().filter_map(|line| line.rsplit(' ').next()?.split('@').next());
    Ok(names.map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wheel_with_another_digest_is_refused_and_a_new_one_is_named() {
        let pinned = "a==1 aaa\na==1.1 bbb\n";
        assert_eq!(unpinned("a==1 aaa\nb==1 ccc\n", pinned).unwrap(), ["b==1"]);
        let error = unpinned("a==1.1 aaa\n", pinned).unwrap_err();
        assert_eq!(error.to_string(), "a==1.1 is not the wheel that was pinned");
    }
}
