//! Configure, locate, generate, link.

#[path = "build/bindings.rs"]
mod bindings;
#[path = "build/cargo.rs"]
mod cargo;
#[path = "src/catalog.rs"]
#[allow(dead_code, reason = "the loader and xtask use the rest")]
mod catalog;
#[path = "build/config.rs"]
mod config;
#[cfg(feature = "bindgen")]
#[path = "build/generate/mod.rs"]
mod generate;
#[path = "build/link.rs"]
mod link;
#[path = "src/locate/mod.rs"]
#[allow(dead_code, reason = "the run-time loader uses the rest")]
mod locate;
#[path = "build/metadata.rs"]
mod metadata;
#[path = "build/plan.rs"]
mod plan;

use std::process::ExitCode;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("gpu-compute-sys: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    let config = config::Config::from_environment()?;
    let libraries = plan::locate_libraries(&config)?;
    let bindings = bindings::prepare(&config, &libraries)?;
    link::link(&config, &libraries)?;
    metadata::publish(&config, &libraries, bindings)
}
