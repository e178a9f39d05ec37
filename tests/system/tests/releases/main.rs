//! `cargo xtask releases`: the real libraries of each major version, and NVIDIA's archives.

mod add_ons;
mod kernel_headers;
mod searching;
mod static_nvrtc;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use locate::catalog::Family;
use locate::files::names;
use testkit::package::unpack_package;
use testkit::probe::{PHILOX, Probe, on_bare_machine};
use testkit::process::{Run, build_program, cargo, root, work_dir};
use testkit::project::{Project, dependency, quoted};
use testkit::releases::{Pin, Release};
use testkit::setup::headers::Interface;
use testkit::setup::{conda, wheels};

fn library_tests(mode: &str, toolkit: &Path) -> PathBuf {
    let mut build = cargo("build --test libraries --no-default-features");
    build.args(Family::Cuda.libraries().map(|it| format!("--features={}", it.feature)));
    build.arg("--features=opencl,std");
    build_program(build.env("GPU_COMPUTE_SYS_LINK", mode).env("CUDA_PATH", toolkit)).unwrap()
}

fn each_nvrtc() -> impl Iterator<Item = (Release, wheels::Toolkit)> {
    // The NVRTC of 13.0 does not find its own builtins.
    let first_of_13 = Release::all().into_iter().rfind(|it| it.number() == (13, 0)).unwrap();
    let toolkits = Release::last_of_each_major().into_iter().map(|it| (it, wheels::toolkit(it)));
    let toolkits = toolkits.chain([(first_of_13, wheels::nvrtc(first_of_13))]);
    toolkits.map(|(release, toolkit)| (release, toolkit.unwrap()))
}

#[test]
fn one_binary_runs_on_each_major_version_and_on_none() {
    let probe = Probe::build("runtime", "release", Vec::new()).unwrap();
    let tests = library_tests("runtime", Path::new(""));
    for release in Release::last_of_each_major() {
        let (toolkit, major) = (wheels::toolkit(release).unwrap(), release.number().0);
        let mut run =
            probe.command("philox version:cublas load:cublasLt has:cublas:cublasSscal_64 call_64");
        let printed = run.env("VIRTUAL_ENV", &toolkit.prefix).read().unwrap();
        println!("CUDA {}:\n{printed}", release.name());
        assert!(printed.starts_with(&format!("{PHILOX}cublas {major}.")));
        assert!(printed.contains(toolkit.library("cublasLt").unwrap().to_str().unwrap()));
        // The handle is null, which a cuBLAS that has the function reports.
        assert!(printed.ends_with(match major {
            11 => "cublasSscal_64 false\nCUBLAS_STATUS_NOT_SUPPORTED\n",
            _ => "cublasSscal_64 true\nCUBLAS_STATUS_NOT_INITIALIZED\n",
        }));
        let lacked = Family::Cuda.libraries().filter(|it| !names::exists_in(it, major));
        let mut run = Command::new(&tests);
        run.args(lacked.map(|it| format!("--skip={}::", it.feature)));
        run.arg("--quiet").env("CUDA_PATH", toolkit.root()).run().unwrap();
    }
    let printed = probe.command("status load:cublas").read().unwrap();
    assert!(printed.starts_with("CURAND_STATUS_INITIALIZATION_FAILED"), "{printed}");
    assert!(printed.contains("cannot load cuBLAS"), "{printed}");
}

#[test]
fn one_binary_compiles_a_kernel_with_each_nvrtc() {
    let tests = library_tests("runtime", Path::new(""));
    for (release, toolkit) in each_nvrtc() {
        let mut run = Command::new(&tests);
        on_bare_machine(&mut run).env("VIRTUAL_ENV", toolkit.prefix);
        let printed = run.args(["--nocapture", "compiling::"]).read().unwrap();
        assert!(printed.contains(&format!("NVRTC {}.0", release.name())), "{printed}");
        assert!(printed.contains("3 passed"), "{printed}");
    }
}

#[test]
fn one_binary_links_nvrtcs_output_with_each_nvjitlink() {
    let tests = library_tests("runtime", Path::new(""));
    for release in Release::last_of_each_major() {
        let mut run = Command::new(&tests);
        on_bare_machine(&mut run).env("VIRTUAL_ENV", wheels::toolkit(release).unwrap().prefix);
        let printed = run.arg("nvjitlink::").read().unwrap_or_else(|error| error.to_string());
        let expected = match release.number() {
            (11, _) => "CUDA 11 does not have this library",
            _ => "ok. 3 passed",
        };
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn a_program_without_cuda_falls_back_to_its_cpu_path() {
    let mut build = cargo("build --example gpu_or_cpu --no-default-features");
    build.args(["--features", "cublas,dynamic-loading", "--config", "profile.dev.panic=\"abort\""]);
    let printed = on_bare_machine(&mut Command::new(build_program(&mut build).unwrap())).read();
    assert!(printed.unwrap().contains("338350, says the CPU"));
}

#[test]
fn a_static_binary_needs_no_cuda_library() {
    let tests = library_tests("static", &conda::static_toolkit().unwrap());
    let needed = Command::new("readelf").arg("-d").arg(&tests).read().unwrap();
    assert!(
        needed.contains("libc.so") && !needed.contains("libcu") && !needed.contains("libnv"),
        "{needed}"
    );
    Command::new(&tests).arg("--quiet").env_remove("LD_LIBRARY_PATH").run().unwrap();
    // The program takes a gigabyte of disk.
    fs::remove_file(tests).unwrap();
}

#[test]
fn a_crate_elsewhere_needs_only_an_active_virtual_environment() {
    let elsewhere = std::env::temp_dir().join(format!("gpu-compute-sys-{}", std::process::id()));
    let (package, repository) = (elsewhere.join("package"), elsewhere.join("repository"));
    unpack_package(&package).unwrap();
    Command::new("git").args(["init", "--quiet", "--bare"]).arg(&repository).run().unwrap();
    for arguments in ["add --all", "-c user.name=test -c user.email=test commit --quiet -m test"] {
        let mut git = Command::new("git");
        git.current_dir(root()).env("GIT_DIR", &repository).env("GIT_WORK_TREE", root());
        git.args(arguments.split(' ')).run().unwrap();
    }
    let url = PathBuf::from(format!("file://{}", repository.display()));
    let releases = Release::last_of_each_major();
    for (source, release) in [
        (format!("path = {}", quoted(&package)), releases[releases.len() - 1]),
        (format!("git = {}", quoted(&url)), releases[releases.len() - 2]),
    ] {
        let manifest = format!("gpu-compute-sys = {{ {source} }}");
        let files = [("src/main.rs", include_str!("../../../probe/src/main.rs"))];
        let project = Project::at(&elsewhere.join("dependent"), &manifest, &files).unwrap();
        let mut run = project.cargo("run -- philox load:cublas");
        let prefix = wheels::toolkit(release).unwrap().prefix;
        // This changes no choice; it turns a fallback to the checked-in bindings into a failure.
        run.env("GPU_COMPUTE_SYS_BINDINGS", "generate").env_remove("CUDA_PATH");
        let printed = run.env("VIRTUAL_ENV", &prefix).read().unwrap();
        assert!(printed.starts_with(&format!("{PHILOX}cublas ")), "{printed}");
        let library = fs::canonicalize(printed.trim().rsplit_once("cublas ").unwrap().1).unwrap();
        assert!(library.starts_with(fs::canonicalize(prefix).unwrap()), "{library:?}");
    }
    fs::remove_dir_all(elsewhere).unwrap();
}

#[test]
fn headers_of_an_unknown_minor_release_build_run_and_add_their_items() {
    let (release, future) = (Release::newest(), work_dir("future").unwrap());
    let headers = Interface::of(Pin::Cuda(release)).unwrap().include_dir;
    Command::new("cp").arg("-RT").arg(headers).arg(&future).run().unwrap();
    let edit = |header: &str, old: &str, new: &str| {
        let text = fs::read_to_string(future.join(header)).unwrap();
        assert!(text.contains(old));
        fs::write(future.join(header), text.replacen(old, new, 1)).unwrap();
    };
    let major = release.number().0;
    let version = format!("#define CUDART_VERSION {major}990\n#define UNUSED");
    edit("cuda_runtime_api.h", "#define CUDART_VERSION", &version);
    edit("curand.h", "CURAND_RNG_TEST = 0,", "CURAND_RNG_TEST = 0, CURAND_RNG_FUTURE = 900,");
    edit(
        "curand.h",
        "typedef enum curandMethod curandMethod_t;",
        "typedef enum curandMethod curandMethod_t;
         #define CURAND_FUTURE_LIMIT 7
         curandStatus_t curandFuture(int);
         curandStatus_t curandVariadic(int, ...);
         curandStatus_t curandWritesAnEnum(curandRngType_t *);
         struct curandBits { int a : 3; union { long double b; char c; }; };
         extern \"C++\" { template <class T> struct curandBox { T value; }; }
         curandStatus_t curandOdd(curandBits, curandBox<int> &, __int128);",
    );
    let main = r#"use gpu_compute_sys::{cudart::CUDART_VERSION, curand::*};
    fn main() {
        let (known, new) = unsafe { (curandGetVersion(&mut 0), curandFuture(CURAND_FUTURE_LIMIT)) };
        println!("{CUDART_VERSION} {} {known:?} {new:?}", curandRngType::CURAND_RNG_FUTURE as u32);
    }"#;
    let manifest = dependency(root(), "curand bindgen dynamic-loading");
    let project = Project::new("future", &manifest, &[("src/main.rs", main)]).unwrap();
    let mut run = project.cargo("run");
    run.envs([("CURAND_INCLUDE_DIR", &future), ("CUDART_INCLUDE_DIR", &future)]);
    assert_eq!(
        run.env("CUDA_PATH", wheels::toolkit(release).unwrap().root()).read().unwrap(),
        format!("{major}990 900 CURAND_STATUS_SUCCESS CURAND_STATUS_VERSION_MISMATCH\n")
    );
}
