//! Compiles the kernel, and links the runtime in the way that `KERNEL_RUNTIME` names.

use std::env;

fn main() {
    let mut build = cc::Build::new();
    build.cuda(true).flag("-arch=sm_80").file("src/kernel.cu");
    match env::var("KERNEL_RUNTIME").as_deref() {
        Ok("shared") => build.cudart("shared").compile("kernel"),
        // Link with no search path, as candle's kernels do.
        Ok("by-name") => {
            build.cudart("none").compile("kernel");
            println!("cargo::rustc-link-lib=dylib=cudart");
        }
        _ => build.compile("kernel"),
    }
    println!("cargo::rerun-if-env-changed=KERNEL_RUNTIME");
    println!("cargo::rerun-if-changed=src/kernel.cu");
}
