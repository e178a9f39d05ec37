//! The table of runtime functions on Windows. A weak reference would stop the linker from searching
//! its libraries for that symbol, even for the program's own references. So each entry is an
//! ordinary reference, with an `/alternatename` that is null if no library has the symbol.

use core::ffi::c_void;

use super::symbols;

core::arch::global_asm!(
    // This name appears in the linker's error if the program calls a function that no library has.
    ".globl no_cuda_runtime_is_linked",
    "no_cuda_runtime_is_linked = 0",
    r".macro optional_address symbol",
    ".section .drectve, \"yn\"",
    r#".ascii " /alternatename:\symbol=no_cuda_runtime_is_linked""#,
    ".section .rdata, \"dr\"",
    r".quad \symbol",
    ".endm",
    ".section .rdata, \"dr\"",
    ".balign 8",
    ".globl gpu_compute_sys_static_marks",
    "gpu_compute_sys_static_marks:",
    // Weak, so that it pulls no object out of an archive that the program does not otherwise use.
    ".weak NvOptimusEnablementCuda",
    ".quad NvOptimusEnablementCuda",
    "optional_address __cudaGetProcAddress",
    ".globl gpu_compute_sys_runtime_table",
    "gpu_compute_sys_runtime_table:",
    concat!(".irp symbol,", symbols!()),
    r".ifnb \symbol",
    r"optional_address \symbol",
    ".endif",
    ".endr",
    ".text",
);

/// Whether the runtime is linked statically. Addresses cannot tell, because an import library also
/// puts a stub for each function in the program. So this checks for two symbols that only static
/// runtimes have: one up to CUDA 13.0, and one in all later releases.
#[cfg(feature = "std")]
pub(crate) fn is_static() -> bool {
    unsafe extern "C" {
        safe static gpu_compute_sys_static_marks: [usize; 2];
    }
    gpu_compute_sys_static_marks != [0; 2]
}

/// Always true, because Windows binds no symbol at load time that the linker did not find.
pub(super) fn is_in_linked_runtime(_address: *mut c_void) -> bool {
    true
}
