//! The order of the search. A test compares it with the manual's table.

use std::path::Path;

use super::environment::{Environment, LINK_DIR_MARKER, Loaded};
use super::list::Origin::{self, DefaultDirectory, Described, Variable};
use super::list::{Locations, Step};
use super::{dynamic_loader, memory, python};
use crate::catalog::{Entry, Provider};
use crate::files::{self, FileKind, Install, OPENCL_FRAMEWORK, Os, name, names, parent};

/// The variables that name a CUDA toolkit, strongest first.
pub const ROOT_VARIABLES: [&str; 3] = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"];

const AROUND_LOADED: Origin = Described("the install of a loaded library");

type AddLocations = fn(&mut Locations);

pub static STEPS: [(Step, AddLocations); 8] = [
    (Step::Loaded, loaded),
    (Step::LibDir, lib_dirs),
    (Step::Python, python::running),
    (Step::NamedInstall, named_installs),
    (Step::ActiveEnvironment, python::active),
    (Step::LoaderPath, loader_path),
    (Step::Build, build),
    (Step::Defaults, defaults),
];

/// Collects the search locations of every step that applies to the `wanted` libraries.
pub fn walk<'a>(
    environment: &'a Environment,
    kind: FileKind,
    wanted: Vec<&'static Entry>,
    needed: &[&'static Entry],
) -> Locations<'a> {
    let mut locations = Locations::new(environment, kind, wanted, needed);
    for (step, add_locations) in STEPS {
        let is_for_toolkits =
            matches!(step, Step::Python | Step::NamedInstall | Step::ActiveEnvironment);
        if !(is_for_toolkits && locations.is_for_driver()) {
            locations.step = step;
            add_locations(&mut locations);
        }
    }
    locations
}

/// Adds a location without directories, for a step that already knows its files.
fn add_bare(locations: &mut Locations, origin: &'static str) {
    locations.push(Path::new(""), Described(origin), Install { root: "".into(), dirs: Vec::new() });
}

fn loaded(locations: &mut Locations) {
    add_bare(locations, "the process, where it was already loaded");
}

fn build(locations: &mut Locations) {
    add_bare(locations, "the location that the build recorded");
}

fn lib_dirs(locations: &mut Locations) {
    let (layout, mut variables) = (locations.layout, Vec::new());
    // A sub-library shares the variable of its library.
    for variable in locations.searched_for.clone().iter().map(|it| names::variable(it, layout.kind))
    {
        if !variables.contains(&variable) {
            variables.push(variable);
            if let Some(dir) = locations.directory(variable) {
                locations.push(&dir, Variable(variable), layout.around(&dir));
            }
        }
    }
}

fn named_installs(locations: &mut Locations) {
    let (environment, mut provider, mut others) =
        (locations.environment, locations.provider(), locations.wanted.clone());
    if let Some(add_on) = locations.wanted[0].add_on() {
        for file in &environment.process.loaded_sub_libraries {
            locations.add_around(parent(file), AROUND_LOADED);
        }
        for &variable in add_on.roots {
            for root in locations.add_named_by(variable).iter() {
                add_on
                    .subdirs
                    .iter()
                    .for_each(|it| locations.add_root(&root.join(it), Variable(variable)));
            }
        }
        (provider, others) = (Provider::Toolkit, environment.toolkit_libraries());
    }
    for copy in environment.process.loaded.iter().filter(|it| it.library.provider == provider) {
        if was_chosen_by_user(environment, copy) && !copy.release(locations.layout).is_unknown_major
        {
            locations.add_around(parent(&copy.file), AROUND_LOADED);
        }
    }
    for library in others {
        if let Some(dir) = environment.path(names::variable(library, locations.layout.kind)) {
            locations
                .add_around(&dir, Described("the install that a `*_LIB_DIR` variable points into"));
        }
    }
    if locations.provider() == Provider::Toolkit && locations.layout.kind != FileKind::Header {
        let add_ons = environment.libraries.iter().filter(|it| it.add_on().is_some());
        add_ons.filter(|it| !it.dependencies.is_empty()).for_each(|it| beside_named(locations, it));
    }
    for variable in ROOT_VARIABLES {
        locations.add_named_by(variable);
    }
}

/// Whether the program itself loaded this copy. One that a search or an `auto` build chose says
/// nothing about what the user wants.
fn was_chosen_by_user(environment: &Environment, copy: &Loaded) -> bool {
    let is_from_build = copy.is_linked && !environment.process.build_files.is_empty();
    !is_from_build && !memory::was_chosen(&copy.file)
}

/// Adds the directory in which the user has named an add-on, as a location for its dependencies.
fn beside_named(locations: &mut Locations, user: &'static Entry) {
    let (environment, layout) = (locations.environment, locations.layout);
    let loaded = environment.process.loaded.iter().filter(|it| it.library == user);
    let named = loaded.filter(|it| was_chosen_by_user(environment, it));
    let mut dirs = Vec::from_iter(named.map(|it| parent(&it.file).to_owned()));
    let roots = user.add_on().map_or(&[][..], |it| it.roots);
    for path in user.variables[..1].iter().chain(roots).filter_map(|it| environment.path(it)) {
        dirs.extend(layout.at(&path).dirs.into_iter().chain([path]));
    }
    if let Some(dir) = dirs.iter().find(|dir| dir.is_absolute() && locations.holds(dir, user)) {
        locations.push(dir, Origin::Beside(user), layout.alone(dir));
    }
}

fn loader_path(locations: &mut Locations) {
    let (environment, layout, mut added) = (locations.environment, locations.layout, Vec::new());
    for (entry, origin) in &dynamic_loader::path(environment) {
        let Some(dir) = environment.resolve(entry).filter(|dir| !locations.has(dir)) else {
            continue;
        };
        if layout.disk.is_dir(&dir) && !layout.disk.exists(&dir.join(LINK_DIR_MARKER)) {
            locations.add(&dir, *origin, layout.alone(&dir));
            added.push((entry.clone(), *origin));
        }
    }
    // One wheel's directory leads to the other wheels, and a toolkit's DLLs to its import libraries.
    for (entry, origin) in &added {
        locations.add_around(entry, *origin);
    }
}

fn defaults(locations: &mut Locations) {
    if locations.is_for_driver() {
        return system_directories(locations);
    }
    environment_modules(locations);
    default_directories(locations);
    system_directories(locations);
    python::user_and_system(locations);
}

/// Adds the installs that `module load` names in variables, as on a cluster.
fn environment_modules(locations: &mut Locations) {
    if let Some(release) = locations.directory("NVHPC_ROOT") {
        add_hpc_release(locations, &release, Variable("NVHPC_ROOT"));
    }
    if let Some(root) = locations.directory("CUDATOOLKIT_HOME") {
        locations.add_root(&root, Variable("CUDATOOLKIT_HOME"));
    }
    for dir in &locations.environment.list("LIBRARY_PATH") {
        locations.add_around(dir, Variable("LIBRARY_PATH"));
    }
    if let Some(nvcc) = locations.environment.on_path("nvcc") {
        // Links in the directory part are kept, so that a build notices when one is repointed.
        let nvcc = if nvcc.is_symlink() { files::real(&nvcc) } else { nvcc };
        match parent(parent(&nvcc)) {
            root if name(root) == "compilers" => {
                add_hpc_release(locations, parent(root), Variable("PATH"))
            }
            root => locations.add_root(root, Variable("PATH")),
        }
    }
}

fn default_directories(locations: &mut Locations) {
    let (disk, target) = (locations.layout.disk, locations.layout.target);
    if let Some(programs) =
        (target.os == Os::Windows).then(|| locations.directory("ProgramFiles")).flatten()
    {
        if let Some(directory) = locations.wanted[0].add_on().and_then(|it| it.windows_dir) {
            for root in disk.children(&programs.join("NVIDIA").join(directory), "v") {
                locations.add_root(&root, DefaultDirectory);
            }
        }
        for root in disk.children(&programs.join("NVIDIA GPU Computing Toolkit").join("CUDA"), "v")
        {
            locations.add_root(&root, DefaultDirectory);
        }
    }
    let Some(system) = locations.environment.sysroot() else { return };
    let default = system.join("usr/local/cuda");
    locations.add_root(&default, Described("the default toolkit"));
    // The installer gives each toolkit several names.
    let default = files::symlink_target(&default);
    for dir in ["usr/local", "opt"] {
        for root in disk.children(&system.join(dir), "cuda") {
            if files::symlink_target(&root) != default {
                locations.add_root(&root, DefaultDirectory);
            }
        }
    }
    for release in disk.children(&system.join(target.hpc_sdk), "") {
        add_hpc_release(locations, &release, DefaultDirectory);
    }
    for root in ["usr/lib/cuda", "usr/local", "usr"] {
        locations.add_root(&system.join(root), DefaultDirectory);
    }
    for dir in dynamic_loader::configured_dirs(disk, &system) {
        locations.add_around(&dir, DefaultDirectory);
    }
}

/// A release of the HPC SDK has several toolkits, and links to its default one.
fn add_hpc_release(locations: &mut Locations, release: &Path, origin: Origin) {
    locations.add_root(&release.join("cuda"), origin);
    for toolkit in locations.layout.disk.children(&release.join("cuda"), "1") {
        locations.add_root(&toolkit, origin);
    }
}

fn system_directories(locations: &mut Locations) {
    const ORIGIN: Origin = Described("the dynamic loader's cache or directories");
    let layout = locations.layout;
    if let Some(system) = locations.environment.sysroot() {
        let stems: Vec<&str> = locations.searched_for.iter().map(|library| library.stem).collect();
        for dir in
            dynamic_loader::cached_dirs(locations.environment, &system, &stems).unwrap_or_default()
        {
            locations.add_around(&dir, ORIGIN);
        }
        // WSL and NixOS keep drivers in directories of their own.
        for dir in
            layout.target.loader_dirs.iter().chain(&["usr/lib/wsl/lib", "run/opengl-driver/lib"])
        {
            locations.add_around(&system.join(dir), ORIGIN);
        }
    }
    if layout.target.os == Os::Apple {
        let framework = parent(Path::new(OPENCL_FRAMEWORK));
        locations.add(framework, ORIGIN, layout.alone(framework));
    }
}
