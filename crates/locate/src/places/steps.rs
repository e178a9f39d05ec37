//! The order of the search. A test compares it with the manual's table.

use std::path::Path;

use super::environment::{Environment, LINK_FOLDER_MARK, Loaded};
use super::list::Origin::{self, DefaultDirectory, Described, Variable};
use super::list::{Places, Step};
use super::{memory, python, system_loader};
use crate::catalog::{Entry, Provider};
use crate::files::{self, FileKind, Install, OPENCL_FRAMEWORK, Os, name, names, parent};

/// The variables that name a CUDA toolkit, strongest first.
pub const ROOT_VARIABLES: [&str; 3] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"];

const AROUND_LOADED: Origin = Described("around a loaded library");

type AddPlaces = fn(&mut Places);

#[rustfmt::skip]
pub static STEPS: [(Step, AddPlaces, &str); 8] = [
    (Step::Loaded, loaded, "A copy that is already in the process"),
    (Step::LibDir, lib_dirs, "`*_LIB_DIR`"),
    (Step::Python, python::running, "The packages of the Python that this crate runs in"),
    (Step::NamedInstall, named_installs, "The library's own root; the installs around steps 1 and 2; `CUDA_PATH`, `CUDA_HOME`, `CUDA_ROOT`"),
    (Step::ActiveEnvironment, python::active, "`VIRTUAL_ENV`, `CONDA_PREFIX`"),
    (Step::LoaderPath, loader_path, "The system loader's path"),
    (Step::Build, build, "The file that an `auto` build found"),
    (Step::Usual, usual, "Modules' variables, the default directories, the loader's cache, Python's user packages"),
];

/// The places of each step that applies.
pub fn walk<'a>(
    environment: &'a Environment,
    kind: FileKind,
    wanted: Vec<&'static Entry>,
    needed: &[&'static Entry],
) -> Places<'a> {
    let mut places = Places::new(environment, kind, wanted, needed);
    for (step, add_places, _) in STEPS {
        let is_toolkits =
            matches!(step, Step::Python | Step::NamedInstall | Step::ActiveEnvironment);
        if !(is_toolkits && places.is_for_driver()) {
            places.step = step;
            add_places(&mut places);
        }
    }
    places
}

/// For the steps that know their files, and so have no folders.
fn add_bare(places: &mut Places, origin: &'static str) {
    places.push(Path::new(""), Described(origin), Install { root: "".into(), dirs: Vec::new() });
}

fn loaded(places: &mut Places) {
    add_bare(places, "already loaded");
}

fn build(places: &mut Places) {
    add_bare(places, "found by the build");
}

fn lib_dirs(places: &mut Places) {
    let (layout, mut variables) = (places.layout, Vec::new());
    // A sub-library shares the variable of its library.
    for variable in places.searched_for.clone().iter().map(|it| names::variable(it, layout.kind)) {
        if !variables.contains(&variable) {
            variables.push(variable);
            if let Some(dir) = places.folder(variable) {
                places.push(&dir, Variable(variable), layout.around(&dir));
            }
        }
    }
}

fn named_installs(places: &mut Places) {
    let (environment, mut provider, mut others) =
        (places.environment, places.provider(), places.wanted.clone());
    if let Some(add_on) = places.wanted[0].add_on() {
        for file in &environment.process.loaded_sub_libraries {
            places.add_around(parent(file), AROUND_LOADED);
        }
        for &variable in add_on.roots {
            for root in places.add_named_by(variable).iter() {
                add_on
                    .subfolders
                    .iter()
                    .for_each(|it| places.add_root(&root.join(it), Variable(variable)));
            }
        }
        (provider, others) = (Provider::Toolkit, environment.toolkit_libraries());
    }
    for copy in environment.process.loaded.iter().filter(|it| it.library.provider == provider) {
        if is_users_choice(environment, copy) && !copy.release(places.layout).is_unknown_major {
            places.add_around(parent(&copy.file), AROUND_LOADED);
        }
    }
    for library in others {
        if let Some(dir) = environment.path(names::variable(library, places.layout.kind)) {
            places.add_around(&dir, Described("around a `*_LIB_DIR`"));
        }
    }
    if places.provider() == Provider::Toolkit && places.layout.kind != FileKind::Header {
        let add_ons = environment.libraries.iter().filter(|it| it.add_on().is_some());
        add_ons.filter(|it| !it.dependencies.is_empty()).for_each(|it| beside_named(places, it));
    }
    for variable in ROOT_VARIABLES {
        places.add_named_by(variable);
    }
}

/// What a search or an `auto` build picked says nothing of what the user wants.
fn is_users_choice(environment: &Environment, copy: &Loaded) -> bool {
    let is_builds = copy.is_linked && !environment.process.build_files.is_empty();
    !is_builds && !memory::was_chosen(&copy.file)
}

/// The directories in which the user has named an add-on, for its dependencies.
fn beside_named(places: &mut Places, user: &'static Entry) {
    let (environment, layout) = (places.environment, places.layout);
    let loaded = environment.process.loaded.iter().filter(|it| it.library == user);
    let named = loaded.filter(|it| is_users_choice(environment, it));
    let mut dirs = Vec::from_iter(named.map(|it| parent(&it.file).to_owned()));
    let roots = user.add_on().map_or(&[][..], |it| it.roots);
    for path in user.variables[..1].iter().chain(roots).filter_map(|it| environment.path(it)) {
        dirs.extend(layout.at(&path).dirs.into_iter().chain([path]));
    }
    if let Some(dir) = dirs.iter().find(|dir| dir.is_absolute() && places.holds(dir, user)) {
        places.push(dir, Origin::Beside(user), layout.alone(dir));
    }
}

fn loader_path(places: &mut Places) {
    let (environment, layout, mut added) = (places.environment, places.layout, Vec::new());
    for (entry, origin) in &system_loader::path(environment) {
        let Some(dir) = environment.resolve(entry).filter(|dir| !places.has(dir)) else { continue };
        if layout.disk.is_dir(&dir) && !layout.disk.exists(&dir.join(LINK_FOLDER_MARK)) {
            places.add(&dir, *origin, layout.alone(&dir));
            added.push((entry.clone(), *origin));
        }
    }
    // One wheel's folder leads to the others, and a toolkit's DLLs to its import libraries.
    for (entry, origin) in &added {
        places.add_around(entry, *origin);
    }
}

fn usual(places: &mut Places) {
    if places.is_for_driver() {
        return system_folders(places);
    }
    modules(places);
    usual_places(places);
    system_folders(places);
    python::user_and_system(places);
}

/// What `module load` sets on a cluster.
fn modules(places: &mut Places) {
    if let Some(release) = places.folder("NVHPC_ROOT") {
        add_hpc_release(places, &release, Variable("NVHPC_ROOT"));
    }
    if let Some(root) = places.folder("CUDATOOLKIT_HOME") {
        places.add_root(&root, Variable("CUDATOOLKIT_HOME"));
    }
    for dir in &places.environment.list("LIBRARY_PATH") {
        places.add_around(dir, Variable("LIBRARY_PATH"));
    }
    if let Some(nvcc) = places.environment.on_path("nvcc") {
        // A link among its folders stays, so that a build notices when that is repointed.
        let nvcc = if nvcc.is_symlink() { files::real(&nvcc) } else { nvcc };
        match parent(parent(&nvcc)) {
            root if name(root) == "compilers" => {
                add_hpc_release(places, parent(root), Variable("PATH"))
            }
            root => places.add_root(root, Variable("PATH")),
        }
    }
}

fn usual_places(places: &mut Places) {
    let (disk, target) = (places.layout.disk, places.layout.target);
    if let Some(programs) =
        (target.os == Os::Windows).then(|| places.folder("ProgramFiles")).flatten()
    {
        if let Some(folder) = places.wanted[0].add_on().and_then(|it| it.windows_folder) {
            for root in disk.children(&programs.join("NVIDIA").join(folder), "v") {
                places.add_root(&root, DefaultDirectory);
            }
        }
        for root in disk.children(&programs.join("NVIDIA GPU Computing Toolkit").join("CUDA"), "v")
        {
            places.add_root(&root, DefaultDirectory);
        }
    }
    let Some(system) = places.environment.sysroot() else { return };
    let default = system.join("usr/local/cuda");
    places.add_root(&default, Described("the default toolkit"));
    // The installer gives each toolkit several names.
    let default = files::followed(&default);
    for dir in ["usr/local", "opt"] {
        for root in disk.children(&system.join(dir), "cuda") {
            if files::followed(&root) != default {
                places.add_root(&root, DefaultDirectory);
            }
        }
    }
    for release in disk.children(&system.join(target.hpc_sdk), "") {
        add_hpc_release(places, &release, DefaultDirectory);
    }
    for root in ["usr/lib/cuda", "usr/local", "usr"] {
        places.add_root(&system.join(root), DefaultDirectory);
    }
    for dir in system_loader::configured_dirs(disk, &system) {
        places.add_around(&dir, DefaultDirectory);
    }
}

/// A release of the HPC SDK has several toolkits, and links to its default one.
fn add_hpc_release(places: &mut Places, release: &Path, origin: Origin) {
    places.add_root(&release.join("cuda"), origin);
    for toolkit in places.layout.disk.children(&release.join("cuda"), "1") {
        places.add_root(&toolkit, origin);
    }
}

fn system_folders(places: &mut Places) {
    const ORIGIN: Origin = Described("the system loader");
    let layout = places.layout;
    if let Some(system) = places.environment.sysroot() {
        let stems: Vec<&str> = places.searched_for.iter().map(|library| library.stem).collect();
        for dir in
            system_loader::cached_dirs(places.environment, &system, &stems).unwrap_or_default()
        {
            places.add_around(&dir, ORIGIN);
        }
        // WSL and NixOS keep drivers in folders of their own.
        for dir in
            layout.target.loader_dirs.iter().chain(&["usr/lib/wsl/lib", "run/opengl-driver/lib"])
        {
            places.add_around(&system.join(dir), ORIGIN);
        }
    }
    if layout.target.os == Os::Apple {
        let framework = parent(Path::new(OPENCL_FRAMEWORK));
        places.add(framework, ORIGIN, layout.alone(framework));
    }
}
