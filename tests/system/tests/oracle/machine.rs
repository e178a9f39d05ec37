//! A test sysroot generated from a seed. Programs run with it as their root directory, so the
//! dynamic loader's cache and default directories take effect as on a real machine.

use std::collections::BTreeMap;
use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use locate::catalog::{CUBLAS, CUBLAS_LT, CUDART, CUDNN, CURAND, Entry, NCCL};
use locate::files::name;
use testkit::process::Run;
use testkit::setup::wheels::entries;

use crate::stock::{DRIVERS, RPATH, Stock, TAGS};

/// The name of each check, with the library that it uses.
pub const CHECKS: [(&str, &Entry); 6] = [
    ("cublas", &CUBLAS),
    ("curand", &CURAND),
    ("cudart", &CUDART),
    ("cudnn", &CUDNN),
    ("cudnn-descriptor", &CUDNN),
    ("nccl", &NCCL),
];
const CURRENT_DIR: &str = "/work";

pub struct Machine {
    root: PathBuf,
    pub variables: BTreeMap<&'static str, String>,
    pub driver: Option<u32>,
    /// Files to load first, and then the libraries in the order of their first calls.
    arguments: Vec<String>,
    tag: &'static str,
    /// The paths of the libraries on this machine.
    files: Vec<String>,
    configured: Vec<String>,
}

/// The location and layout of one install.
struct Install {
    root: String,
    /// The directory of the libraries under `root`, or `None` for the layout of wheels.
    lib_subdir: Option<String>,
    /// The variable that a user would set for this install, and its value.
    variable: Option<(&'static str, String)>,
}

impl Machine {
    /// Creates a machine with only the programs and the C library, and no `ld.so.cache`.
    fn bare(stock: &Stock, name: &str) -> Machine {
        let machine = Machine {
            root: stock.dir.join(name),
            variables: BTreeMap::new(),
            driver: None,
            arguments: Vec::new(),
            tag: TAGS[0].0,
            files: Vec::new(),
            configured: Vec::new(),
        };
        for (path, file) in &stock.base {
            machine.put(file, path);
        }
        fs::create_dir_all(machine.path(CURRENT_DIR)).unwrap();
        machine
    }

    /// Creates a machine whose cuRAND is beside the C library, in a directory that is not among
    /// this crate's search locations.
    pub fn that_only_the_dynamic_loader_knows(stock: &Stock) -> Machine {
        let mut machine = Machine::bare(stock, "unlisted");
        let (libc, _) = stock.base.iter().find(|(path, _)| path.ends_with("libc.so.6")).unwrap();
        machine.put(
            &stock.toolkits[0].1.library("curand").unwrap(),
            libc.with_file_name("libcurand.so.10"),
        );
        machine.arguments.push("curand".into());
        machine
    }

    pub fn new(stock: &Stock, seed: u64) -> Machine {
        let (mut machine, mut random) =
            (Machine::bare(stock, &format!("machine-{seed}")), Rng::with_seed(seed));
        machine.driver = random.choice(DRIVERS).filter(|_| random.bool());
        machine.tag = random.choice(TAGS).unwrap().0;
        if let Some(version) = machine.driver {
            machine.put(&stock.driver(version), format!("/usr/lib/{ARCH}-linux-gnu/libcuda.so.1"));
        }
        for _ in 0..random.usize(1..=4) {
            machine.add_install(stock, &mut random);
        }
        for _ in 0..random.usize(..4) {
            machine.add_add_on(stock, &mut random);
        }
        let mut libraries: Vec<String> = CHECKS.iter().map(|it| it.0.into()).collect();
        random.shuffle(&mut libraries);
        machine.arguments.append(&mut libraries);
        machine.write("/etc/ld.so.conf", &machine.configured.join("\n"));
        // Some machines have no `ld.so.cache`.
        if random.u8(..8) > 0 {
            Command::new("/sbin/ldconfig").args(["-X", "-r"]).arg(&machine.root).read().unwrap();
        }
        machine
    }

    fn add_install(&mut self, stock: &Stock, random: &mut Rng) {
        let index = random.usize(..stock.toolkits.len());
        let (release, toolkit) = &stock.toolkits[index];
        let built_with = stock.toolkits[stock.built_with].1.root().display().to_string();
        let Install { root, lib_subdir, variable } = place(random, release, built_with);
        let parts: Vec<&Entry> = match random.u8(..10) {
            0..4 => vec![&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART],
            4..7 => {
                let wheels = [&[&CUBLAS, &CUBLAS_LT][..], &[&CURAND], &[&CUDART]];
                wheels.into_iter().filter(|_| random.bool()).flatten().copied().collect()
            }
            _ => vec![random.choice([&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART, &CUDART]).unwrap()],
        };
        let (has_headers, mut dirs) = (random.u8(..3) > 0, Vec::new());
        for library in parts {
            let file = toolkit.library(library.stem).unwrap();
            let wheel = file.parent().unwrap().parent().unwrap();
            let (home, dir) = match &lib_subdir {
                Some(subdir) => (root.clone(), format!("{root}/{subdir}")),
                None => {
                    let home = format!("{root}/{}", name(wheel));
                    (home.clone(), home + "/lib")
                }
            };
            let path = format!("{dir}/{}", name(&file));
            self.put(&file, &path);
            if has_headers {
                let header = library.files.header;
                self.put(&wheel.join("include").join(header), format!("{home}/include/{header}"));
            }
            if random.u8(..16) == 0 {
                self.arguments.push(path.clone());
            }
            self.files.push(path);
            dirs.push(dir.split("/glibc-hwcaps").next().unwrap().to_owned());
        }
        dirs.dedup();
        if let Some((name, value)) = variable.filter(|_| random.u8(..4) > 0) {
            self.append(name, &value);
        }
        for _ in 0..random.u8(..3) {
            self.make_discoverable(&root, &dirs, None, random);
        }
    }

    /// Adds cuDNN or NCCL: complete, with only the JIT package's files, or with one file missing.
    fn add_add_on(&mut self, stock: &Stock, random: &mut Rng) {
        let (library, wheel) = random.choice(&stock.add_ons).unwrap();
        let Install { root, lib_subdir, variable } = place(random, "add-on", "/srv/nvidia".into());
        let (home, dir) = match lib_subdir {
            Some(subdir) => (root.clone(), format!("{root}/{subdir}")),
            None => (format!("{root}/{}", library.stem), format!("{root}/{}/lib", library.stem)),
        };
        let own = wheel.library(library.stem).unwrap();
        let mut files = entries(own.parent().unwrap()).unwrap();
        files.retain(|file| name(file).starts_with(&format!("lib{}", library.stem)));
        match random.u8(..6) {
            0 => files.retain(|it| {
                *it == own
                    || ["graph", "runtime_compiled"].iter().any(|word| name(it).contains(word))
            }),
            1 => drop(files.remove(random.usize(..files.len()))),
            _ => {}
        }
        // pip removes the files of an earlier version.
        let is_earlier = |file: &String| file.starts_with(&format!("{dir}/lib{}", library.stem));
        self.files.iter().filter(|it| is_earlier(it)).for_each(|it| drop(self.clear_path(it)));
        self.files.retain(|it| !is_earlier(it));
        let header = format!("include/{}", library.files.header);
        self.clear_path(format!("{home}/{header}"));
        if random.bool() {
            self.put(&own.with_file_name("..").join(&header), format!("{home}/{header}"));
        }
        for file in files {
            let path = format!("{dir}/{}", name(&file));
            self.put(&file, &path);
            if file == own && random.u8(..16) == 0 {
                self.arguments.push(path.clone());
            }
            self.files.push(path);
        }
        if let Some((name, value)) = variable.filter(|_| random.u8(..4) > 0) {
            self.append(name, &value);
        }
        let dirs = [dir.split("/glibc-hwcaps").next().unwrap().to_owned()];
        for _ in 0..random.u8(..3) {
            self.make_discoverable(&home, &dirs, Some(library), random);
        }
    }

    /// Makes an install known in one of the ways that users do, chosen at random.
    fn make_discoverable(
        &mut self,
        root: &str,
        dirs: &[String],
        add_on: Option<&'static Entry>,
        random: &mut Rng,
    ) {
        match random.u8(..12) {
            0..4 => dirs.iter().for_each(|dir| self.append("LD_LIBRARY_PATH", dir)),
            4..6 => self.configured.extend_from_slice(dirs),
            6..8 => {
                let of_cuda = ["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDATOOLKIT_HOME"];
                let names = add_on.and_then(Entry::add_on).map_or(&of_cuda[..], |it| it.roots);
                let value =
                    random.choice(dirs).filter(|_| random.u8(..4) == 0).map_or(root, |it| it);
                self.variables.insert(random.choice(names).unwrap(), value.into());
            }
            8..10 => {
                let name = add_on.unwrap_or(random.choice(&CHECKS[..3]).unwrap().1).variables[0];
                self.variables.extend(random.choice(dirs).map(|dir| (name, dir.clone())));
            }
            10 => dirs.iter().for_each(|dir| self.append("LIBRARY_PATH", dir)),
            _ => {
                self.write(&format!("{root}/bin/nvcc"), "");
                self.append("PATH", &format!("{root}/bin"));
            }
        }
    }

    fn append(&mut self, name: &'static str, value: &str) {
        let is_list = name.ends_with("PATH");
        let list = self.variables.get(name).filter(|_| is_list).map(|old| format!("{old}:{value}"));
        self.variables.insert(name, list.unwrap_or(value.into()));
    }

    fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path.as_ref().strip_prefix("/").unwrap())
    }

    /// Removes any file at `path` and returns its real path. Later installs overwrite, as with pip.
    fn clear_path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        path
    }

    fn put(&self, file: &Path, path: impl AsRef<Path>) {
        fs::hard_link(file, self.clear_path(path)).unwrap();
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.clear_path(path), text).unwrap();
    }

    /// Whether the library's own variable, which overrides all other search locations, names a
    /// directory that lacks the library. Also true if a sub-library that `check` needs is missing
    /// there, or differs from the copy that was loaded first.
    pub fn has_wrong_variable(&self, check: &str, library: &Entry) -> bool {
        let Some(dir) = self.variables.get(library.variables[0]) else { return false };
        let endings = |stem: &str| {
            let start = format!("{dir}/lib{stem}.so");
            self.files.iter().filter_map(move |file| file.strip_prefix(&start))
        };
        let has_sub_library = |stem: &str, ending: &str| {
            let name = format!("/lib{stem}.so{ending}");
            let loaded = self.arguments.iter().find(|file| file.ends_with(&name));
            endings(stem).any(|it| it == ending)
                && loaded.is_none_or(|it| *it == format!("{dir}{name}"))
        };
        let needed: &[&str] = match check {
            "cublas" => &["cublasLt"],
            "cudnn" => &["cudnn_graph"],
            "cudnn-descriptor" => &["cudnn_graph", "cudnn_ops", "cudnn_cnn"],
            _ => &[],
        };
        !endings(library.stem).any(|own| needed.iter().all(|stem| has_sub_library(stem, own)))
    }

    /// Whether the user has named any toolkit, library or file. A named install is used as it is.
    pub fn names_an_install(&self) -> bool {
        let is_naming = |name: &&str| {
            name.starts_with("CUDA_")
                || name.starts_with("CUDNN_")
                || name.ends_with("_LIB_DIR")
                || *name == "LD_LIBRARY_PATH"
        };
        self.variables.keys().any(is_naming)
            || self.arguments.len() > CHECKS.len()
            || self.files.iter().any(|file| file.starts_with(RPATH))
    }

    /// Runs `program` on this machine. Returns its output, and its status and stderr if it failed.
    pub fn run(&self, program: &str) -> (String, Option<String>) {
        let mut unshare = Command::new("/usr/bin/unshare");
        unshare.args(["--map-root-user", "--wd", CURRENT_DIR, "--root"]).arg(&self.root);
        unshare.arg(format!("/app/bin/{program}-{}", self.tag)).args(&self.arguments);
        let output = unshare.env_clear().envs(&self.variables).output().unwrap();
        let failure = format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        (String::from_utf8(output.stdout).unwrap(), (!output.status.success()).then_some(failure))
    }

    pub fn describe(&self) -> String {
        let Machine { variables, driver, arguments, tag, files, configured, .. } = self;
        format!(
            "{files:#?}\n{variables:?}\nld.so.conf {configured:?}, driver {driver:?}, {tag}, {arguments:?}"
        )
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.root);
    }
}

/// Picks a random location for an install: a search location, or a directory that only a variable
/// can lead to.
fn place(random: &mut Rng, release: &str, built_with: String) -> Install {
    let tree = |root: &str, subdir: &str| Install {
        root: root.into(),
        lib_subdir: Some(subdir.into()),
        variable: None,
    };
    let wheels = |root: &str| Install { root: root.into(), lib_subdir: None, variable: None };
    let with =
        |name, value: &str, install| Install { variable: Some((name, value.into())), ..install };
    let sdk = format!("/opt/nvidia/hpc_sdk/Linux_{ARCH}/25.1");
    let places = [
        tree("/usr/local/cuda", "lib64"),
        tree(&format!("/usr/local/cuda-{release}"), &format!("targets/{ARCH}-linux/lib")),
        tree("/opt/cuda", "lib64"),
        tree("/usr", &format!("lib/{ARCH}-linux-gnu")),
        tree(RPATH.strip_suffix("/lib").unwrap(), "lib"),
        tree(&format!("/srv/{release}"), "lib"),
        tree("/srv/tuned", &format!("lib/glibc-hwcaps/x86-64-v{}", random.u8(2..=5))),
        with("LD_LIBRARY_PATH", "lib", tree(CURRENT_DIR, "lib")),
        with("LD_LIBRARY_PATH", ":", tree("", &CURRENT_DIR[1..])),
        with("NVHPC_ROOT", &sdk, tree(&format!("{sdk}/cuda/{release}"), "lib64")),
        with("CONDA_PREFIX", "/conda", tree("/conda", "lib")),
        with("VIRTUAL_ENV", "/venv", wheels("/venv/lib/python3.12/site-packages/nvidia")),
        with("HOME", "/home/user", wheels("/home/user/.local/lib/python3.12/site-packages/nvidia")),
        wheels("/usr/local/lib/python3.11/dist-packages/nvidia"),
        wheels(&built_with),
    ];
    random.choice(places).unwrap()
}
