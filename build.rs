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
    pub mod link_dir;
    pub mod link_names;
    pub mod metadata;
    pub mod mode;
    pub mod plan;
    pub mod rerun;
    pub mod runtime_table;
}

use std::process::ExitCode;

use build::*;

fn build() -> Result<(), String> {
    let config = config::Config::from_environment()?;
    let libraries: Vec<plan::Library> = plan::locate_libraries(&config)?;
    #[cfg(feature = "bindgen")]
    let (bindings, newer_functions) = bindgen::run(include_str!("wrapper.h"), &config, &libraries)?;
    #[cfg(not(feature = "bindgen"))]
    let (bindings, newer_functions) = ("checked-in", Vec::new());
    link::link(&config, &libraries)?;
    link_names::offer(&config, &libraries)?;

    cfg::set(&config, &libraries);
    built::write(&config, &libraries)?;
    config.write("as_linked.rs", &as_linked::source(&libraries)?)?;
    runtime_table::write(&config, &libraries, &newer_functions)?;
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
