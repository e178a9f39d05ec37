//! Whole CUDA programs: the runtime, the driver and NVRTC together with cuRAND and cuBLAS.
//!
//! Each test expects the same results on every release. `cargo xtask bundle` packs the tests with
//! the runtimes of CUDA 11, 12 and 13.

#![allow(non_snake_case, reason = "variables are named after C's fields")]

mod compiling;
mod driver;
mod graphs;
mod ipc;
mod memory;
mod pipeline;
mod profiler;
mod properties;
mod setup;
#[cfg(target_os = "linux")]
mod sharing;
mod types;
