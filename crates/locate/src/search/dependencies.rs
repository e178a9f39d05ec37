//! Resolves a library's dependencies to files. `load()`, a first call, `load_from` and the build
//! script all go through here.

use std::path::{Path, PathBuf};

use crate::catalog::{Dependency, Entry, Reach};
use crate::choice::rank::Ranking;
use crate::choice::{Candidate, Inspector, Presence, is_of_same_install};
use crate::files::{Disk, Failure, FileKind, LoadErrorKind, binary, name, names, parent, release};
use crate::locations::{Environment, Step, dynamic_loader};

type Result<T> = std::result::Result<T, Failure>;

/// A file with its resolved dependencies.
pub struct Resolved {
    pub file: PathBuf,
    /// The dependencies that the file is linked to. They are opened before it.
    pub linked: Vec<Resolved>,
    pub opened_by_name: Vec<Resolved>,
    pub is_required: bool,
    /// Whether the library that opens it by name would get another file, or none.
    pub needs_opening: bool,
}

impl Resolved {
    fn alone(file: &Path) -> Resolved {
        let (linked, opened_by_name) = Default::default();
        Resolved {
            file: file.into(),
            linked,
            opened_by_name,
            is_required: true,
            needs_opening: true,
        }
    }

    /// Whether the file is linked to a matching library, directly or through others.
    fn is_linked_to(&self, is_it: &dyn Fn(&Resolved) -> bool) -> bool {
        self.linked.iter().any(|it| is_it(it) || it.is_linked_to(is_it))
    }

    /// Returns the direct and indirect dependencies.
    pub fn dependencies(&self) -> Vec<&Resolved> {
        let direct = self.linked.iter().chain(&self.opened_by_name);
        direct.flat_map(|it| it.dependencies().into_iter().chain([it])).collect()
    }
}

pub struct Resolver<'a> {
    pub(super) environment: &'a Environment<'a>,
    /// The ranking of the toolkit's libraries, among which dependencies are chosen.
    pub(super) ranking: Ranking<'a>,
}

impl Resolver<'_> {
    /// Resolves the dependencies of `user`. `unused` are the stems of sub-libraries that the caller
    /// will not need, whose dependencies are left out.
    pub fn resolve(&self, user: &Candidate, unused: &[&str]) -> Result<Resolved> {
        let mut resolved = Resolved::alone(&user.file);
        for needed in needs_of(user, unused) {
            let found = match needed.library() {
                Some(library) if !self.is_yet_to_resolve(&resolved, needed, library) => None,
                Some(library) if needed.is_required => {
                    self.resolve_library(user, needed, library)?
                }
                Some(library) => self.resolve_library(user, needed, library).unwrap_or_default(),
                None => self.resolve_sub_library(user, needed)?,
            };
            match needed.reach {
                Reach::Linked => resolved.linked.extend(found),
                _ => resolved.opened_by_name.extend(found),
            }
        }
        Ok(resolved)
    }

    /// Returns false if this release is not linked to `library`, or already gets it through another
    /// dependency.
    fn is_yet_to_resolve(&self, user: &Resolved, needed: &Dependency, library: &Entry) -> bool {
        let layout = self.environment.layout(FileKind::Shared);
        let is_library =
            |it: &Resolved| names::version_in(name(&it.file), library, layout.target.os).is_some();
        !user.is_linked_to(&is_library)
            && (needed.reach != Reach::Linked
                || release::linked_name(layout, &user.file, library).is_some())
    }

    /// Returns the error for the first required library of `user` that has no suitable copy.
    pub(super) fn missing_library_of(&self, user: &Candidate) -> Option<Failure> {
        let mut required = needs_of(user, &[]).filter(|it| it.is_required);
        required.find_map(|it| self.choose(user, it, it.library()?).err())
    }

    fn resolve_library(
        &self,
        user: &Candidate,
        needed: &Dependency,
        library: &'static Entry,
    ) -> Result<Option<Resolved>> {
        let Some(chosen) = self.choose(user, needed, library)? else { return Ok(None) };
        let (&Dependency { stem, is_required, .. }, soname) = (needed, [chosen.soname.clone()]);
        let needs_opening = chosen.presence == Presence::OnDisk
            && !dynamic_loader::always_resolves_to(
                self.environment,
                stem,
                &soname,
                user.opener(),
                &chosen.file,
            );
        Ok(Some(Resolved { is_required, needs_opening, ..self.resolve(&chosen, &[])? }))
    }

    /// Returns the best copy of `library` that `user` can work with. Returns `None` if the CUDA
    /// version of `user` is not known, or has no such library.
    fn choose(
        &self,
        user: &Candidate,
        needed: &Dependency,
        library: &'static Entry,
    ) -> Result<Option<Candidate>> {
        let Some(major) = user.release.cuda_major.filter(|it| names::exists_in(library, *it))
        else {
            return Ok(None);
        };
        let disk = &self.environment.disk;
        let can_serve =
            |it: &Candidate| it.library == library && it.can_serve(disk, user, needed.versions);
        // The dynamic loader binds a soname to the first copy that has it, whatever its version.
        let sonames = names::of_cuda_major(library, major, self.environment.target.os);
        let has_soname = |it: &Candidate| sonames.contains(&it.soname);
        let mut ranking = self.ranking;
        ranking.major = Some(major);
        let bound = ranking.lowest(&|it| has_soname(it) && it.presence != Presence::OnDisk);
        let best = match bound {
            Some(copy) => Some(copy.clone()).filter(can_serve),
            None => ranking
                .lowest(&can_serve)
                .cloned()
                .or_else(|| self.beside(user, library, major, &can_serve)),
        };
        let closest = || bound.or_else(|| ranking.lowest(&has_soname));
        best.map(Some).ok_or_else(|| unmet(disk, user, library, major, closest()))
    }

    /// As a last resort, looks in the install of `user` and in the wheels beside it.
    fn beside(
        &self,
        user: &Candidate,
        library: &'static Entry,
        major: u32,
        can_serve: &dyn Fn(&Candidate) -> bool,
    ) -> Option<Candidate> {
        let environment = self.environment;
        let layout = environment.layout(FileKind::Shared);
        let mut installs = vec![layout.around(parent(&user.file))];
        if let Some(wheels) = user.file.ancestors().nth(3).filter(|dir| name(dir) == "nvidia") {
            installs.extend([layout.at(&wheels.join(format!("cu{major}"))), layout.at(wheels)]);
        }
        let inspector = Inspector { environment, library, step: Step::Defaults };
        installs.iter().filter_map(|it| inspector.within(it, major)).find(can_serve)
    }

    /// Fails if `user` would open by name a file that is damaged or of another install.
    fn resolve_sub_library(
        &self,
        user: &Candidate,
        needed: &Dependency,
    ) -> Result<Option<Resolved>> {
        let (environment, own) = (self.environment, user.sub_library(needed.stem));
        let mut resolved = own.map(|file| Resolved::alone(file));
        if needed.reach == Reach::Linked {
            return Ok(resolved);
        }
        let names = user.names_of(needed, FileKind::Shared, environment.target.os);
        let opener = user.opener();
        let taken = || {
            names.chunks(1).find_map(|name| {
                dynamic_loader::on_path(environment, name)
                    .or_else(|| dynamic_loader::file_for(environment, needed.stem, name, opener))
            })
        };
        match &mut resolved {
            // `loader::shim` opens it when a function needs it.
            Some(it) if needed.reach == Reach::BehindShim => it.needs_opening = false,
            Some(it) => {
                it.needs_opening = !dynamic_loader::always_resolves_to(
                    environment,
                    needed.stem,
                    &names,
                    opener,
                    &it.file,
                );
                // If it does not open, the library must not get another install's in its place.
                it.is_required = needed.is_required
                    || taken().is_some_and(|file| !is_of_same_install(&file, &it.file));
            }
            None if needed.reach == Reach::BehindShim || !user.library.is_a_shim() => {}
            None => {
                if let Some(file) =
                    taken().filter(|file| !cannot_bind(&environment.disk, file, opener))
                {
                    let reason =
                        format!("it would open {file:?}, which is damaged or of another install");
                    let failure = Failure::damaged(&user.file, &reason);
                    return Err(failure.help(&format!(
                        "or keep {:?} off the dynamic loader's path",
                        parent(&file)
                    )));
                }
            }
        }
        Ok(resolved)
    }
}

/// Returns the error for a `user` that lacks `library`. `closest` is the best copy that will not do.
#[cold]
fn unmet(
    disk: &Disk,
    user: &Candidate,
    library: &Entry,
    major: u32,
    closest: Option<&Candidate>,
) -> Failure {
    let (title, wheel) = (library.title, library.wheel.unwrap_or_default());
    let cause = |problem: &str| {
        let cause = format!("{:?} needs the {title} of CUDA {major}, {problem}", user.file);
        Failure::new(LoadErrorKind::WouldNotLoad, cause)
    };
    let failure = match closest {
        None => cause("which is not installed"),
        Some(copy) => match copy.missing_import(disk, user) {
            Some(symbol) if copy.release.is_compatible_with(Some(major)) => {
                cause(&format!("and {:?} is too old: it lacks {symbol}", copy.file))
            }
            _ => cause(&format!("and {:?} is of another CUDA release", copy.file)),
        },
    };
    let failure =
        failure.help(&format!("run `pip install --upgrade 'cuda-toolkit[{wheel}]=={major}.*'`"));
    match closest.is_some_and(|copy| copy.presence != Presence::OnDisk) {
        true => failure.note(&format!(
            "that copy of {title} is already in the process, so the dynamic loader will take no other"
        )),
        false => failure,
    }
}

/// Returns the dependencies that this copy may use while the program runs.
fn needs_of(user: &Candidate, unused: &[&str]) -> impl Iterator<Item = &'static Dependency> {
    let is_used = |stem: &&str| !unused.contains(stem) && user.sub_library(stem).is_some();
    user.dependencies().filter(move |it| {
        !matches!(it.reach, Reach::LinkedByArchive | Reach::ReadsItsOutput)
            && !unused.contains(&it.stem)
            && (it.needed_by.is_empty() || it.needed_by.iter().any(is_used))
    })
}

/// Whether the dynamic loader will refuse `file`, because it needs a symbol of cuDNN's that `opener`
/// lacks. That is so between most releases, and cuDNN then does without the file.
fn cannot_bind(disk: &Disk, file: &Path, opener: &Path) -> bool {
    let symbols =
        disk.ok(file, binary::imports(file)).zip(disk.ok(opener, binary::exports(opener)));
    let (imports, exports) = symbols.unwrap_or_default();
    imports.iter().any(|symbol| symbol.contains("cudnn") && !exports.contains(symbol))
}
