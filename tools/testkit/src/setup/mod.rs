//! Installs what a task needs, unless it is there already.

pub mod cache;
pub mod conda;
pub mod headers;
pub mod system;
pub mod wheels;

use std::ffi::OsString;

use anyhow::Result;

use locate::catalog::{Entry, Family};
use locate::files::{FileKind, LoadErrorKind};
use locate::locations::{Environment, Process};
use locate::search::Search;

use crate::releases::Pin;

/// Environment variables to add to a command.
pub type Variables = Vec<(&'static str, OsString)>;

/// Installs what the demo and the tests need, and returns the variables that point a build at it.
pub fn libraries() -> Result<Variables> {
    system::install(&system::BASE)?;
    for family in Family::all().filter(|it| *it != Family::OpenCl) {
        // An add-on may need a toolkit of its own CUDA major version, so either all libraries come
        // from wheels or none does.
        if !is_installed(family)? {
            let toolkit = ("CUDA_PATH", wheels::whole(Pin::newest(Family::Cuda))?.root().into());
            return Ok([vec![toolkit], wheels::add_ons()?].concat());
        }
    }
    Ok(Vec::new())
}

/// Whether a build would find each of the family's libraries with its header.
fn is_installed(family: Family) -> Result<bool> {
    let host = Environment::of_host(&|name| std::env::var_os(name), Process::default());
    let libraries: Vec<&Entry> = family.libraries().filter(|it| it.is_built_on_cuda()).collect();
    let environment = Environment { libraries: libraries.clone(), ..host };
    let search = Search::new(&environment, FileKind::Shared, &libraries)
        .map_err(|it| anyhow::anyhow!(it.message()))?;
    for library in &libraries {
        match search.find(library) {
            Ok((_, location)) => {
                let headers = environment.layout(FileKind::Header).at(&location.install.root);
                let is_whole =
                    family != Family::Cuda || headers.file("crt/host_defines.h").is_some();
                if !is_whole || headers.file(library.files.header).is_none() {
                    return Ok(false);
                }
            }
            Err(error) if error.kind == LoadErrorKind::Misconfigured => {
                anyhow::bail!(error.message())
            }
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}
