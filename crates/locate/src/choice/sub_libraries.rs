//! Finds a library's sub-libraries, which must come from its own install.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use crate::catalog::{Dependency, Reach};
use crate::files::{self, Failure, FileKind, binary, names, parent};
use crate::locations::{Environment, dynamic_loader};

/// `None` means that the library is not linked to the sub-library, unlike NVIDIA's own build.
type Outcome = Result<Option<PathBuf>, Failure>;

/// Returns the file of the sub-library `needed` that `owner` will use.
pub fn find(
    environment: &Environment,
    kind: FileKind,
    owner: &Candidate,
    needed: &Dependency,
) -> Outcome {
    let (disk, os) = (&environment.disk, environment.target.os);
    let mut names = owner.names_of(needed, kind, os);
    let beside = names.iter().find_map(|name| disk.beside(&owner.file, name));
    let lacks = |name: &str| Failure::damaged(&owner.file, &format!("its install lacks {name}"));
    if kind == FileKind::Static {
        return beside.map(Some).ok_or_else(|| lacks(&names[0]));
    }
    let check = |file: PathBuf| check(environment, owner, file);
    if owner.library.is_a_shim() {
        let own = beside.ok_or_else(|| lacks(&names[names.len() - 1]))?;
        // cuDNN first tries file names with a longer version, even if `own` is already open.
        let taken = owner.longer_names_of(needed, os).chunks(1).find_map(|name| {
            dynamic_loader::on_path(environment, name)
                .or_else(|| disk.beside(&own, &name[0]))
                .or_else(|| dynamic_loader::default_file(environment, needed.stem, name))
        });
        return match taken.filter(|it| !is_of_same_install(it, &own)) {
            Some(other) => Err(of_another_install(owner, &other)),
            None => check(own),
        };
    }
    // The dynamic loader binds a name to the library that already has it.
    if let Some(loaded) = environment.process.loaded.iter().find(|it| names.contains(&it.soname)) {
        return check(loaded.file.clone());
    }
    let own = match beside.map(check) {
        Some(outcome) if outcome.as_ref().err().is_none_or(|it| it.is_temporary) => return outcome,
        damaged => damaged,
    };
    // The file says what it is linked to.
    if let Some(linked) = dynamic_loader::elf_dependencies(environment, &owner.file) {
        if needed.reach == Reach::Linked {
            let is_its = |soname: &&String| names::around(soname, needed.stem).is_some();
            names = Vec::from_iter(linked.needed.iter().find(is_its).cloned());
        }
    }
    let elsewhere = dynamic_loader::file_for(environment, needed.stem, &names, &owner.file);
    match (elsewhere.map(check), own) {
        (Some(Ok(file)), _) => Ok(file),
        (_, Some(failure)) | (Some(failure), _) => failure,
        _ if names.is_empty() => Ok(None),
        _ => Err(lacks(if let [name] = &names[..] { name } else { needed.stem })),
    }
}

/// Refuses a shim if the process has a sub-library of another install. Those are never unloaded.
pub fn ensure_none_is_foreign(environment: &Environment, owner: &Candidate) -> Result<(), Failure> {
    let is_own = |file: &Path| owner.files().any(|own| is_of_same_install(file, own));
    let mut loaded = environment.process.loaded_sub_libraries.iter();
    let foreign = loaded.find(|file| owner.library.is_a_shim() && !is_own(file));
    foreign.map_or(Ok(()), |file| Err(of_another_install(owner, file)))
}

/// Files in one directory are one install, even where `cp` has turned its links into copies.
pub fn is_of_same_install(a: &Path, b: &Path) -> bool {
    files::is_same(parent(a), parent(b)) || files::is_same(a, b)
}

fn of_another_install(owner: &Candidate, file: &Path) -> Failure {
    let reason = format!("it would use {file:?}, which is a sub-library of another install");
    let help = format!(
        "use one install: remove {:?} from the dynamic loader's path, or load the library from there",
        parent(file)
    );
    Failure::unusable(&owner.file, &reason).help(&help)
}

/// Refuses a sub-library that is damaged, or that lies beside another copy of its library.
fn check(environment: &Environment, owner: &Candidate, file: PathBuf) -> Outcome {
    let is_apart = parent(&file) != parent(&owner.file);
    let copy = is_apart.then(|| environment.disk.beside(&file, &owner.soname)).flatten();
    if copy.is_some_and(|copy| !files::is_same(&copy, &owner.file)) {
        return Err(of_another_install(owner, &file));
    }
    binary::shared_library(&file, environment.target.os)
        .map_err(|error| Failure::from_io(&file, error))?;
    Ok(Some(file))
}
