//! Finds the libraries, has bindgen read `wrapper.h` with their headers, and links them.

mod build {
    pub mod as_linked;
    #[cfg(feature = "bindgen")]
    pub mod bindgen;
    pub mod built;
    pub mod cargo;
    pub mod cfg;
    pub mod config;
    pub mod found;
    pub mod include_dirs;
    pub mod link;
    pub mod metadata;
    pub mod mode;
    pub mod plan;
    pub mod rerun;
}

use std::process::ExitCode;

use build::*;

fn build() -> Result<(), String> {
    let config = config::Config::from_environment()?;
    let libraries: Vec<plan::Library> = plan::locate_libraries(&config)?;
    #[cfg(feature = "bindgen")]
    let bindings: &str = bindgen::run(include_str!("wrapper.h"), &config, &libraries)?;
    #[cfg(not(feature = "bindgen"))]
    let bindings: &str = "checked-in";
    link::link(&config, &libraries)?;

    cfg::set(&config, &libraries);
    built::write(&config, &libraries)?;
    config.write("as_linked.rs", &as_linked::source(&libraries)?)?;
    rerun::watch_choices(&config, &libraries);
    metadata::publish(&config, &libraries, bindings)
}

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("gpu-compute-sys: {error}");
            ExitCode::FAILURE
        }
    }
}
