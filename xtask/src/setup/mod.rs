//! Installs what a task needs, unless it is there already.

pub mod cache;
pub mod conda;
pub mod system;
pub mod wheels;

use std::ffi::OsString;

use anyhow::Result;

use crate::locate::{Component, Environment, Form, Search, Target};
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
    let cuda_libraries =
        [Component::Cudart, Component::Curand, Component::Cublas, Component::CublasLt];
    let search = Search {
        environment: &Environment {
            variable: &|name| std::env::var_os(name),
            rpath: Vec::new,
            is_native: true,
        },
        target: Target::new(std::env::consts::OS, std::env::consts::ARCH),
        form: Form::Shared,
        cuda_libraries: &cuda_libraries,
        companion: None,
    };
    for library in cuda_libraries {
        match search.find(library, &mut |_| Ok(())) {
            Ok(found) => {
                let headers =
                    Search { form: Form::Header, ..search }.install_at(&found.install.root, "");
                let has = |header: &str| headers.dirs.iter().any(|dir| dir.join(header).is_file());
                if !has(library.facts().header) || !has("crt/host_defines.h") {
                    return Ok(false);
                }
            }
            Err(error) if error.is_misconfigured => anyhow::bail!(error.report),
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}
