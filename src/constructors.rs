//! Runs the static constructors in the archives of NVIDIA's compilers if the linker leaves them
//! out.
//!
//! The constructors are in legacy `.ctors` sections, which GNU linkers move to `.init_array`. lld,
//! Rust's default on x86-64 Linux, leaves them where nothing runs them, and NVRTC then recognises
//! no GPU architecture.

use core::hint::black_box;
use core::sync::atomic::{AtomicBool, Ordering};

type Constructor = unsafe extern "C" fn();

/// lld sorts `.ctors` sections by their numeric suffix, and treats no suffix as -1. So the
/// archives' constructors lie between `BEFORE` and `AFTER`, whatever the link order.
#[used]
#[unsafe(link_section = ".ctors.-2")]
static BEFORE: Constructor = nothing;
/// If the linker does handle `.ctors`, this constructor runs before all others.
#[used]
#[unsafe(link_section = ".ctors.65535")]
static AFTER: Constructor = mark_ctors_handled;

#[used]
#[unsafe(link_section = ".init_array")]
pub(crate) static AT_START: Constructor = run_ctors_if_unhandled;

static LINKER_RUNS_CTORS: AtomicBool = AtomicBool::new(false);

extern "C" fn nothing() {}

extern "C" fn mark_ctors_handled() {
    LINKER_RUNS_CTORS.store(true, Ordering::Relaxed);
}

extern "C" fn run_ctors_if_unhandled() {
    if LINKER_RUNS_CTORS.load(Ordering::Relaxed) {
        return;
    }
    // The compiler must not reason about where the linker puts things.
    let [before, after]: [usize; 2] =
        black_box([&raw const BEFORE, &raw const AFTER].map(|place| place.expose_provenance()));
    // `.ctors` runs from its end to its start.
    for place in (before..after).step_by(size_of::<Constructor>()).rev() {
        // SAFETY: the section holds only constructors, which nothing else runs, and this runs once.
        unsafe { core::ptr::with_exposed_provenance::<Constructor>(place).read()() };
    }
}
