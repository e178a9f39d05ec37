//! Tells rustc how to reach each library.
//!
//! The linker is shown one directory in `OUT_DIR`, with links to just the chosen files. That keeps a
//! toolkit's stubs and ICD loader from shadowing others. Because Cargo puts the directory on the
//! dynamic loader's path, `cargo run` and `cargo test` work in dependents too.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use locate::catalog::{Dependency, Provider};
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
    for (index, library) in libraries.iter().enumerate() {
        let stem: &str = library.entry.stem;
        match (library.mode, &library.found) {
            (Mode::Runtime, _) => {}
            _ if !names::is_available_on(library.entry, config.target.os) => {}
            (Mode::Static, Some(found)) => linker.link_static(libraries, index, found)?,
            (_, Some(found)) if found.file.ends_with("OpenCL.framework/OpenCL") => {
                cargo::directive("rustc-link-lib", "framework=OpenCL");
            }
            (_, Some(found)) => linker.link_shared(library, found)?,
            (_, None) => cargo::directive("rustc-link-lib", &format!("dylib={stem}")),
        }
    }
    if libraries.iter().any(|it| it.needs_link_dir) && has_build_dir(config) {
        cargo::warn(&format!(
            "with `build.build-dir` set, `cargo run` and `cargo test` will not find the linked \
             libraries\n  help: use `auto` or `runtime` mode, set an rpath, or add {:?} to {}",
            linker.dir.path,
            config.target.loader_variable()
        ));
    }
    link_system_libraries(config.target.os, libraries);
    Ok(())
}

/// Returns the other archives that a statically linked library needs.
fn needed_archives(library: &Library) -> impl Iterator<Item = &'static Dependency> {
    let found = library.found.as_ref().filter(|_| library.mode == Mode::Static);
    library
        .entry
        .archives()
        .filter(move |it| found.is_some_and(|found| it.applies_to(found.release.version)))
}

/// Links the system libraries that NVIDIA's archives need.
fn link_system_libraries(os: Os, libraries: &[Library]) {
    let names: &[&str] = match os {
        _ if libraries.iter().all(|it| it.mode != Mode::Static || it.found.is_none()) => &[],
        // Only the PTX compiler's archive needs these. The runtime's archive names what it needs.
        Os::Windows if libraries.iter().flat_map(needed_archives).next().is_none() => &[],
        Os::Windows => &["user32", "ws2_32", "ntdll"],
        _ => &["stdc++", "m", "dl", "pthread", "rt"],
    };
    for name in names {
        cargo::directive("rustc-link-lib", &format!("dylib={name}"));
    }
}

/// Whether `build.build-dir` is set. Cargo then does not put our directory of links on the dynamic
/// loader's path. It shows in a build script's own path, where `deps` is outside the target directory.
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
        // The rest is what the dynamic loader will look for in the same directory. The driver's file
        // may be a stub.
        let os = self.config.target.os;
        let is_wanted = os == Os::Windows || library.entry.provider != Provider::Driver;
        let Some(shared) = found.shared_library(os).filter(|_| is_wanted) else { return Ok(()) };
        self.dir.link(&shared, found.soname.as_ref())?;
        // `$ORIGIN` is the directory of the link, so the dependencies need links there too.
        let mut others = found.runs_with.iter().chain(&library.bundled);
        others.try_for_each(|file| self.dir.link(file, files::name(file).as_ref()))
    }

    /// Links the archive of `libraries[index]`, and then the archives that it needs. GNU ld reads
    /// each archive once, so one that several libraries need follows the last of them.
    fn link_static(
        &self,
        libraries: &[Library],
        index: usize,
        found: &Found,
    ) -> Result<(), String> {
        self.link_file(ARCHIVE, &found.file)?;
        let (library, os) = (&libraries[index], self.config.target.os);
        for needed in needed_archives(library) {
            let name: String = names::archive(needed.stem, os);
            let links_it = |later: &Library| {
                later.mode == Mode::Static && names::archive_of(later.entry, os) == name
                    || needed_archives(later).any(|it| it.stem == needed.stem)
            };
            if libraries[index + 1..].iter().any(links_it) {
                continue;
            }
            let others = libraries.iter().filter(|it| it.mode == Mode::Static);
            let mut installs = [found].into_iter().chain(others.flat_map(|it| &it.found));
            match installs.find_map(|it| it.install.file(&name)) {
                // rustc passes a name to the linker only once.
                Some(file) if name == files::name(&found.file) => {
                    self.link_file_as(ARCHIVE, &file, format!("again-{name}").as_ref())?
                }
                Some(file) => {
                    self.link_file(ARCHIVE, &file)?;
                    cargo::watch(&file);
                }
                None if !needed.is_required => {}
                None => {
                    return Err(format!(
                        "cannot link {} in `static` mode: it needs {name}, which is not beside {:?}\n  \
                         help: install the toolkit's development package that has it",
                        library.entry.title, found.file
                    ));
                }
            }
        }
        Ok(())
    }

    fn link_file(&self, kind: &str, file: &Path) -> Result<(), String> {
        self.link_file_as(kind, file, file.file_name().unwrap_or_default())
    }

    fn link_file_as(&self, kind: &str, file: &Path, name: &OsStr) -> Result<(), String> {
        self.dir.link(file, name)?;
        // A colon would start rustc's `name:rename` syntax.
        if name.as_encoded_bytes().contains(&b':')
            || !cargo::try_directive("rustc-link-lib", &format!("{kind}="), name)
        {
            return Err(format!(
                "Cargo cannot pass the name of {file:?} to the linker\n  help: rename the file"
            ));
        }
        Ok(())
    }
}
