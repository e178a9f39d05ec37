//! The table on Windows. A weak reference there would stop the linker from searching its libraries
//! for the program's own references too. So each is an ordinary reference, with null as the
//! `/alternatename` that the linker takes if no library has the symbol.

use core::ffi::c_void;

use super::symbols;

core::arch::global_asm!(
    // The linker names it if the program's own code calls a function that no library has.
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
    // Weak, so that it takes nothing from an archive that the program does not use.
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

/// An import library puts a function in the program too, which jumps to the DLL. So this asks for a
/// symbol that only the static runtimes up to CUDA 13.0 have, and for one of all later ones.
#[cfg(feature = "std")]
pub(crate) fn is_static() -> bool {
    unsafe extern "C" {
        safe static gpu_compute_sys_static_marks: [usize; 2];
    }
    gpu_compute_sys_static_marks != [0; 2]
}

/// Windows binds no symbol that the linker did not find.
pub(super) fn is_in_linked_runtime(_address: *mut c_void) -> bool {
    true
}
