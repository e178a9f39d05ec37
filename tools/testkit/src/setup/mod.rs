//! Installs what a task needs, unless it is there already.

pub mod cache;
pub mod conda;
pub mod system;
pub mod wheels;

use std::ffi::OsString;

use anyhow::Result;

use locate::catalog::{Entry, LIBRARIES, Provider};
use locate::files::{FileKind, LoadErrorKind};
use locate::places::{Environment, Process};
use locate::search::Search;

use crate::releases::Release;

/// Variables to add to a command.
pub type Variables = Vec<(&'static str, OsString)>;

/// Installs what the demo and the tests need, and gives the variables that lead a build to it.
pub fn libraries() -> Result<Variables> {
    system::install(&system::BASE)?;
    if has_cuda_toolkit()? {
        return Ok(Vec::new());
    }
    Ok(vec![("CUDA_PATH", wheels::toolkit(Release::newest())?.root().into())])
}

/// Whether a build would find every CUDA library with its header.
fn has_cuda_toolkit() -> Result<bool> {
    let environment = Environment::of_host(&|name| std::env::var_os(name), Process::default());
    let mut libraries: Vec<&Entry> = LIBRARIES.to_vec();
    libraries.retain(|library| library.provider == Provider::Toolkit);
    let search = Search::new(&environment, FileKind::Shared, &libraries)
        .map_err(|it| anyhow::anyhow!(it.report))?;
    for library in &libraries {
        match search.find(library) {
            Ok((_, place)) => {
                let headers = environment.layout(FileKind::Header).at(&place.install.root);
                if headers
                    .file(library.files.header)
                    .and(headers.file("crt/host_defines.h"))
                    .is_none()
                {
                    return Ok(false);
                }
            }
            Err(error) if error.kind == LoadErrorKind::Misconfigured => anyhow::bail!(error.report),
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}
