//! Chooses between the checked-in declarations and ones updated from the installed headers.

use crate::config::{Bindings, Config};
use crate::plan::Library;

/// Says which were chosen, in the words of `GPU_COMPUTE_SYS_BINDINGS`.
pub fn prepare(config: &Config, libraries: &[Library]) -> Result<&'static str, String> {
    match config.bindings {
        _ if config.is_docs_rs || libraries.is_empty() => Ok("checked-in"),
        #[cfg(feature = "bindgen")]
        Bindings::Generate | Bindings::GenerateIfPossible => {
            with_bindgen::generate(config, libraries)
        }
        #[cfg(not(feature = "bindgen"))]
        Bindings::Generate | Bindings::GenerateIfPossible => Ok("checked-in"),
        Bindings::CheckedIn => Ok("checked-in"),
    }
}

#[cfg(feature = "bindgen")]
mod with_bindgen {
    use std::fs;
    use std::path::Path;

    use super::{Bindings, Config, Library};
    use crate::generate::api::{Api, Family};
    use crate::generate::{Headers, checked_in, cuda, emit, opencl};
    use crate::locate::Component;
    use crate::{cargo, plan};

    pub fn generate(config: &Config, libraries: &[Library]) -> Result<&'static str, String> {
        cargo::variable("LIBCLANG_PATH");
        cargo::variable("BINDGEN_EXTRA_CLANG_ARGS");
        cargo::watch(Path::new("src/generated"));
        let folder = config.out_dir.join("generated");
        let mut outcome = "checked-in";
        for (family, title) in [(Family::Cuda, "CUDA"), (Family::OpenCl, "OpenCL")] {
            let is_member = |library: &&Library| {
                (library.component == Component::OpenCl) == (family == Family::OpenCl)
            };
            let members: Vec<&Library> = libraries.iter().filter(is_member).collect();
            if members.is_empty() {
                continue;
            }
            let mut api = checked_in::read(Path::new("src/generated"), family)?;
            match read_installed(config, family, &members) {
                Ok((installed, unsupported)) => {
                    for note in api.update_from(installed, unsupported) {
                        cargo::warn(&format!(
                            "not taken from the installed {title} headers: {note}"
                        ));
                    }
                    outcome = "generate";
                }
                Err(reason) if config.bindings == Bindings::Generate => {
                    return Err(format!("cannot generate the {title} bindings: {reason}"));
                }
                Err(reason) => cargo::warn(&format!(
                    "using the checked-in {title} bindings, which cover every supported release \
                     (GPU_COMPUTE_SYS_BINDINGS=checked-in silences this): {reason}"
                )),
            }
            for module in family.modules() {
                let file = folder.join(format!("{module}.rs"));
                fs::create_dir_all(&folder)
                    .and_then(|()| fs::write(&file, emit::module(&api, module)))
                    .map_err(|error| format!("cannot write {file:?}: {error}"))?;
            }
        }
        cargo::directive("rustc-cfg", "generated");
        Ok(outcome)
    }

    fn read_installed(
        config: &Config,
        family: Family,
        members: &[&Library],
    ) -> Result<(Api, Vec<String>), String> {
        for library in members {
            library.include_dir.clone()?;
        }
        let include_dirs = plan::include_dirs(members);
        let headers =
            Headers { include_dirs: &include_dirs, scratch: &config.out_dir.join("bindgen") };
        let names: &[&str] = if family == Family::Cuda { &cuda::HEADERS } else { &opencl::HEADERS };
        for dir in &include_dirs {
            names.iter().for_each(|name| cargo::watch(&dir.join(name)));
        }
        let stems: Vec<&str> =
            members.iter().map(|library| library.component.facts().stem).collect();
        match family {
            Family::Cuda => cuda::read(&headers, &stems),
            Family::OpenCl => opencl::read(&headers),
        }
    }
}
