//! Shows that the ABI check can fail: each fault is planted in a copy of the crate, and the check
//! must name it and nothing else.

use std::collections::BTreeSet;
use std::fs;

use xtask::abi::{self, Build, Compiler, Headers};
use xtask::process::work_dir;
use xtask::project::unpack_package;
use xtask::releases::Release;
use xtask::setup::conda;

/// The file, the text to replace, its replacement, and the start of the fault that must follow.
const FAULTS: [(&str, &str, &str, &str); 10] = [
    (
        "curand",
        "curandSetGeneratorOffset(generator: curandGenerator_t, offset: c_ulonglong)",
        "curandSetGeneratorOffset(generator: curandGenerator_t, offset: c_uint)",
        "curandSetGeneratorOffset (signatures)",
    ),
    (
        "opencl",
        "pub image_channel_order: cl_channel_order,\n        pub image_channel_data_type: cl_channel_type,",
        "pub image_channel_data_type: cl_channel_type,\n        pub image_channel_order: cl_channel_order,",
        "_cl_image_format.image_channel_order (offsets)",
    ),
    (
        "opencl",
        "#[repr(C, align(8))]\n    pub struct cl_float2 {",
        "#[repr(C)]\n    pub struct cl_float2 {",
        "cl_float2 (alignments)",
    ),
    (
        "opencl",
        "CL_FP_FMA: cl_device_fp_config = 0x20",
        "CL_FP_FMA: cl_device_fp_config = 0x40",
        "CL_FP_FMA (constants)",
    ),
    ("cublas", "fn cublasHgemm(", "fn cublasDropped(", "cublasHgemm (C names bound)"),
    (
        "cublas",
        "pub use self::cublasSgemm_v2 as cublasSgemm;",
        "unsafe extern \"C\" {\n/// CUDA 11.8 and later.\npub fn cublasSgemm(a: cublasHandle_t, \
         b: cublasOperation_t, c: cublasOperation_t, m: c_int, n: c_int, k: c_int, d: *const f32, \
         e: *const f32, f: c_int, g: *const f32, h: c_int, i: *const f32, j: *mut f32, l: c_int) \
         -> cublasStatus_t; }",
        "cublasSgemm (symbols)",
    ),
    (
        "cublas",
        "fn cublasSasum_v2(handle: cublasHandle_t, n: c_int, x: *const f32",
        "fn cublasSasum_v2(handle: cublasHandle_t, n: c_int, x: *mut f32",
        "cublasSasum_v2 (signatures)",
    ),
    ("curand", "CURAND_KNUTH = 2,", "CURAND_KNUTH = 20,", "CURAND_KNUTH (enumerators)"),
    ("opencl", "pub type cl_ushort = u16;", "pub type cl_ushort = i16;", "cl_ushort (types)"),
    (
        "opencl",
        "pub const CL_SNORM_INT8:",
        "pub const CL_DROPPED:",
        "CL_SNORM_INT8 (C names bound)",
    ),
];

/// What follows from the faults above, such as the other of two swapped fields.
const SIDE_EFFECTS: [&str; 4] =
    ["_cl_image_format.image_channel_data_type", "cublasDropped", "CL_DROPPED", "curandMethod"];

#[test]
fn each_planted_fault_is_caught_by_name() {
    let copy = work_dir("planted").unwrap().join("crate");
    unpack_package(&copy).unwrap();
    let edit = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(copy.join(file)).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old}");
        fs::write(copy.join(file), text.replace(old, new)).unwrap();
    };
    for (module, old, new, _) in FAULTS {
        edit(&format!("src/generated/{module}.rs"), old, new);
    }
    // The crate's own layout assertions would catch the lost alignment before the check could.
    edit("src/declare/structs.rs", "#[cfg(all(", "#[cfg(all(any(), ");
    edit("src/generated/opencl.rs", "CL_USHRT_MAX: cl_ushort", "CL_USHRT_MAX: u16");

    let bindings = Build { crate_dir: &copy, ..Build::default() }.bindings().unwrap();
    let headers = [
        Headers::cuda(Release::newest()).unwrap(),
        Headers::opencl(conda::opencl_headers().unwrap(), true).unwrap(),
    ];
    for compiler in ["g++", "clang++"].map(Compiler::native) {
        let faults_in = |headers| abi::check(&bindings, headers, &compiler).unwrap().faults;
        let faults: Vec<String> = headers.iter().flat_map(faults_in).collect();
        for (.., expected) in FAULTS {
            assert!(
                faults.iter().any(|fault| fault.starts_with(expected)),
                "{expected}: {faults:#?}"
            );
        }
        let name = |fault: &str| fault.split(' ').next().unwrap().to_owned();
        let allowed: BTreeSet<String> =
            FAULTS.map(|it| it.3).into_iter().chain(SIDE_EFFECTS).map(name).collect();
        assert!(faults.iter().all(|fault| allowed.contains(&name(fault))), "{faults:#?}");
    }
}
