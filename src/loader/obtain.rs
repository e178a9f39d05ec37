//! The ways to come by a library: it is linked, it is sought, or the caller names its file.

use std::format;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use locate::catalog::Entry;
use locate::open::{self, Opened};
use locate::{Environment, Form, LoadErrorKind, Loaded, NotFound, Search};

use super::process::{self, trace};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// A library that is too new is an error, and stays closed so that another can still be named.
    Load,
    /// It is opened, and gives its own status.
    Call,
}

pub(super) fn linked(library: &'static Entry) -> Result<Opened, NotFound> {
    let loaded: Vec<Loaded> = process::loaded(library.family);
    let copies = loaded.iter().filter(|copy| copy.library == library);
    let copy: &Loaded = copies.min_by_key(|copy| !copy.is_linked).ok_or_else(|| {
        would_not_load("it was linked as a shared library, but is not in this process".into())
    })?;
    trace(library, &|| format!("{:?} (already loaded)", copy.file));
    open::loaded(library, &copy.file, copy.release())
        .map_err(|reason| would_not_load(format!("{:?}: {reason}", copy.file)))
}

/// The best file that opens, and the error for `load()` if its release is too new to run.
pub(super) fn search(
    library: &'static Entry,
    purpose: Purpose,
) -> Result<(Opened, Option<NotFound>), NotFound> {
    with_search(library, &mut |search| {
        let may_open =
            |search: &Search| purpose == Purpose::Call || search.too_new(library).is_none();
        match search.open_if(library, &may_open) {
            Some(opened) => {
                trace(library, &|| search.trace(library));
                Ok((opened, search.too_new(library)))
            }
            None => match search.ask_system_loader(library) {
                Some(_keeps_it_loaded) => Ok((linked(library)?, None)),
                None => Err(search.too_new(library).unwrap_or_else(|| search.not_found(library))),
            },
        }
    })
}

pub(super) fn named(library: &'static Entry, path: &Path) -> Result<Opened, NotFound> {
    let opened: Opened = with_search(library, &mut |search| search.open_file(library, path))?;
    trace(library, &|| format!("{:?} (given to `load_from`)", opened.path));
    Ok(opened)
}

fn with_search<T>(
    library: &'static Entry,
    task: &mut dyn FnMut(&mut Search) -> Result<T, NotFound>,
) -> Result<T, NotFound> {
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
