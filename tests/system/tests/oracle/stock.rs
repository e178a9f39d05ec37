//! The files that test sysroots are made of: the real libraries, the C library, mock drivers and
//! the programs.
//!
//! Sysroots get hard links to these files, so all of them are kept beside the downloads.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use locate::catalog::{CUDNN, Entry, Family, NCCL};
use testkit::comparison;
use testkit::process::{Run, build_programs};
use testkit::project::Project;
use testkit::releases::{Pin, Release};
use testkit::setup::cache;
use testkit::setup::wheels::{self, Toolkit};

pub const C: &str = "c";
/// The link modes in which the Rust programs are built.
pub const MODES: [&str; 2] = ["runtime", "auto"];
pub const DRIVERS: [u32; 4] = [11040, 11080, 12040, 13000];

/// Each program is built twice: with this directory as its `DT_RPATH`, and as its `DT_RUNPATH`.
pub const RPATH: &str = "/app/lib";
pub const TAGS: [(&str, &str); 2] =
    [("rpath", "--disable-new-dtags"), ("runpath", "--enable-new-dtags")];

pub struct Stock {
    pub dir: PathBuf,
    /// The toolkits, each with its release name, such as `12.9`.
    pub toolkits: Vec<(String, Toolkit)>,
    /// The oldest and the newest release of cuDNN and of NCCL.
    pub add_ons: Vec<(&'static Entry, Toolkit)>,
    /// The index of the toolkit that the `auto` programs were built with.
    pub built_with: usize,
    /// The files that every machine has, each with its path there.
    pub base: Vec<(PathBuf, PathBuf)>,
}

impl Stock {
    pub fn new() -> Stock {
        let dir = cache::dir().unwrap().join(format!("oracle-{}", std::process::id()));
        fs::create_dir_all(dir.join("bin")).unwrap();
        let mut toolkits = vec![("11.7".to_owned(), wheels::cuda_11_7().unwrap())];
        for release in Release::last_of_each_major() {
            toolkits.push((release.name(), wheels::toolkit(release).unwrap()));
        }
        let pins = [&CUDNN, &NCCL].into_iter().flat_map(|it| Pin::tested(Family::of(it)));
        let add_ons = pins.map(|pin| (pin.family().base(), wheels::whole(pin).unwrap())).collect();
        let mut stock =
            Stock { dir, built_with: toolkits.len() - 2, toolkits, add_ons, base: Vec::new() };
        stock.build_c();
        stock.build_rust();
        for file in fs::read_dir(stock.dir.join("bin")).unwrap().map(|it| it.unwrap().path()) {
            stock.base.push((Path::new("/app/bin").join(file.file_name().unwrap()), file));
        }
        stock.add_c_library();
        stock
    }

    pub fn driver(&self, version: u32) -> PathBuf {
        self.dir.join(format!("driver-{version}"))
    }

    fn build_c(&self) {
        for (tag, flag) in TAGS {
            let program = self.dir.join(format!("bin/{C}-{tag}"));
            comparison::build_with_dlopen(&format!("-Wl,{flag},-rpath,{RPATH}"), &program).unwrap();
        }
        for version in DRIVERS {
            comparison::build_driver(version, &self.driver(version)).unwrap();
        }
    }

    fn build_rust(&self) {
        let source = comparison::WITH_BINDINGS;
        let directives = TAGS.map(|(tag, flag)| {
            format!("cargo::rustc-link-arg-bin={tag}=-Wl,{flag},-rpath,{RPATH}")
        });
        let script = format!("fn main() {{ println!({:?}); }}", directives.join("\n"));
        let files =
            [("build.rs", &*script), ("src/bin/rpath.rs", source), ("src/bin/runpath.rs", source)];
        let project =
            Project::new("oracle", &comparison::manifest("cublas cudnn curand nccl"), &files)
                .unwrap();
        for mode in MODES {
            let mut build = project.cargo("build --config profile.dev.debug=false");
            build
                .env("CUDA_PATH", self.toolkits[self.built_with].1.root())
                .env("GPU_COMPUTE_SYS_LINK", mode);
            for (tag, program) in build_programs(build.env("CARGO_INCREMENTAL", "0")).unwrap() {
                fs::copy(program, self.dir.join(format!("bin/{mode}-{tag}"))).unwrap();
            }
        }
    }

    /// Adds the dynamic loader, and every dependency of the programs and of NVIDIA's libraries.
    fn add_c_library(&mut self) {
        let mut ldd = Command::new("ldd");
        ldd.arg(self.dir.join("bin/runtime-rpath")).env_remove("LD_LIBRARY_PATH");
        for (_, toolkit) in &self.toolkits {
            ldd.args(["cudart", "curand", "cublasLt"].map(|stem| toolkit.library(stem).unwrap()));
        }
        for (library, wheel) in &self.add_ons {
            ldd.arg(
                wheel
                    .library(library.sub_libraries().next().map_or(library.stem, |it| it.stem))
                    .unwrap(),
            );
        }
        let listing = ldd.read().unwrap();
        for path in
            listing.split_whitespace().filter(|it| it.starts_with('/') && !it.ends_with(':'))
        {
            let copy = self.dir.join(Path::new(path).file_name().unwrap());
            if !copy.exists() {
                fs::copy(path, &copy).unwrap();
                self.base.push((path.into(), copy));
            }
        }
    }
}

impl Drop for Stock {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.dir);
    }
}
