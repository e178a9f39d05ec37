//! One release's headers, and what its libraries export.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::{LIBRARIES, Module, Provider};

use super::scan::tokens;
use testkit::process::Run;
use testkit::releases::{OpenClHeaders, Release};
use testkit::setup::{conda, wheels};

/// The CUDA headers whose names must all be bound, each with its module.
fn cuda_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    cuda_modules().flat_map(|module| module.headers.iter().map(|header| (*header, module.name)))
}

pub(super) fn cuda_modules() -> impl Iterator<Item = &'static Module> {
    LIBRARIES
        .iter()
        .filter(|it| it.provider != Provider::OpenCl)
        .flat_map(|library| library.modules)
}

#[derive(Clone)]
pub struct Headers {
    pub title: String,
    /// `None` for OpenCL.
    pub release: Option<Release>,
    pub dirs: Vec<PathBuf>,
    /// For the driver and OpenCL, these come on top of what the headers declare.
    pub exports: BTreeSet<String>,
}

impl Headers {
    pub fn cuda(release: Release) -> Result<Headers> {
        let interface = wheels::interface(release)?;
        let mut dirs: Vec<PathBuf> = vec![interface.include_dir()];
        if !dirs[0].join("nv/target").exists() {
            // The wheels of 12.0 to 12.2 lack this header, which `cuda_fp16.h` needs.
            dirs.push(wheels::interface(Release::all()[0])?.include_dir());
        }
        let mut exports: BTreeSet<String> = interface.exports()?;
        // A driver keeps every symbol of the drivers before it.
        let mut earlier = Release::all().into_iter().rev().skip_while(|it| *it != release);
        let with_stub: Option<Release> = earlier.find(|it| it.driver_stub().is_some());
        if let Some(stub) = with_stub.map(conda::driver_stub).transpose()?.flatten() {
            exports.extend(wheels::exported_symbols(&stub)?);
        }
        let title: String = format!("CUDA {}", release.patch_name());
        Ok(Headers { title, release: Some(release), dirs, exports })
    }

    pub fn opencl(release: OpenClHeaders) -> Result<Headers> {
        let loader: String = Command::new("cc").arg("-print-file-name=libOpenCL.so.1").read()?;
        Ok(Headers {
            title: format!("OpenCL {}", release.date),
            release: None,
            dirs: vec![wheels::opencl_headers(release)?],
            exports: wheels::exported_symbols(Path::new(loader.trim()))?,
        })
    }

    /// The module that binds the header at `path`, if one does.
    pub(super) fn module_of(&self, path: &Path) -> Option<&'static str> {
        let name: &Path = path.strip_prefix(&self.dirs[0]).ok()?;
        match self.release {
            Some(_) => cuda_headers().find(|it| name == Path::new(it.0)).map(|it| it.1),
            None => Some("opencl"),
        }
    }

    /// Those of `words` that the bound CUDA headers have outside their comments.
    pub fn mentioned<'a>(release: Release, words: &[&'a str]) -> Result<Vec<&'a str>> {
        let dir: PathBuf = wheels::headers_and_runtime(release)?.join("include");
        let read = |name: &str| fs::read_to_string(dir.join(name)).unwrap_or_default();
        let text: String = cuda_headers().map(|(name, _)| read(name)).collect();
        let code = text.split("/*").map(|part| part.split_once("*/").map_or(part, |it| it.1));
        let code: String = code.collect::<Vec<&str>>().join(" ");
        let is_at = |at: usize, word: &str| tokens(&code[at..]).next() == Some(word);
        let is_mentioned = |word: &&str| code.match_indices(word).any(|(at, _)| is_at(at, word));
        Ok(words.iter().copied().filter(is_mentioned).collect())
    }
}
