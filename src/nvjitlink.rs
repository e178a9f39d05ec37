//! nvJitLink: links device code while the program runs, from CUDA 12.0 on. It needs no GPU.
//!
//! ```
//! use gpu_compute_sys::{nvjitlink::*, status::Check};
//!
//! let ptx = c".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry empty() { ret; }";
//! let (mut linker, mut size) = (std::ptr::null_mut(), 0);
//! let (kind, length) = (nvJitLinkInputType::NVJITLINK_INPUT_PTX, ptx.count_bytes() + 1);
//! unsafe {
//!     nvJitLinkCreate(&mut linker, 1, &mut c"-arch=sm_80".as_ptr()).result()?;
//!     nvJitLinkAddData(linker, kind, ptx.as_ptr().cast(), length, c"empty".as_ptr()).result()?;
//!     nvJitLinkComplete(linker).result()?;
//!     nvJitLinkGetLinkedCubinSize(linker, &mut size).result()?;
//!     let mut cubin = vec![0u8; size];
//!     nvJitLinkGetLinkedCubin(linker, cubin.as_mut_ptr().cast()).result()?;
//!     nvJitLinkDestroy(&mut linker).result()?;
//!     assert!(cubin.starts_with(b"\x7FELF"));
//! }
//! # Ok::<(), nvJitLinkResult>(())
//! ```
//!
//! `examples/link_kernel.rs` links the output of `nvrtcGetLTOIR`, and runs it.
//!
//! - Functions have the names that C programs write. Each reaches the export that the loaded
//!   release's own header would call, such as `__nvJitLinkCreate_12_9`.
//! - nvJitLink cannot read what a newer NVRTC writes. So the search prefers a copy from NVRTC's own
//!   install, or a copy that is at least as new as NVRTC.
//! - A function returns `NVJITLINK_ERROR_INTERNAL` if the library or the function is missing. Use
//!   `load` and `Library::has` to tell which.
//!
#![cfg_attr(doc, doc = include_str!("generated/nvjitlink.md"))]

pub use crate::generated::nvjitlink::*;

loader!(NVJITLINK, "nvJitLink", version_of);

#[cfg(feature = "std")]
fn version_of(library: &Library) -> Option<crate::Version> {
    // A linker drops a library that nothing refers to, and no export is in all its releases.
    #[cfg(not(any(opened_at_run_time = "nvJitLink", resolved_by_build = "nvJitLink")))]
    {
        unsafe extern "C" {
            #[link_name = concat!("__nvJitLinkCreate_", env!("NVJITLINK_LINKED_MAJOR"), "_0")]
            fn first_of_its_major();
        }
        core::hint::black_box(first_of_its_major as unsafe extern "C" fn());
    }
    let (mut major, mut minor) = (12, 0);
    // SAFETY: each is valid for its one write.
    if unsafe { nvJitLinkVersion(&mut major, &mut minor) } != nvJitLinkResult::NVJITLINK_SUCCESS {
        // Before 12.3 only its exports tell.
        minor = (0..3).rfind(|it| library.has(&std::format!("__nvJitLinkCreate_12_{it}")))?;
    }
    Some(crate::Version { major, minor, patch: 0 })
}
