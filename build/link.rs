//! Tells rustc how to reach each library.
//!
//! The linker is shown one folder in `OUT_DIR`, with links to just the chosen files. That keeps a
//! toolkit's stubs and OpenCL loader from shadowing others, and because Cargo puts the folder on
//! the loader's path, `cargo run` and `cargo test` work in dependents too.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::cargo;
use crate::config::{Config, Mode};
use crate::locate::{Component, Form, Found, Os};
use crate::plan::Library;

pub fn link(config: &Config, libraries: &[Library]) -> Result<(), String> {
    let folder = config.out_dir.join("lib");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).map_err(|error| format!("cannot create {folder:?}: {error}"))?;
    if !cargo::try_directive("rustc-link-search", "native=", folder.as_os_str()) {
        return Err(format!(
            "Cargo cannot pass {folder:?} to the linker; use another target folder"
        ));
    }
    let mut archives: Vec<&Found> = Vec::new();
    for Library { component, mode, found, .. } in libraries {
        let stem = component.facts().stem;
        match (mode, found) {
            (Mode::Runtime, _) => cargo::directive("rustc-cfg", &format!("loaded=\"{stem}\"")),
            (Mode::Static, Some(found)) => {
                link_file("static:-bundle,+verbatim", &found.file, &folder)?;
                list_functions(&found.file, &config.out_dir.join(format!("{stem}.exports")))
                    .map_err(|error| {
                        format!("{:?} is not a readable archive: {error}", found.file)
                    })?;
                cargo::directive("rustc-cfg", &format!("archived=\"{stem}\""));
                archives.push(found);
            }
            (_, Some(found)) if found.file.ends_with("OpenCL.framework/OpenCL") => {
                cargo::directive("rustc-link-lib", "framework=OpenCL");
            }
            (_, Some(found)) => {
                link_file("dylib:+verbatim", &found.file, &folder)?;
                if let Some(file) = needed_at_run_time(config, *component, found) {
                    place(&file, &folder)?;
                }
            }
            (_, None) => cargo::directive("rustc-link-lib", &format!("dylib={stem}")),
        }
    }
    if !archives.is_empty() && config.target.os != Os::Windows {
        link_archive_dependencies(&archives, &folder)?;
    }
    Ok(())
}

fn link_file(kind: &str, file: &Path, folder: &Path) -> Result<(), String> {
    place(file, folder)?;
    cargo::watch(file);
    let name = file.file_name().unwrap_or_default();
    // A colon would start rustc's `name:rename` syntax.
    if name.as_encoded_bytes().contains(&b':')
        || !cargo::try_directive("rustc-link-lib", &format!("{kind}="), name)
    {
        return Err(format!("Cargo cannot pass the name of {file:?} to the linker; rename it"));
    }
    Ok(())
}

fn place(file: &Path, folder: &Path) -> Result<(), String> {
    let link = folder.join(file.file_name().unwrap_or_default());
    #[cfg(unix)]
    let placed = std::os::unix::fs::symlink(file, &link);
    // Symbolic links need a privilege on Windows, and hard links the same drive.
    #[cfg(not(unix))]
    let placed = fs::hard_link(file, &link).or_else(|_| fs::copy(file, &link).map(drop));
    placed.map_err(|error| format!("cannot link {link:?} to {file:?}: {error}"))
}

/// What the system loader will look for beside the linked file.
fn needed_at_run_time(config: &Config, component: Component, found: &Found) -> Option<PathBuf> {
    if config.target.os == Os::Windows {
        let names = component.file_names(Form::Shared, Os::Windows);
        return names.iter().find_map(|name| in_install(found, name));
    }
    // cuBLASLt opens the compiler of its own major version for some kernels.
    let name = found.file.file_name()?.to_str()?.strip_prefix("libcublasLt")?;
    in_install(found, &format!("libnvrtc{name}"))
}

fn in_install(found: &Found, name: &str) -> Option<PathBuf> {
    found.install.dirs.iter().map(|dir| dir.join(name)).find(|file| file.is_file())
}

fn link_archive_dependencies(archives: &[&Found], folder: &Path) -> Result<(), String> {
    if cfg!(any(feature = "cublas", feature = "curand")) {
        let file = archives.iter().find_map(|found| in_install(found, "libculibos.a")).ok_or(format!(
            "cannot link in `static` mode: cuBLAS and cuRAND need libculibos.a, and it is not beside \
             {:?}. Install the toolkit's culibos or cudart development package.",
            archives[0].file
        ))?;
        link_file("static:-bundle,+verbatim", &file, folder)?;
    }
    for system_library in ["stdc++", "m", "dl", "pthread", "rt"] {
        cargo::directive("rustc-link-lib", &format!("dylib={system_library}"));
    }
    Ok(())
}

/// Copies the API's names out of an archive's index, for `Library::has`.
fn list_functions(archive: &Path, list: &Path) -> io::Result<()> {
    let no_index = || io::Error::other("it has no symbol index; reinstall it");
    let (mut file, mut header) = (File::open(archive)?, [0; 68]);
    file.read_exact(&mut header)?;
    // The magic, then the first member's header, with its size in decimal.
    let size = String::from_utf8_lossy(&header[56..66]).trim().parse().ok();
    let size = size.filter(|_| header.starts_with(b"!<arch>\n/ ")).ok_or_else(no_index)?;
    let mut index = Vec::new();
    file.take(size).read_to_end(&mut index)?;
    // A count, an offset for each symbol, and their names.
    let count = u32::from_be_bytes(*index.first_chunk().ok_or_else(no_index)?) as usize;
    let mut functions = String::new();
    for name in index.get(4 + 4 * count..).ok_or_else(no_index)?.split(|byte| *byte == 0) {
        if name.starts_with(b"cu") {
            functions = functions + &String::from_utf8_lossy(name) + "\n";
        }
    }
    fs::write(list, functions)
}
