//! Runs the static constructors of NVRTC's archives, if the linker does not see to it.
//!
//! They are in the old `.ctors` sections. GNU's linkers move those to `.init_array`. lld, which is
//! Rust's default on x86-64 Linux, leaves them where nothing runs them, and NVRTC then knows no GPU.

use core::hint::black_box;

type Constructor = unsafe extern "C" fn();

/// This crate is linked before the archives, and lld puts numbered sections after plain ones. So
/// the archives' constructors lie between these two.
#[used]
#[unsafe(link_section = ".ctors")]
static BEFORE: Constructor = nothing;
#[used]
#[unsafe(link_section = ".ctors.65535")]
static AFTER: Constructor = nothing;

#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: Constructor = run_if_left_out;

unsafe extern "C" {
    static __init_array_start: Constructor;
    static __init_array_end: Constructor;
}

extern "C" fn nothing() {}

extern "C" fn run_if_left_out() {
    // The compiler must not reason about where the linker puts things.
    let [before, after, start, end]: [usize; 4] = black_box(
        [
            &raw const BEFORE,
            &raw const AFTER,
            &raw const __init_array_start,
            &raw const __init_array_end,
        ]
        .map(|place| place.expose_provenance()),
    );
    if (start..end).contains(&before) {
        return;
    }
    // `.ctors` runs from its end to its start.
    for place in (before..after).step_by(size_of::<Constructor>()).rev() {
        // SAFETY: the section holds only constructors, which nothing else runs, and this runs once.
        unsafe { core::ptr::with_exposed_provenance::<Constructor>(place).read()() };
    }
}
