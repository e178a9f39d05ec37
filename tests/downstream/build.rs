//! Compiles this crate's own C against the headers that gpu-compute-sys chose.

use std::env;

fn main() {
    let include = env::var_os("DEP_GPU_COMPUTE_SYS_INCLUDE").unwrap_or_else(|| {
        panic!("no CUDA headers were found; set CUDA_PATH to a toolkit");
    });
    cc::Build::new().includes(env::split_paths(&include)).file("src/own.c").compile("own");
    println!("cargo::rerun-if-changed=src/own.c");

    let version = env::var("DEP_GPU_COMPUTE_SYS_CUBLAS_VERSION").expect("set with the headers");
    println!("cargo::rustc-env=CUBLAS_VERSION={version}");
}
