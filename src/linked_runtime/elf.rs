//! The table of runtime functions on Linux. Its entries are weak references, which pull no object
//! out of an archive and make no shared library a dependency of the program.

use core::ffi::{CStr, c_void};
use core::mem::MaybeUninit;

use super::{ANCHOR, entry, symbols};

// `.weak` would also weaken the program's own references, once LTO has put them in this object.
core::arch::global_asm!(
    ".pushsection .data.rel.ro.gpu_compute_sys_runtime_table, \"aw\"",
    ".balign 8",
    ".globl gpu_compute_sys_runtime_table",
    ".hidden gpu_compute_sys_runtime_table",
    "gpu_compute_sys_runtime_table:",
    concat!(".irp symbol,", symbols!()),
    r".weakref .Lweak_\symbol, \symbol",
    r".quad .Lweak_\symbol",
    ".endr",
    ".popsection",
);

// Before glibc 2.34, `dladdr` is in libdl. With `std`, the standard library links libdl.
#[cfg(not(feature = "std"))]
#[link(name = "dl")]
unsafe extern "C" {}

/// Whether the runtime is in the executable or `cdylib` that contains this crate. A tracer built on
/// this crate also defines the runtime's functions, but differs in that it exports them.
pub(crate) fn is_static() -> bool {
    entry(ANCHOR).is_some_and(|anchor| {
        let (runtime, own) = (locate(anchor), locate(is_static as *mut c_void));
        runtime.dli_fbase == own.dli_fbase && runtime.dli_saddr != anchor
    })
}

/// Whether `address` belongs to the linked runtime, or to a tracer that wraps a shared runtime. The
/// dynamic loader fills entries that the linked runtime lacks from any visible library, such as
/// PyTorch's runtime of another release, and those addresses must not be used.
pub(super) fn is_in_linked_runtime(address: *mut c_void) -> bool {
    let Some(anchor) = entry(ANCHOR) else { return false };
    let owner: libc::Dl_info = locate(address);
    owner.dli_fbase == locate(anchor).dli_fbase || !is_static() && !is_a_runtime(&owner)
}

fn is_a_runtime(object: &libc::Dl_info) -> bool {
    // SAFETY: `dladdr` leaves the name null or a C string.
    let path = (!object.dli_fname.is_null()).then(|| unsafe { CStr::from_ptr(object.dli_fname) });
    let name = path.and_then(|path| path.to_bytes().rsplit(|byte| *byte == b'/').next());
    name.is_some_and(|name| name.starts_with(b"libcudart"))
}

/// Returns `dladdr`'s result for `address`. All fields are null if there is no dynamic loader.
fn locate(address: *mut c_void) -> libc::Dl_info {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address, and null is valid in each field.
    unsafe {
        libc::dladdr(address, info.as_mut_ptr());
        info.assume_init()
    }
}
