//! The message of a search that found nothing.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::releases::{CUDART_MAJORS, OLDEST_CUDA};
use super::{Component, Form, Install, ROOT_VARIABLES, Rejected, Search, install};

impl Search<'_> {
    pub(super) fn report(
        &self,
        component: Component,
        chosen: Option<&Install>,
        rejected: &Rejected,
    ) -> String {
        let names = component.file_names(self.form, self.target).join(" or ");
        let variable = component.variable(self.form);
        let mut report = format!("found no usable {names} for {}. Tried:\n", self.target.arch);
        report += &format!("  {variable}: not set\n");
        for name in ROOT_VARIABLES.iter().chain(&["VIRTUAL_ENV", "CONDA_PREFIX"]) {
            match self.environment.path(name) {
                None => report += &format!("  {name}: not set\n"),
                Some(path) if path.is_absolute() && path.is_dir() => {}
                Some(path) => {
                    report += &format!("  {name}: {path:?} is not the absolute path of a folder\n")
                }
            }
        }
        let mut installs = self.companion_installs();
        for stage in [Self::named_installs, Self::environment_installs, Self::system_installs] {
            installs.extend(stage(self));
        }
        for install in &installs {
            let verdict = self.verdict(component, install, chosen, rejected);
            let line = format!("  {:?} ({}): {verdict}\n", install.root, install.source);
            if !report.contains(&line) {
                report += &line;
            }
        }
        for (file, reason) in rejected {
            report += &format!("{file:?} does not load: {reason}\n");
        }
        report + &self.fix(component, &variable)
    }

    fn verdict(
        &self,
        component: Component,
        install: &Install,
        chosen: Option<&Install>,
        rejected: &Rejected,
    ) -> String {
        if let (Some(_), Some(chosen)) = (self.file_in(install, component, rejected), chosen) {
            return format!(
                "not used, because the other CUDA libraries come from {:?}",
                chosen.root
            );
        }
        if self.file_in(install, component, &Vec::new()).is_some() {
            return "there, but does not load".into();
        }
        for dir in install.dirs(self.form) {
            let Some(file) = self.any_versions(component, dir).into_iter().next() else { continue };
            return if install::is_stub(&file) {
                format!("{file:?} is a stub")
            } else if !self.target.can_use(&file) {
                format!("{file:?} is a broken link or for another processor")
            } else {
                format!(
                    "{file:?} is not of a supported release (CUDA {OLDEST_CUDA} to {}.x); to use \
                     it anyway, set {} to its folder",
                    CUDART_MAJORS[0],
                    component.variable(self.form),
                )
            };
        }
        "not there".into()
    }

    fn fix(&self, component: Component, variable: &str) -> String {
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
                 \"cuda-toolkit[cublas,curand,cudart,crt]\"` in an active virtual environment"
            }
        };
        format!("To fix this, {advice}, or set {variable} to the folder that has the file.")
    }
}
