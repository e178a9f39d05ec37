//! One release's headers, and what its libraries export.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::{Family, Module};

use super::scan::tokens;
use testkit::process::Run;
use testkit::releases::{Pin, Release};
use testkit::setup::conda;
use testkit::setup::headers::{Interface, exported_symbols, fetch};

pub(super) fn modules(family: Family) -> impl Iterator<Item = &'static Module> {
    family.libraries().flat_map(|library| library.modules)
}

#[derive(Clone)]
pub struct Headers {
    pub title: String,
    pub pin: Pin,
    /// The include directories, starting with the release's own.
    pub dirs: Vec<PathBuf>,
    /// The exported symbols. The functions in the core headers of the CUDA driver and OpenCL count
    /// as exported even if they are not listed here.
    pub exports: BTreeSet<String>,
}

impl Headers {
    pub fn of(pin: Pin) -> Result<Headers> {
        if let Pin::OpenCl(_) = pin {
            let loader: String =
                Command::new("cc").arg("-print-file-name=libOpenCL.so.1").read()?;
            let (dirs, exports) =
                (vec![fetch(pin)?.join("include")], exported_symbols(Path::new(loader.trim()))?);
            return Ok(Headers { title: pin.title(), pin, dirs, exports });
        }
        let interface = Interface::of(pin)?;
        let (mut dirs, mut exports) = (vec![interface.include_dir], interface.exports);
        if let Pin::Cuda(release) = pin {
            if !dirs[0].join("nv/target").exists() {
                // The wheels of 12.0 to 12.2 lack this header, which `cuda_fp16.h` needs.
                dirs.push(Interface::of(Pin::all(Family::Cuda)[0])?.include_dir);
            }
            // A driver exports every symbol of earlier drivers, so an earlier stub also serves.
            let mut earlier = Release::all().into_iter().rev().skip_while(|it| *it != release);
            let with_stub: Option<Release> = earlier.find(|it| it.driver_stub().is_some());
            if let Some(stub) = with_stub.map(conda::driver_stub).transpose()?.flatten() {
                exports.extend(exported_symbols(&stub)?);
            }
        } else {
            dirs.push(Interface::of(Pin::newest(Family::Cuda))?.include_dir);
        }
        Ok(Headers { title: pin.title(), pin, dirs, exports })
    }

    pub(crate) fn family(&self) -> Family {
        self.pin.family()
    }

    pub(crate) fn cuda_release(&self) -> Option<Release> {
        if let Pin::Cuda(release) = self.pin { Some(release) } else { None }
    }

    /// Returns the module that binds the header at `path`, if there is one.
    pub(super) fn module_of(&self, path: &Path) -> Option<&'static str> {
        let name: &Path = path.strip_prefix(&self.dirs[0]).ok()?;
        let binds = |module: &&Module| {
            self.family() == Family::OpenCl || module.headers.iter().any(|it| name == Path::new(it))
        };
        modules(self.family()).find(binds).map(|module| module.name)
    }

    /// Returns the `words` that occur in the release's bound headers, outside block comments.
    pub fn mentioned<'a>(pin: Pin, words: &[&'a str]) -> Result<Vec<&'a str>> {
        let dir: PathBuf = fetch(pin)?.join("include");
        let read = |name: &&str| fs::read_to_string(dir.join(name)).unwrap_or_default();
        let text: String = modules(pin.family()).flat_map(|it| it.headers).map(read).collect();
        let code = text.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1));
        let code: String = code.collect::<Vec<&str>>().join(" ");
        let is_at = |at: usize, word: &str| tokens(&code[at..]).next() == Some(word);
        let is_mentioned = |word: &&str| code.match_indices(word).any(|(at, _)| is_at(at, word));
        Ok(words.iter().copied().filter(is_mentioned).collect())
    }
}
