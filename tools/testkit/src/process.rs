//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use anyhow::{Context, Result, ensure};

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this is tools/testkit")
}

/// Returns Cargo's target directory. Tasks with different `CARGO_TARGET_DIR`s can run concurrently.
pub fn target_dir() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Returns a directory for one task's files under the target directory. It is kept between runs.
pub fn work_dir(name: &str) -> Result<PathBuf> {
    let dir = target_dir().join("xtask").join(name);
    std::fs::create_dir_all(&dir).with_context(|| format!("cannot create {dir:?}"))?;
    Ok(dir)
}

/// Returns the files in `dir` and in all directories below it.
pub fn files_under(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = Vec::new();
    for entry in std::fs::read_dir(dir).with_context(|| format!("cannot read {dir:?}"))? {
        let path: PathBuf = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    Ok(files)
}

/// Returns a Cargo command that runs in the repository's root. `arguments` is split at spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = without_cargo_variables("cargo");
    command.current_dir(root()).args(arguments.split_whitespace());
    command
}

/// Returns a command without the variables that `cargo run` set for this tool, which would make
/// nested builds look out of date.
pub fn without_cargo_variables(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    command
}

pub trait Run {
    /// Runs the command with its output shown, and fails if the command does.
    fn run(&mut self) -> Result<()>;
    /// Runs the command and returns its standard output. An error includes stdout and stderr.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status =
            self.status().with_context(|| format!("cannot start {:?}", self.get_program()))?;
        ensure!(status.success(), "{} failed with {status}", show(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot start {:?}", self.get_program()))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        ensure!(
            output.status.success(),
            "{} failed with {}:\n{stdout}{stderr}",
            show(self),
            output.status
        );
        Ok(stdout.into_owned())
    }
}

fn show(command: &Command) -> String {
    format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>())
}

/// Runs a Cargo build and returns the executables that it made, with the names of their targets.
pub fn build_programs(cargo: &mut Command) -> Result<Vec<(String, PathBuf)>> {
    let output = cargo.arg("--message-format=json-render-diagnostics").output()?;
    let [messages, diagnostics] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{} failed:\n{diagnostics}", show(cargo));
    let program = |line: &str| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some((
            message["target"]["name"].as_str()?.to_owned(),
            message["executable"].as_str()?.into(),
        ))
    };
    Ok(messages.lines().filter_map(program).collect())
}

/// Like [`build_programs`], for a build that makes just one executable.
pub fn build_program(cargo: &mut Command) -> Result<PathBuf> {
    Ok(build_programs(cargo)?.pop().context("the build made no program")?.1)
}

/// Runs `work` on each input, a few at a time, and returns the results in order. No new work starts
/// after a failure.
pub fn in_parallel<T: Sync, R: Send + Sync>(
    inputs: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (results, next) =
        (Vec::from_iter(inputs.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    let worker = || loop {
        let index = next.fetch_add(1, Relaxed);
        let Some(input) = inputs.get(index) else { break };
        if results[index].get_or_init(|| work(input)).is_err() {
            next.store(inputs.len(), Relaxed);
        }
    };
    // Use more threads than cores, because much of the work waits for downloads.
    let workers = 2 * thread::available_parallelism()?.get();
    thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(worker))));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_a_failure_stops_the_rest() {
        let (inputs, started) = (Vec::from_iter(0..100_000), AtomicUsize::new(0));
        assert_eq!(in_parallel(&inputs, |it| Ok(*it)).unwrap(), inputs);
        let outcome = in_parallel(&inputs, |input| {
            started.fetch_add(1, Relaxed);
            ensure!(*input != 0, "the first fails");
            thread::sleep(std::time::Duration::from_millis(1));
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().to_string(), "the first fails");
        assert!(started.into_inner() < inputs.len() / 2);
    }
}
