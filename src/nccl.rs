//! NCCL: sums, copies and exchanges between GPUs, in one process or on many machines.
//!
//! ```
//! use gpu_compute_sys::{nccl::*, status::Check};
//!
//! // One rank makes the id, and passes its bytes to the others. That needs no GPU.
//! let mut id = ncclUniqueId::default();
//! unsafe { ncclGetUniqueId(&mut id) }.result()?;
//! assert_ne!(id, ncclUniqueId::default());
//!
//! // A field that is left out stays unset, which is not 0.
//! let config = ncclConfig_t { blocking: 0, ..Default::default() };
//! assert_eq!(config.maxCTAs, NCCL_CONFIG_UNDEF_INT);
//! # Ok::<(), ncclResult_t>(())
//! ```
//!
//! `examples/all_reduce.rs` goes on from there. NCCL is for Linux only.
//!
//! - If C has an initialiser macro for a struct, that is the struct's `Default`. A release ignores the fields that
//!   are newer than itself. The struct has the name of its typedef, since C's tag changes with the release.
//! - A communicator that does not block returns `ncclInProgress`, which `result()` treats as an error.
//! - A function returns `ncclSystemError` if NCCL is not installed, and `ncclInvalidUsage` if the
//!   release lacks the function. Use `load` and `Library::has` to tell these from NCCL's own errors.
//! - NCCL opens its network plugins, such as `libnccl-net.so`, by their bare names, so `NCCL_HOME` does
//!   not lead to them. Put their directory on `LD_LIBRARY_PATH`, or NCCL falls back to slower transports.
//!
#![cfg_attr(doc, doc = include_str!("generated/nccl.md"))]

pub use crate::generated::nccl::*;

loader!(NCCL, "nccl", version_of);

#[cfg(feature = "std")]
fn version_of(_: &Library) -> Option<crate::Version> {
    let mut code = 0;
    // SAFETY: `code` is valid for the one write.
    crate::status::Check::result(unsafe { ncclGetVersion(&mut code) }).ok()?;
    // Before 2.9 the minor version had one digit.
    let (code, unit) = (code as u32, if code < 10_000 { 1000 } else { 10_000 });
    Some(crate::Version { major: code / unit, minor: code % unit / 100, patch: code % 100 })
}
