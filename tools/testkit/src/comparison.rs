//! Two programs that try the same libraries, one with C's `dlopen` and one with this crate, and a
//! mock driver. The sources are in `comparison/`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::process::{Run, root};
use crate::project::compiler;

/// The source of the program that uses this crate. Its features select the libraries it can try.
pub const WITH_BINDINGS: &str = include_str!("comparison/with_bindings.rs");

/// For each check that passed, the library's CUDA major version or 0.
pub type Answers = BTreeMap<String, u32>;

/// Returns manifest text that depends on this crate and enables the features in `libraries`.
pub fn manifest(libraries: &str) -> String {
    let all = [
        "cublas",
        "cudnn",
        "cufft",
        "curand",
        "cusolver",
        "cusparse",
        "nccl",
        "nvjitlink",
        "nvrtc",
    ];
    let features: String = all.map(|it| format!("{it} = [\"gpu-compute-sys/{it}\"]\n")).concat();
    let default: Vec<&str> = libraries.split(' ').collect();
    crate::project::dependency(root(), "cudart std")
        + &format!("[features]\ndefault = {default:?}\n{features}")
}

pub fn build_with_dlopen(linker_flags: &str, output: &Path) -> Result<()> {
    compile("with_dlopen.c", &format!("-ldl {linker_flags}"), output)
}

/// Builds a mock driver that supports CUDA up to `version`, such as 12040, and has no GPU.
pub fn build_driver(version: u32, output: &Path) -> Result<()> {
    compile("driver.c", &format!("-shared -DVERSION={version} -Wl,-soname,libcuda.so.1"), output)
}

fn compile(source: &str, flags: &str, output: &Path) -> Result<()> {
    let mut cc = compiler("cc", None)?;
    cc.arg(root().join("tools/testkit/src/comparison").join(source)).args(flags.split_whitespace());
    cc.arg("-o").arg(output).run()
}

/// Parses either program's output into its answers and the files that it had mapped at exit.
pub fn read(printed: &str) -> (Answers, Vec<&str>) {
    let (mut answers, mut files) = (Answers::new(), Vec::new());
    // Skip unknown lines, because cuDNN prints its own errors to standard output too.
    for (word, rest) in printed.lines().filter_map(|line| line.split_once(' ')) {
        match (word, rest.parse()) {
            ("mapped", _) => files.push(rest),
            (_, Ok(major)) => drop(answers.insert(word.into(), major)),
            _ => {}
        }
    }
    (answers, files)
}
