//! Finds the parts of a library. They come from its own install, or it is no candidate.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use crate::catalog::{Part, Reach};
use crate::files::{self, Disk, Failure, FileKind, Os, binary, name, names, parent};
use crate::places::{Environment, system_loader};

/// `None` for a library that is older than the part, or is not linked to it as NVIDIA's own is.
type Outcome = Result<Option<PathBuf>, Failure>;

/// The file of `part` that `owner` will run on.
pub fn find(environment: &Environment, kind: FileKind, owner: &Candidate, part: &Part) -> Outcome {
    let (disk, os) = (&environment.disk, environment.target.os);
    let mut names = names_of(part, owner, kind, os);
    let beside = names.iter().find_map(|name| disk.beside(&owner.file, name));
    let lacks = |name: &str| {
        Failure::broken(&owner.file, &format!("its install lacks {name}; install it again"))
    };
    if kind == FileKind::Static {
        return beside.map(Some).ok_or_else(|| lacks(&names[0]));
    }
    let check = |file: PathBuf| check(disk, os, owner, file);
    if let (Reach::OpenedSince(since), true) = (part.reach, owner.library.is_a_front()) {
        let Some(own) = beside else {
            let is_older = owner.release.version.unwrap_or_default() < since;
            return if is_older { Ok(None) } else { Err(lacks(&names[1])) };
        };
        let loaded = environment.process.loaded_parts.iter().find(|it| names.contains(&it.0));
        return match by_longer_name(environment, owner, part, &own)
            .or(loaded.map(|it| it.1.clone()))
        {
            Some(other) if !files::is_same(&other, &own) => Err(of_another_install(owner, &other)),
            _ => check(own),
        };
    }
    // The system loader binds a name to the library that already has it.
    if let Some(loaded) = environment.process.loaded.iter().find(|it| names.contains(&it.soname)) {
        return check(loaded.file.clone());
    }
    let own = match beside.map(check) {
        Some(outcome) if outcome.as_ref().err().is_none_or(|it| it.is_temporary) => return outcome,
        damaged => damaged,
    };
    // The file says what it is linked to, and where it looks.
    let read = || disk.ok(&owner.file, binary::dependencies(&owner.file));
    let mut runpath = String::new();
    if let Some(linked) = (os == Os::Elf).then(read).flatten() {
        runpath = linked.runpath;
        if part.reach == Reach::Linked {
            let is_its = |soname: &&String| names::around(soname, part.stem).is_some();
            names = Vec::from_iter(linked.needed.iter().find(is_its).cloned());
        }
    }
    let elsewhere = system_loader::gives(environment, part.stem, &names, &owner.file, &runpath);
    match (elsewhere.map(check), own) {
        (Some(Ok(file)), _) => Ok(file),
        (_, Some(failure)) | (Some(failure), _) => failure,
        _ if names.is_empty() => Ok(None),
        _ => Err(lacks(part.stem)),
    }
}

/// What the library gets for the names that it tries before the soname. Opening `own` first does
/// not change that.
fn by_longer_name(
    environment: &Environment,
    owner: &Candidate,
    part: &Part,
    own: &Path,
) -> Option<PathBuf> {
    let [major, minor, patch] =
        owner.release.version.filter(|_| environment.target.os == Os::Elf)?;
    let short = format!("lib{}.so.{major}.{minor}", part.stem);
    [[format!("{short}.{patch}")], [short]].iter().find_map(|name| {
        system_loader::on_path(environment, name)
            .or_else(|| environment.disk.beside(own, &name[0]))
            .or_else(|| system_loader::gives_unaided(environment, part.stem, name))
    })
}

fn of_another_install(owner: &Candidate, part: &Path) -> Failure {
    let reason = format!("it would run on {part:?}, which is a part of another install");
    Failure::broken(&owner.file, &reason)
}

/// What the part may be called, best first.
fn names_of(part: &Part, owner: &Candidate, kind: FileKind, os: Os) -> Vec<String> {
    let Candidate { library, file, soname, release, .. } = owner;
    if kind == FileKind::Static {
        return vec![names::archive(&format!("{}_static", part.stem), os)];
    }
    if part.reach != Reach::OpenedWithMinor {
        let like = |own: &str| names::of_part(own, library, part.stem);
        return vec![like(name(file)), like(soname)];
    }
    let minors = release.version.map_or(names::MINORS, |[_, minor, _]| minor..minor + 1);
    let major = release.cuda_major.unwrap_or_default();
    minors.rev().map(|minor| names::with_minor(part, major, minor, os)).collect()
}

/// Refuses a part that is damaged, or that lies beside another copy of its library.
fn check(disk: &Disk, os: Os, owner: &Candidate, part: PathBuf) -> Outcome {
    let copy = (parent(&part) != parent(&owner.file)).then(|| disk.beside(&part, &owner.soname));
    if copy.flatten().is_some_and(|copy| !files::is_same(&copy, &owner.file)) {
        return Err(of_another_install(owner, &part));
    }
    binary::shared_library(&part, os).map_err(|error| Failure::of_system(&part, error))?;
    Ok(Some(part))
}
