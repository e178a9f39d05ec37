//! The ways to come by a library: adopt the process's copy, open the build's choice, or search.

use std::format;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::vec::Vec;

use super::open::{Handles, Opened, check, open_builtins, open_chosen, open_with_siblings};
use super::os;
use super::process::{self, TARGET, trace};
use crate::catalog::{Entry, Family};
use crate::locate::{
    self, Environment, Form, LoadErrorKind, Machine, NotFound, Os, Resident, Search, ThisMachine,
    files, system,
};

/// What the build chose. An `auto` build gives the first two if it did not link the file.
pub(crate) struct Built {
    pub(crate) soname: Option<&'static str>,
    pub(crate) file: Option<&'static str>,
    pub(crate) cuda_major: Option<&'static str>,
}

impl Built {
    pub(super) fn cuda_major(&self) -> Option<u32> {
        self.cuda_major?.parse().ok()
    }
}

pub(super) fn linked(library: &'static Entry) -> Result<Opened, NotFound> {
    match process::residents(library.family).iter().find(|it| it.library == library) {
        Some(resident) => adopt(resident),
        None => Err(would_not_load(
            "it was linked as a shared library, but is not in this process".into(),
        )),
    }
}

pub(super) fn first_use(library: &'static Entry, built: &Built) -> Result<Opened, NotFound> {
    ensure_system_loader()?;
    let residents: Vec<Resident> = process::residents(library.family);
    let environment: Environment = process::environment(&residents);
    if let Some(resident) = environment.resident(library) {
        return adopt(resident);
    }
    let machine = ThisMachine::new(&environment, true);
    let mut failures = String::new();
    for (file, origin) in &built_files(library, built, &environment, &machine) {
        match check(file)
            .and_then(|()| open_chosen(library, file, built.cuda_major(), &environment))
        {
            Ok(opened) => {
                trace(library, &|| format!("{file:?} ({origin})"));
                return Ok(opened);
            }
            Err(reason) => failures += &format!("{file:?} ({origin}) does not load: {reason}\n"),
        }
    }
    search(library, &environment, &machine).map_err(|error| match failures.is_empty() {
        true => error,
        false => would_not_load(failures + &error.report),
    })
}

pub(super) fn named(library: &'static Entry, path: &Path) -> Result<Opened, NotFound> {
    ensure_system_loader()?;
    let fail = |kind: LoadErrorKind, reason: &str| NotFound {
        kind,
        report: format!("{path:?}: {reason}"),
    };
    let path: PathBuf = match std::path::absolute(path).and_then(|it| it.metadata().map(|_| it)) {
        Ok(path) => path,
        Err(error) => return Err(fail(LoadErrorKind::Misconfigured, &error.to_string())),
    };
    let residents: Vec<Resident> = process::residents(library.family);
    let cuda_major: Option<u32> = process::cuda_major_of(library, &path);
    let handles: Handles = check(&path)
        .and_then(|()| {
            open_with_siblings(library, &path, cuda_major, &process::environment(&residents))
        })
        .map_err(|reason| fail(LoadErrorKind::WouldNotLoad, &reason))?;
    let entry_point: &str = library.entry_point;
    if !process::is_named(library, &path) && locate::address(&handles.own, entry_point).is_none() {
        let reason = format!("it has no {entry_point}, so it is some other library");
        return Err(fail(LoadErrorKind::Misconfigured, &reason));
    }
    trace(library, &|| format!("{path:?} (given to `load_from`)"));
    Ok(handles.keep(path, cuda_major))
}

fn adopt(Resident { library, file, cuda_major, .. }: &Resident) -> Result<Opened, NotFound> {
    let own = os::open(file).map_err(|reason| would_not_load(format!("{file:?}: {reason}")))?;
    // Whoever opened it may have seen to its builtins in another way.
    let siblings = open_builtins(library, file, *cuda_major).unwrap_or_default();
    trace(library, &|| format!("{file:?} (already in the process)"));
    Ok(Handles { own, siblings: siblings.into_iter().collect() }.keep(file.clone(), *cuda_major))
}

/// What a linked program would get, and then the file that the build chose.
fn built_files(
    library: &'static Entry,
    built: &Built,
    environment: &Environment,
    machine: &dyn Machine,
) -> Vec<(PathBuf, &'static str)> {
    let mut list: Vec<(PathBuf, &str)> = Vec::new();
    let fits = |major: Option<u32>| {
        major.is_none() || built.cuda_major().is_none() || major == built.cuda_major()
    };
    let Some(soname) = built.soname.filter(|_| fits(environment.cuda_major())) else { return list };
    // cuRAND has one soname for all majors, and 11.0 to 11.8 share theirs.
    let is_alike =
        |file: &PathBuf| match locate::inspect_shared(process::LAYOUT, library, file, false) {
            Ok(release) => release.is_supported && fits(release.cuda_major),
            Err(_) => false,
        };
    if let Some(file) = system::gives(environment, library, soname).filter(is_alike) {
        list.push((file, "what the system loader gives"));
    }
    if let Some(file) = built.file.map(Path::new).filter(|file| file.exists()) {
        list.push((file.to_path_buf(), "the build's choice"));
    }
    if let ([(given, _), (chosen, _)], Family::OpenCl) = (list.as_slice(), library.family) {
        let is_default =
            system::gives_unaided(environment, library, soname).as_ref() == Some(given);
        if is_default && !files::is_same(given, chosen) && !machine.sees_platforms(given) {
            list.swap(0, 1);
        }
    }
    list
}

fn search(
    library: &'static Entry,
    environment: &Environment,
    machine: &dyn Machine,
) -> Result<Opened, NotFound> {
    let mut search =
        Search::new(environment, machine, Form::Shared, &locate::enabled(library.family));
    let mut opened: Option<Opened> = None;
    let outcome = search.find(library, &mut |file, cuda_major| {
        opened = Some(open_chosen(library, file, cuda_major, environment)?);
        Ok(())
    });
    match outcome {
        Ok(found) => trace(library, &|| search.trace(library, &found)),
        Err(error) => return by_bare_name(library, environment, error.kind).ok_or(error),
    }
    opened.ok_or_else(|| would_not_load(String::new()))
}

/// Android, musl and the BSDs have places that only their loaders know. CUDA runs on none of them.
fn by_bare_name(
    library: &'static Entry,
    environment: &Environment,
    kind: LoadErrorKind,
) -> Option<Opened> {
    let is_opaque: bool = TARGET.os == Os::Elf && !cfg!(target_env = "gnu");
    if !is_opaque || library.family != Family::OpenCl || kind != LoadErrorKind::NotInstalled {
        return None;
    }
    // The loader would follow a relative entry to the current directory.
    let listed: Option<PathBuf> = environment.path(TARGET.loader_variable());
    if listed.is_some_and(|list| std::env::split_paths(&list).any(|dir| dir.is_relative())) {
        return None;
    }
    let own = library.files.sonames.iter().find_map(|soname| os::open(Path::new(soname)).ok())?;
    let path: PathBuf = os::file_of(locate::address(&own, library.entry_point)?)?;
    trace(library, &|| format!("{path:?} (what the system loader gives)"));
    Some(Handles { own, siblings: Vec::new() }.keep(path, None))
}

/// A static glibc does have `dlopen`, but the library's first call into its own libc crashes.
fn ensure_system_loader() -> Result<(), NotFound> {
    if cfg!(all(target_os = "linux", target_feature = "crt-static")) {
        return Err(would_not_load(
            "this program has a statically linked C library, so it cannot use shared libraries. \
             Build it with `-C target-feature=-crt-static`."
                .into(),
        ));
    }
    Ok(())
}

fn would_not_load(report: String) -> NotFound {
    NotFound { kind: LoadErrorKind::WouldNotLoad, report }
}
