//! `answers runtime|driver DIRECTORY…` makes the same calls with the library in each directory, and
//! fails if a result differs from the first directory's. An empty argument stands for the installed
//! library. This needs a GPU of compute capability 9.0.

mod driver;
mod runtime;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::process::{Command, ExitCode, Stdio};
use std::{env, mem};

use gpu_compute_sys::status::Check;

/// The byte that fills each output value before a call, to reveal fields that are not written.
const PATTERN: u8 = 0x55;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (library, dirs) = arguments.split_first().expect("name `runtime` or `driver`");
    let (variable, ask): (&str, unsafe fn()) = match &**library {
        "runtime" => ("CUDART_LIB_DIR", runtime::ask),
        "driver" => ("CUDA_DRIVER_LIB_DIR", driver::ask),
        other => panic!("{other:?} is neither `runtime` nor `driver`"),
    };
    let Some((first, others)) = dirs.split_first() else {
        unsafe { ask() };
        return ExitCode::SUCCESS;
    };
    let expected = answers(library, variable, first);
    let leftover = u32::from_ne_bytes([PATTERN; 4]).to_string();
    let mut faults: Vec<String> = Vec::new();
    for (name, _) in expected.iter().filter(|(_, value)| value.contains(&leftover)) {
        faults.push(format!("{first}: {name} is not written"));
    }
    let mut versions = BTreeSet::new();
    for directory in others {
        let found = answers(library, variable, directory);
        println!("{directory}: version {}, {} answers", found["version"], found.len() - 1);
        assert!(
            versions.insert(found["version"].clone()),
            "{directory} has the same release as another directory"
        );
        for (name, value) in found.iter().filter(|(name, _)| *name != "version") {
            if expected.get(name) != Some(value) {
                faults
                    .push(format!("{directory}: {name} is {value}, not {:?}", expected.get(name)));
            }
        }
    }
    faults.iter().for_each(|fault| println!("{fault}"));
    ExitCode::from(u8::from(!faults.is_empty()))
}

/// Collects the results for one directory in a child process, since a process loads each library
/// only once.
fn answers(library: &str, variable: &str, directory: &str) -> BTreeMap<String, String> {
    let mut child = Command::new(env::current_exe().unwrap());
    let output =
        child.arg(library).env(variable, directory).stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "with {directory}: {}", output.status);
    let text = String::from_utf8(output.stdout).unwrap();
    let pairs = text.lines().map(|line| line.split_once(" = ").unwrap());
    pairs.map(|(name, value)| (name.into(), value.into())).collect()
}

fn print_result(name: &str, answer: impl Debug) {
    println!("{name} = {answer:?}");
}

/// Prints each field of `record` as a separate result.
fn print_fields(name: &str, record: impl Debug) {
    let text = format!("{record:#?}")
        .replace("\n        ", "")
        .replace("\n    ]", "]")
        .replace("\n    )", ")")
        .replace("\n    }", "}");
    for (field, value) in text.lines().filter_map(|line| line.trim().split_once(": ")) {
        println!("{name}.{field} = {value}");
    }
}

#[track_caller]
fn ok(status: impl Check + Debug) {
    status.result().unwrap();
}

/// Fills a value with `PATTERN`, lets `call` write to it, and returns it.
#[track_caller]
unsafe fn written<T, S: Check + Debug>(call: impl FnOnce(*mut T) -> S) -> T {
    let mut value = mem::MaybeUninit::<T>::uninit();
    unsafe {
        value.as_mut_ptr().write_bytes(PATTERN, 1);
        ok(call(value.as_mut_ptr()));
        value.assume_init()
    }
}

/// Returns the positions of `nodes` in `all`. Unlike addresses, these are the same in every
/// process.
fn numbers<N: PartialEq>(nodes: &[N], all: &[N]) -> Vec<Option<usize>> {
    nodes.iter().map(|node| all.iter().position(|it| it == node)).collect()
}
