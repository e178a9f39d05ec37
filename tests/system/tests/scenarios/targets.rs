//! What the build script does for targets other than the host.

use std::fs;

use crate::machine::{HOST, Machine, archive, cuda_file_names};

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const AARCH64: &str = "aarch64-unknown-linux-gnu";

#[test]
fn a_cross_build_takes_the_targets_libraries_or_none() {
    let (target, processor, dir) = match HOST {
        AARCH64 => ("x86_64-unknown-linux-gnu", 62, "targets/x86_64-linux/lib"),
        // Jetson's layout.
        _ => (AARCH64, 183, "targets/aarch64-linux/lib"),
    };
    let mut machine = Machine::new("cross");
    machine.toolkit("usr/local/cuda", 12000);
    machine.point("CUDA_PATH", "usr/local/cuda");
    for target in [target, WINDOWS] {
        machine.build_for(target).unwrap().exports("CURAND_LINK", "runtime").lacks("link-lib");
    }
    for name in cuda_file_names(12) {
        machine.foreign_library(&format!("usr/local/cuda/{dir}/{name}"), processor);
    }
    machine
        .build_for(target)
        .unwrap()
        .exports("CURAND_LIB_DIR", &format!("~/usr/local/cuda/{dir}"));
}

#[test]
fn windows_links_import_libraries_and_loads_a_dll_that_has_none() {
    const CUDA: &str = "Program Files/NVIDIA GPU Computing Toolkit/CUDA";
    let mut machine = Machine::new("windows");
    for (version, major, bin) in [("v12.9", 12, "bin"), ("v13.0", 13, "bin/x64")] {
        for (stem, major) in
            [("cudart", major), ("curand", 10), ("cublas", major), ("cublasLt", major)]
        {
            machine.file(format!("{CUDA}/{version}/{bin}/{stem}64_{major}.dll"), "");
            machine.file(format!("{CUDA}/{version}/lib/x64/{stem}.lib"), "");
        }
    }
    machine.file("Windows/System32/OpenCL.dll", "");
    machine.point("ProgramFiles", "Program Files").point("SystemRoot", "Windows");
    let build = machine.build_for(WINDOWS).unwrap();
    build
        .exports("CUBLAS_LIB_DIR", &format!("~/{CUDA}/v13.0/lib/x64"))
        .has("verbatim=cublas.lib\n");
    build.exports("OPENCL_LINK", "runtime").exports("OPENCL_LIB_DIR", "~/Windows/System32");
    assert!(machine.path("out/lib/cublas64_13.dll").is_file());
}

/// Returns just enough of a 64-bit DLL to identify its architecture and its internal name.
fn dll(processor: u16, name: &str) -> Vec<u8> {
    let mut bytes = vec![0; 1024];
    let mut put = |offset: usize, part: &[u8]| bytes[offset..][..part.len()].copy_from_slice(part);
    put(0, b"MZ");
    put(64, b"PE");
    // The PE headers with one section, that section, and the export table in it.
    for (offset, number) in
        [(60, 64), (68, processor), (70, 1), (84, 240), (88, 0x20B), (200, 4096)]
            .into_iter()
            .chain([(340, 4096), (344, 512), (348, 512), (524, 4096 + 40)])
    {
        put(offset, &number.to_le_bytes());
    }
    put(552, name.as_bytes());
    bytes
}

#[test]
fn a_dll_is_known_by_its_processor_and_its_own_name() {
    let mut machine = Machine::new("windows-arm64");
    machine.file("cuda/bin/cudart64_13.dll", dll(0x8664, "cudart64_13.dll"));
    machine.point("CUDA_PATH", "cuda").set("GPU_COMPUTE_SYS_LINK", "runtime");
    let for_arm = |machine: &Machine| machine.build_for("aarch64-pc-windows-msvc").unwrap();
    for_arm(&machine).lacks("CUDART_LIB_DIR=");
    machine.file("cuda/bin/arm64/cudart64_110.dll", dll(0xAA64, "cudart64_13.dll"));
    for_arm(&machine).exports("CUDART_LIB_DIR", "~/cuda/bin/arm64");
    // The runtime is of CUDA 13, so the cuBLAS of CUDA 13 must be chosen.
    for (dir, major) in [("bin/arm64", 11), ("bin", 13)] {
        for name in ["cublas", "cublasLt"].map(|stem| format!("{stem}64_{major}.dll")) {
            machine.file(format!("other/{dir}/{name}"), dll(0xAA64, &name));
        }
    }
    for_arm(machine.point("CUDA_HOME", "other")).exports("CUBLAS_LIB_DIR", "~/other/bin");
    machine.build_for(WINDOWS).unwrap().exports("CUDART_LIB_DIR", "~/cuda/bin");
}

#[test]
fn macos_links_the_opencl_framework() {
    let build = Machine::new("macos").build_for("aarch64-apple-darwin").unwrap();
    build.has("rustc-link-lib=framework=OpenCL\n").exports("CUBLAS_LINK", "runtime");
}

#[test]
fn windows_links_the_code_that_cuda_13_ships_instead_of_an_import_library() {
    let mut machine = Machine::new("windows-13");
    for (stem, major) in [("cudart", 13), ("curand", 10), ("cublas", 13), ("cublasLt", 13)] {
        machine.file(format!("cuda/bin/x64/{stem}64_{major}.dll"), "");
        machine
            .file(format!("cuda/lib/x64/{stem}.lib"), archive(&["cuFunction", "__imp_cuFunction"]));
    }
    machine
        .point("CUDA_PATH", "cuda")
        .build_for(WINDOWS)
        .unwrap()
        .has("dylib:+verbatim=cudart.lib\n");

    machine.file("cuda/lib/x64/cudart.lib", archive(&["cudaMalloc"]));
    let build = machine.build_for(WINDOWS).unwrap();
    build.has("static:-bundle,+verbatim=cudart.lib\n").exports("CUDART_CALLS", "linked");
    build.has("dylib:+verbatim=cublas.lib\n");
    machine.built().has(r#""~/cuda/bin/x64/cublas64_13.dll""#);
    assert!(
        fs::read_to_string(machine.path("out/runtime_table.txt")).unwrap().contains("cudaMalloc,")
    );
    let mingw = machine.build_for("x86_64-pc-windows-gnu").unwrap();
    mingw.exports("CUDART_LINK", "runtime").lacks("cudart.lib");
}

#[test]
fn windows_has_no_static_cublas() {
    let mut machine = Machine::new("windows-static");
    let error = machine.set("GPU_COMPUTE_SYS_LINK", "static").build_for(WINDOWS).unwrap_err();
    error
        .has("cannot link cuBLAS")
        .has("no static archive of it for Windows")
        .lacks("libcublas-static");
}

#[test]
fn macos_opens_an_icd_loader_other_than_the_framework_on_first_use() {
    let mut machine = Machine::new("macos-khronos");
    machine.file("conda/lib/libOpenCL.dylib", "");
    let build = machine.point("CONDA_PREFIX", "conda").build_for("aarch64-apple-darwin").unwrap();
    build.has("opened_at_run_time=\"OpenCL\"").lacks("link-lib");
    machine.built().has(r#""~/conda/lib/libOpenCL.dylib""#);
}

#[test]
fn android_has_opencl_in_the_vendor_directory() {
    let machine = Machine::new("android");
    let mut loader = fs::read(machine.icd_loader("libOpenCL.so", 1)).unwrap();
    // Mark the file as built for aarch64.
    loader[18] = 183;
    machine.file("vendor/lib64/libOpenCL.so", loader);
    machine.build_for("aarch64-linux-android").unwrap().exports("OPENCL_LIB_DIR", "~/vendor/lib64");
}
