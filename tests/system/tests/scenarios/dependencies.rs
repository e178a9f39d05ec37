//! The resolver, on a library that is linked to another and needs a recent enough one, as cuSPARSE is
//! to nvJitLink.

use std::ffi::OsString;

use locate::catalog::{Dependency, Entry, NVJITLINK, NVRTC, Reach, Versions};
use locate::files::FileKind;
use locate::places::{Environment, Loaded, Process};
use locate::search::Search;

use crate::cufft_and_nvjitlink::nvjitlink;
use crate::driver_and_nvrtc::nvrtc;
use crate::machine::{Machine, Text};

/// It has NVRTC's files, which are of CUDA 12.4 here.
static USER: Entry = Entry {
    dependencies: &[
        Dependency::required("nvrtc-builtins", Reach::OpenedWithMinor, Versions::SameInstall),
        Dependency::required("nvJitLink", Reach::Linked, Versions::AtLeastSameMinor),
    ],
    status: None,
    files: locate::catalog::Files { ..NVRTC.files },
    ..NVRTC
};

/// The file that is opened before the library, or the error.
fn linked(machine: &Machine, loaded: Option<&str>) -> Text {
    let variable = |name: &str| -> Option<OsString> {
        let dir = match name {
            "GPU_COMPUTE_SYS_SYSROOT" => "",
            "LD_LIBRARY_PATH" => "old",
            "CUDA_PATH" => "own",
            _ => return None,
        };
        Some(machine.path(dir).into())
    };
    let loaded = loaded.map(|dir| {
        let soname = "libnvJitLink.so.12".to_owned();
        Loaded {
            library: &NVJITLINK,
            file: machine.path(dir).join(&soname),
            soname,
            is_linked: false,
        }
    });
    let process = Process { loaded: Vec::from_iter(loaded), ..Process::default() };
    let environment = Environment::of_host(&variable, process);
    let search = Search::new(&environment, FileKind::Shared, &[&USER]).ok().unwrap();
    machine.text(
        match search.resolver().resolve(search.find(&USER).ok().unwrap().0, &[]) {
            Ok(resolved) => resolved.linked[0].file.display().to_string(),
            Err(failure) => failure.report,
        }
        .as_bytes(),
    )
}

#[test]
fn a_linked_dependency_is_the_first_that_is_new_enough_and_an_older_one_in_the_process_is_named() {
    let machine = Machine::new("linked-dependency");
    nvrtc(&machine, "own/lib", 12);
    nvjitlink(&machine, "old", 12, 3);
    linked(&machine, None).has("it needs the nvJitLink of CUDA 12");
    nvjitlink(&machine, "usr/lib", 12, 9);
    linked(&machine, None).has("~/usr/lib/libnvJitLink.so.12");
    linked(&machine, Some("old"))
        .has("~/old/libnvJitLink.so.12\" is in the process, and is too old");
}
