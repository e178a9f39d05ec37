//! `cargo xtask <task>`. Each task installs what it needs.

use std::process::{Command, ExitCode};

use anyhow::{Result, bail};
use testkit::process::{Run, cargo};
use testkit::project::all_libraries;
use testkit::setup::{self, Variables, system};

const USAGE: &str = "usage: cargo xtask <task>

  demo                 run examples/demo.rs
  test                 run the tests that need no GPU
  exec <command>...    run a command with the libraries installed and CUDA_PATH set
  bundle               pack the GPU tests, examples and benchmarks for a machine without Rust
  regenerate [--check] [library]
                       write src/generated/ from the pinned releases
  abi [--quick] [library]
                       compare every declaration with gcc and clang, on every release
                       (--quick: the releases that tests run on)
  compatibility        compare the public API with the released one, in every link mode
  opencl               run the OpenCL tests on several drivers and ICD loaders
  migration            move a program from each comparable crate by following docs/migrating.md
  releases             run one binary on CUDA 11, 12 and 13, and link static archives
  kernels              build crates with their own kernels with nvcc, in every link mode
  oracle [count]       compare the search with C's `dlopen`, on random test sysroots
  features [axes]      build combinations of features: every choice on any 3 axes, or on more
  platforms            check and run other targets, with the oldest supported Rust
  windows [--quick]    link for Windows and run under Wine, on NVIDIA's DLLs
                       (--quick: a few of the builds, on the newest release)
  publishable          check that the packages are ready for a release; publishes nothing
  installs [--quick]   compare with C's `dlopen` in environments that pip and micromamba make
                       (--quick: without PyTorch, JAX, CuPy and conda's CUDA 12)
  stress               race the first call, and load under valgrind
  bench [part]...      compare with C and with other crates
                       (parts: building, calling, searching, gpu)";

const LINK: &str = "GPU_COMPUTE_SYS_LINK";

/// The tasks that are test programs in `tests/system/tests/`.
const SUITES: [&str; 11] = [
    "kernels",
    "compatibility",
    "releases",
    "oracle",
    "opencl",
    "migration",
    "features",
    "platforms",
    "windows",
    "publishable",
    "stress",
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<&str>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["demo"] => cargo("run --example demo").envs(setup::libraries()?).env(LINK, "shared").run(),
        ["test"] => test(),
        ["exec", program, arguments @ ..] => {
            Command::new(program).args(arguments).envs(setup::libraries()?).run()
        }
        ["bench", parts @ ..] => tool("bench", parts),
        ["bundle"] => tool("bundle", &[]),
        ["regenerate", rest @ ..] if rest.len() < 3 => tool("regenerate", rest),
        ["abi", rest @ ..] if rest.len() < 3 => tool("abi-check", rest),
        ["installs", "--quick"] => suite("installs")?.run(),
        [name @ ("windows" | "installs")] => suite(name)?.arg("--include-ignored").run(),
        [name] if SUITES.contains(name) => suite(name)?.run(),
        ["windows", "--quick"] => suite("windows")?.env("WINDOWS_QUICK", "1").run(),
        ["oracle", count] => suite("oracle")?.env("ORACLE_MACHINES", count).run(),
        ["features", count] => suite("features")?.env("FEATURE_AXES", count).run(),
        _ => bail!(USAGE),
    }
}

fn test() -> Result<()> {
    let (libraries, features): (Variables, String) = (setup::libraries()?, all_libraries());
    let mut linked = cargo(&format!("test --features {features}"));
    linked
        .envs(libraries.clone())
        .env(LINK, "shared")
        .env("GPU_COMPUTE_SYS_BINDINGS", "generate")
        .run()?;
    let loading: String = format!("--no-default-features --features {features},dynamic-loading");
    cargo(&format!("test --test * {loading}")).envs(libraries.clone()).run()?;
    cargo("test --package downstream").envs(libraries.clone()).run()?;
    cargo("test --package benches --test peers").envs(libraries).run()?;
    let tools = ["gpu-compute-sys-locate", "abi-check", "regenerate", "testkit"];
    cargo("test --lib").args(tools.iter().flat_map(|name| ["--package", name])).run()?;
    cargo("test --package system-tests --test scenarios").run()
}

/// Runs one of the programs in `tools/`.
fn tool(name: &str, arguments: &[&str]) -> Result<()> {
    cargo(&format!("run --quiet --package {name} --")).args(arguments).run()
}

/// Returns the command that runs a suite in `tests/system/tests/`. Its tests share build
/// directories, so they run one at a time.
fn suite(name: &str) -> Result<Command> {
    system::install(&system::BASE)?;
    Ok(cargo(&format!("test --package system-tests --test {name} -- --test-threads=1 --nocapture")))
}
