//! The ways to come by a library: it is already loaded, it is sought, or the caller names its file.

use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use locate::catalog::Entry;
use locate::open::{self, Opened};
use locate::{Environment, Form, LoadErrorKind, Loaded, NotFound, Purpose, Search};

use super::process::{self, trace};

pub(super) fn loaded(library: &'static Entry) -> Result<Opened, NotFound> {
    let all: Vec<Loaded> = process::loaded(library.family);
    let copies = all.iter().filter(|copy| copy.library == library);
    let copy: &Loaded = copies.min_by_key(|copy| !copy.is_linked).ok_or_else(|| {
        would_not_load("it was linked as a shared library, but is not in this process".into())
    })?;
    trace(library, &|| format!("{:?} (already loaded)", copy.file));
    open::loaded(library, &copy.file, copy.release())
        .map_err(|reason| would_not_load(format!("{:?}: {reason}", copy.file)))
}

pub(super) fn search(library: &'static Entry, purpose: Purpose) -> Result<Opened, NotFound> {
    with_search(library, &|search| match search.open(library, purpose) {
        Ok(opened) => {
            trace(library, &|| search.trace(library));
            Ok(opened)
        }
        Err(error) => {
            let _keeps_it_loaded: libloading::Library =
                search.ask_system_loader(library).ok_or(error)?;
            loaded(library)
        }
    })
}

pub(super) fn named(library: &'static Entry, path: &Path) -> Result<Opened, NotFound> {
    let opened: Opened = with_search(library, &|search| search.open_file(library, path))?;
    trace(library, &|| format!("{:?} (given to `load_from`)", opened.path));
    Ok(opened)
}

fn with_search(
    library: &'static Entry,
    task: &dyn Fn(&mut Search) -> Result<Opened, NotFound>,
) -> Result<Opened, NotFound> {
    // A static glibc does have `dlopen`, but the library's first call into its own libc crashes.
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) {
        return Err(would_not_load(
            "this program has a statically linked C library, so it cannot use shared libraries. \
             Build it with `-C target-feature=-crt-static`."
                .into(),
        ));
    }
    let environment: Environment = process::environment(library.family);
    let enabled = process::BUILT.iter().map(|built| built.library);
    let wanted: Vec<&Entry> = enabled.filter(|other| other.family == library.family).collect();
    task(&mut Search::new(&environment, Form::Shared, &wanted))
}

fn would_not_load(report: String) -> NotFound {
    NotFound { kind: LoadErrorKind::WouldNotLoad, report }
}
