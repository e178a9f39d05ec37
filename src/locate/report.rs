//! The message of a search that found nothing.

use core::fmt::{Arguments, Write};
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use super::places::ENVIRONMENT_VARIABLES;
use super::releases::SUPPORTED;
use super::{Component, Form, Install, ROOT_VARIABLES, Search, files};

#[inline(never)]
fn append(report: &mut String, text: Arguments) {
    // Writing to a string cannot fail.
    let _ = report.write_fmt(text);
}

macro_rules! say {
    ($report:expr, $($format:tt)*) => { append($report, format_args!($($format)*)) };
}

pub(super) fn note_rejection(reasons: &mut String, file: &Path, reason: &str) {
    say!(reasons, "{file:?} does not load: {reason}\n");
}

impl Search<'_> {
    #[inline(never)]
    pub(super) fn report_wrong_variable(
        &self,
        component: Component,
        dir: &Path,
        reasons: &str,
    ) -> String {
        let (variable, names) =
            (component.variable(self.form), component.file_names(self.form, self.target.os));
        let mut report = String::new();
        say!(&mut report, "{variable} is {dir:?}, but ");
        if !dir.is_absolute() {
            say!(&mut report, "it must be an absolute path.\n");
        } else if let Err(error) = std::fs::read_dir(dir) {
            say!(&mut report, "that folder cannot be read: {error}.\n");
        } else if reasons.is_empty() {
            say!(&mut report, "that folder has none of {names:?} for the target's processor.\n");
        }
        say!(&mut report, "{reasons}Correct {variable} or unset it.");
        report
    }

    #[inline(never)]
    pub(super) fn report(
        &self,
        component: Component,
        chosen: Option<&Install>,
        rejected: &[PathBuf],
        reasons: &str,
    ) -> String {
        let (variable, names) =
            (component.variable(self.form), component.file_names(self.form, self.target.os));
        let mut report = String::new();
        say!(&mut report, "found none of {names:?}. Tried:\n  {variable}: not set\n");
        for variables in &[ROOT_VARIABLES, ENVIRONMENT_VARIABLES] {
            for name in *variables {
                match self.environment.path(name) {
                    None => say!(&mut report, "  {name}: not set\n"),
                    Some(path) if path.is_absolute() && path.is_dir() => {}
                    Some(path) => say!(
                        &mut report,
                        "  {name}: {path:?} is not the absolute path of a folder\n"
                    ),
                }
            }
        }
        let mut installs = Vec::new();
        self.add_companions(&mut installs);
        self.add_named(&mut installs);
        self.add_environments(&mut installs);
        self.add_loader_path(&mut installs);
        self.add_system(&mut installs);
        for (index, install) in installs.iter().enumerate() {
            if !installs[..index].iter().any(|earlier| earlier.root == install.root) {
                say!(&mut report, "  {:?} ({}): ", install.root, install.source);
                self.say_why_not(&mut report, component, install, chosen, rejected);
            }
        }
        let advice = match (component, self.form) {
            (Component::OpenCl, Form::Header) => {
                "install the OpenCL headers (opencl-headers on Debian)"
            }
            (Component::OpenCl, _) => {
                "install an OpenCL loader (ocl-icd-libopencl1 on Debian) and a driver"
            }
            (_, Form::Static) => {
                "set CUDA_PATH to a toolkit with static archives (NVIDIA's wheels lack them; conda \
                 has libcublas-static, libcurand-static and cuda-cudart-static)"
            }
            _ => {
                "set CUDA_PATH to a CUDA toolkit, run `pip install \
                 'cuda-toolkit[cublas,curand,cudart,crt]'` in an active virtual environment"
            }
        };
        say!(
            &mut report,
            "{reasons}To fix this, {advice}, or set {variable} to the file's folder."
        );
        report
    }

    fn say_why_not(
        &self,
        report: &mut String,
        component: Component,
        install: &Install,
        chosen: Option<&Install>,
        rejected: &[PathBuf],
    ) {
        if let Some(file) = self.file_in(install, component, &[]) {
            return match chosen {
                Some(Install { root, .. }) if !rejected.contains(&file) => {
                    say!(report, "not used, because the other CUDA libraries come from {root:?}\n")
                }
                _ => say!(report, "there, but it does not load\n"),
            };
        }
        for dir in &install.dirs {
            let Some(file) = self.any_release(component, dir) else { continue };
            return if files::is_stub(&file) {
                say!(report, "{file:?} is a stub\n")
            } else if !self.target.can_use(&file) {
                say!(report, "{file:?} is a broken link or for another processor\n")
            } else {
                let variable = component.variable(self.form);
                say!(
                    report,
                    "{file:?} is not of a supported release ({SUPPORTED}); to use it anyway, set {variable} to its folder\n"
                )
            };
        }
        say!(report, "not there\n");
    }
}
