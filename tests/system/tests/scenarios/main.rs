//! What users encounter on unusual or broken machines. The libraries are mocks of a few lines of C,
//! in test sysroots. `tests/libraries/` has the tests on the real libraries.

mod adapters;
mod add_ons;
mod build_files;
mod building;
mod choosing;
mod cudnn;
mod cufft_and_nvjitlink;
mod dependencies;
mod downloads;
mod driver_and_nvrtc;
mod examples;
mod finding;
mod imports;
mod link_names;
mod linked_runtime;
mod loader_path;
mod loading;
mod machine;
mod messages;
mod odd_input;
mod old_drivers;
mod plugins;
mod process;
mod python;
mod releases;
mod side_effects;
mod starting;
mod sub_libraries;
mod system_errors;
mod targets;
