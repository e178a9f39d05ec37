// build.rs
use std::env;

fn main() {
    let include = env::var_os("DEP_GPU_COMPUTE_SYS_INCLUDE")
        .expect("no CUDA headers were found; set CUDA_PATH to a CUDA toolkit");
    let mut build = cc::Build::new();
    // Machine code for compute capability 7.5, and PTX that the driver compiles for later GPUs.
    build.cuda(true).flag("-arch=sm_75");
    for dir in env::split_paths(&include) {
        // Unlike `-I`, this goes after nvcc's own headers, which must be of nvcc's own release.
        build.flag("-isystem").flag(dir);
    }
    build.file("src/kernel.cu").compile("kernel");
    println!("cargo::rerun-if-changed=src/kernel.cu");
}
