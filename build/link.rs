//! Tells rustc how to reach each library.
//!
//! The linker is shown one folder in `OUT_DIR`, with links to just the chosen files. That keeps a
//! toolkit's stubs and OpenCL loader from shadowing others, and because Cargo puts the folder on
//! the loader's path, `cargo run` and `cargo test` work in dependents too.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use locate::catalog::Provider;
use locate::files::{self, Os, names};

use crate::cargo;
use crate::config::{Config, Mode};
use crate::found::Found;
use crate::link_dir::LinkDir;
use crate::plan::Library;

const ARCHIVE: &str = "static:-bundle,+verbatim";

pub fn link(config: &Config, libraries: &[Library]) -> Result<(), String> {
    let linker = Linker { config, dir: LinkDir::create(config.out_dir.join("lib"))? };
    linker.dir.add_to_search_path()?;
    for library in libraries {
        let stem: &str = library.entry.stem;
        match (library.mode, &library.found) {
            (Mode::Runtime, _) => {}
            _ if !names::is_served(library.entry, config.target.os) => {}
            (Mode::Static, Some(found)) => linker.link_file(ARCHIVE, &found.file)?,
            (_, Some(found)) if found.file.ends_with("OpenCL.framework/OpenCL") => {
                cargo::directive("rustc-link-lib", "framework=OpenCL");
            }
            (_, Some(found)) => linker.link_shared(library, found)?,
            (_, None) => cargo::directive("rustc-link-lib", &format!("dylib={stem}")),
        }
    }
    if libraries.iter().any(|it| it.needs_link_folder) && has_build_dir(config) {
        cargo::warn(&format!(
            "with `build.build-dir` set, `cargo run` and `cargo test` will not find the linked \
             libraries. Use `auto` or `runtime` mode, set an rpath, or add {:?} to {}.",
            linker.dir.path,
            config.target.loader_variable()
        ));
    }
    linker.link_archive_dependencies(libraries)
}

/// Cargo passes the folder of links on only if it lies in the target folder. It gives a script that
/// folder and then its `deps` on the loader's path, which are apart only with `build.build-dir`.
fn has_build_dir(config: &Config) -> bool {
    let list = env::var_os(config.target.loader_variable()).unwrap_or_default();
    let dirs: Vec<PathBuf> = env::split_paths(&list).collect();
    let pair = dirs.windows(2).find(|pair| pair[1].ends_with("deps"));
    pair.is_some_and(|pair| pair[0].join(".cargo-lock").exists() && !pair[1].starts_with(&pair[0]))
}

struct Linker<'a> {
    config: &'a Config,
    dir: LinkDir,
}

impl Linker<'_> {
    fn link_shared(&self, library: &Library, found: &Found) -> Result<(), String> {
        self.link_file("dylib:+verbatim", &found.file)?;
        // The rest is what the system loader will look for in the same folder. The driver's file
        // may be a stub.
        let os = self.config.target.os;
        let is_wanted = os == Os::Windows || library.entry.provider != Provider::Driver;
        let Some(shared) = found.shared_library(os).filter(|_| is_wanted) else { return Ok(()) };
        self.dir.link(&shared, found.soname.as_ref())?;
        // `$ORIGIN` is the directory of the link, so that needs all that the install's has.
        let mut others = found.runs_with.iter().chain(&library.bundled);
        others.try_for_each(|file| self.dir.link(file, files::name(file).as_ref()))
    }

    fn link_archive_dependencies(&self, libraries: &[Library]) -> Result<(), String> {
        let os: Os = self.config.target.os;
        let (mut archives, mut linked): (Vec<&Found>, Vec<&str>) = (Vec::new(), Vec::new());
        for library in libraries {
            if let (Mode::Static, Some(found)) = (library.mode, &library.found) {
                archives.push(found);
            }
        }
        for Library { entry, found, mode, .. } in libraries {
            let (Mode::Static, Some(found)) = (mode, found) else { continue };
            for stem in entry.archives() {
                if linked.contains(&stem) {
                    continue;
                }
                let name: String = names::archive(stem, os);
                let file = found
                    .install
                    .file(&name)
                    .or_else(|| archives.iter().find_map(|it| it.install.file(&name)));
                let file: PathBuf = file.ok_or(format!(
                    "cannot link {} in `static` mode: it needs {name}, which is not beside {:?}. \
                     Install the toolkit's development package that has it.",
                    entry.title, found.file
                ))?;
                self.link_file(ARCHIVE, &file)?;
                cargo::watch(&file);
                linked.push(stem);
            }
        }
        let system_libraries: &[&str] = match os {
            _ if archives.is_empty() => &[],
            // The PTX compiler's. The runtime's archive names its own.
            Os::Windows if linked.is_empty() => &[],
            Os::Windows => &["user32", "ws2_32", "ntdll"],
            _ => &["stdc++", "m", "dl", "pthread", "rt"],
        };
        for name in system_libraries {
            cargo::directive("rustc-link-lib", &format!("dylib={name}"));
        }
        Ok(())
    }

    fn link_file(&self, kind: &str, file: &Path) -> Result<(), String> {
        let name: &OsStr = file.file_name().unwrap_or_default();
        self.dir.link(file, name)?;
        // A colon would start rustc's `name:rename` syntax.
        if name.as_encoded_bytes().contains(&b':')
            || !cargo::try_directive("rustc-link-lib", &format!("{kind}="), name)
        {
            return Err(format!("Cargo cannot pass the name of {file:?} to the linker; rename it"));
        }
        Ok(())
    }
}
