//! Tells the crate's source how each library is reached.

use locate::catalog::{CUDA_MAJORS, Entry, LIBRARIES, Provider};
use locate::files::Os;

use crate::cargo;
use crate::config::{Config, Mode};
use crate::plan::Library;

pub fn set(config: &Config, libraries: &[Library]) {
    let stems: String = LIBRARIES.iter().map(|entry| format!("{:?},", entry.stem)).collect();
    let by_stem = |name: &str, holds: &dyn Fn(&Library) -> bool| {
        cargo::directive("rustc-check-cfg", &format!("cfg({name}, values({stems}))"));
        for Library { entry: Entry { stem, .. }, .. } in libraries.iter().filter(|it| holds(it)) {
            cargo::directive("rustc-cfg", &format!("{name}={stem:?}"));
        }
    };
    by_stem("opened_at_run_time", &Library::is_opened_at_run_time);
    by_stem("resolved_by_build", &|it| it.is_resolved_by_build);
    let has_ctors_sections = |it: &Library| {
        it.mode == Mode::Static
            && it.entry.files.archive.has_ctors_sections
            && config.target.os == Os::Elf
    };
    by_stem("old_constructors", &has_ctors_sections);

    for Library { entry, found, .. } in libraries.iter().filter(|it| !it.is_opened_at_run_time()) {
        let major = found.as_ref().and_then(|it| it.release.cuda_major).unwrap_or(CUDA_MAJORS[0]);
        cargo::directive("rustc-env", &format!("{}_LINKED_MAJOR={major}", entry.prefix));
    }

    let if_any = |name: &str, holds: &dyn Fn(&Library) -> bool| {
        cargo::directive("rustc-check-cfg", &format!("cfg({name})"));
        if libraries.iter().any(holds) {
            cargo::directive("rustc-cfg", name);
        }
    };
    // `bindgen.rs` sets it.
    cargo::directive("rustc-check-cfg", "cfg(generated)");
    if_any("any_library", &|_| true);
    if_any("any_cuda_library", &|it| it.entry.provider != Provider::OpenCl);
    if_any("any_old_constructors", &has_ctors_sections);
    if_any("runtime_table", &|it| it.has_runtime_table);
    if_any("any_call_can_fail", &|it| it.is_opened_at_run_time() || it.entry.is_routed);
    if_any("any_call_asks_the_loader", &|it| {
        cfg!(feature = "std")
            && (it.is_opened_at_run_time() || it.entry.is_routed && !it.is_resolved_by_build)
    });
}
