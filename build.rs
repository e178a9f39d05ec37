//! Configure, locate, generate, link.

#[path = "build/as_linked.rs"]
mod as_linked;
#[path = "build/bindings.rs"]
mod bindings;
#[path = "build/built.rs"]
mod built;
#[path = "build/cargo.rs"]
mod cargo;
#[path = "build/config.rs"]
mod config;
#[cfg(feature = "bindgen")]
#[path = "build/generate/mod.rs"]
mod generate;
#[path = "build/headers.rs"]
mod headers;
#[path = "build/link.rs"]
mod link;
#[path = "build/metadata.rs"]
mod metadata;
#[path = "build/mode.rs"]
mod mode;
#[path = "build/plan.rs"]
mod plan;
#[path = "build/rerun.rs"]
mod rerun;
#[path = "src/routes.rs"]
#[allow(dead_code, reason = "the loader uses the rest")]
mod routes;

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
    rerun::watch_choices(&config, &libraries);
    metadata::publish(&config, &libraries, bindings)
}
