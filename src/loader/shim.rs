//! Reaches cuDNN's functions in its sub-libraries, each of which is opened when a call first needs it.
//!
//! The shim `libcudnn` only says which functions the release has. A call through it would take a
//! sub-library from any install, and older releases end the process if one is missing.

use core::ffi::c_void;
use std::boxed::Box;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::vec::Vec;
use std::{format, vec};

use locate::catalog::{PRECOMPILED, Reach};
use locate::choice::Candidate;
use locate::files::{Failure, FileKind, binary, names};
use locate::search::{self, Opened, Search};

use super::library::{Exports, Unavailable};
use super::process;

pub(super) fn exports_of(opened: Opened) -> Exports {
    let shim = Shim::new(opened);
    Exports::BehindShim(Box::new(move |symbol| shim.address(symbol)))
}

struct Shim {
    handle: libloading::Library,
    candidate: Candidate,
    /// The sub-libraries that have functions, each listed after those that it is linked to.
    sub_libraries: Vec<SubLibrary>,
}

struct SubLibrary {
    stem: &'static str,
    file: PathBuf,
    handle: OnceLock<libloading::Library>,
    /// Whether the libraries that its computations open by name have been resolved.
    can_compute: AtomicBool,
}

impl Shim {
    fn new(Opened { handle, candidate, .. }: Opened) -> Shim {
        let behind = candidate.dependencies().filter(|it| it.reach == Reach::BehindShim);
        let sub_libraries = behind.filter_map(|needed| {
            let (stem, file) = (needed.stem, candidate.sub_library(needed.stem)?.clone());
            Some(SubLibrary { stem, file, handle: OnceLock::new(), can_compute: false.into() })
        });
        Shim { handle, sub_libraries: sub_libraries.collect(), candidate }
    }

    fn address(&self, symbol: &str) -> Result<*mut c_void, Unavailable> {
        search::address(&self.handle, symbol).ok_or(Unavailable::Permanently)?;
        self.reach(symbol).map_err(|why| {
            process::trace(self.candidate.library, &|| {
                vec![format!("{symbol} cannot be called: {}", why.message())]
            });
            if why.is_temporary { Unavailable::Temporarily } else { Unavailable::Permanently }
        })
    }

    fn reach(&self, symbol: &str) -> Result<*mut c_void, Failure> {
        for (index, it) in self.sub_libraries.iter().enumerate() {
            // The first is open already. The others are read, so that only the right one is opened.
            let is_open = index == 0 || it.handle.get().is_some();
            let exports =
                || binary::exports(&it.file).map_err(|why| Failure::from_io(&it.file, why));
            if !is_open && !exports()?.iter().any(|export| export == symbol) {
                continue;
            }
            if let Some(address) = search::address(self.open(it)?, symbol) {
                if may_compute(symbol, index == 0) && !it.can_compute.load(Ordering::Acquire) {
                    self.prepare_computations(it)?;
                    it.can_compute.store(true, Ordering::Release);
                }
                return Ok(address);
            }
        }
        Err(self.lacks("the sub-library that has this function"))
    }

    /// Opens a sub-library. No lock is held, because its initialiser may call back into this crate.
    fn open<'a>(&self, it: &'a SubLibrary) -> Result<&'a libloading::Library, Failure> {
        if let Some(handle) = it.handle.get() {
            return Ok(handle);
        }
        // The dynamic loader could bind the sub-libraries that it is linked to in another install.
        for needed in self.linked_sub_libraries(&it.file)? {
            let own = self.sub_libraries.iter().find(|it| it.stem == needed);
            self.open(own.ok_or_else(|| self.lacks(needed))?)?;
        }
        let handle = search::open_file(&it.file)?;
        if it.file != self.sub_libraries[0].file {
            process::trace(self.candidate.library, &|| vec![search::trace_line(&it.file)]);
        }
        Ok(it.handle.get_or_init(|| handle))
    }

    fn linked_sub_libraries(&self, file: &Path) -> Result<Vec<&'static str>, Failure> {
        let sonames = binary::dependencies(file).map_err(|why| Failure::from_io(file, why))?.needed;
        let stems = self.candidate.library.sub_libraries().map(|it| it.stem);
        Ok(stems
            .filter(|stem| sonames.iter().any(|it| names::around(it, stem).is_some()))
            .collect())
    }

    /// cuDNN opens its engines, cuBLASLt and NVRTC by name, and ends the process without cuBLASLt.
    fn prepare_computations(&self, caller: &SubLibrary) -> Result<(), Failure> {
        let others = self.sub_libraries.iter().map(|it| it.stem).filter(|it| *it != caller.stem);
        let is_jit_only =
            process::variable("CUDNN_LIB_CONFIG").is_some_and(|it| it == "GRAPH_JIT_ONLY");
        let unused: Vec<&str> = others.chain(is_jit_only.then_some(PRECOMPILED)).collect();
        let mut candidate: Candidate = self.candidate.clone();
        candidate.release.cuda_major = candidate.release.cuda_major.or_else(|| self.cuda_major());

        let environment = process::environment(candidate.library);
        let search = Search::new(&environment, FileKind::Shared, &[candidate.library])?;
        for line in search.open_named_dependencies(&candidate, &unused)? {
            process::trace(candidate.library, &|| vec![line.clone()]);
        }
        Ok(())
    }

    /// Asks cuDNN for its CUDA major version. The JIT package lacks the file that the search reads it from.
    fn cuda_major(&self) -> Option<u32> {
        let address =
            search::address(self.sub_libraries.first()?.handle.get()?, "cudnnGetCudartVersion")?;
        // SAFETY: this is the function's signature, and it has no conditions.
        let version =
            unsafe { core::mem::transmute::<*mut c_void, extern "C" fn() -> usize>(address)() };
        Some(version as u32 / 1000)
    }

    fn lacks(&self, what: &str) -> Failure {
        Failure::damaged(&self.candidate.file, &format!("its install lacks {what}"))
    }
}

/// Words in the names of functions that may compute, whatever else their names have.
const COMPUTING: [&str; 5] = ["Backend", "Plan", "Folded", "RNN", "Attn"];
/// Words in the names of the legacy API's functions that only fill or read a descriptor.
const DESCRIBING: [&str; 6] =
    ["Descriptor", "SizeInBytes", "OutputDim", "MathType", "GroupCount", "VersionCheck"];

/// Whether a call may make cuDNN open other libraries by name.
fn may_compute(function: &str, is_in_graph: bool) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| function.contains(word));
    has(&COMPUTING) || !is_in_graph && !has(&DESCRIBING)
}
