//! A directory in `OUT_DIR` that shows the linker chosen files, and no others of their installs.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use locate::locations::LINK_DIR_MARKER;

use crate::cargo;

pub struct LinkDir {
    pub path: PathBuf,
}

impl LinkDir {
    /// Removes what an earlier build left there.
    pub fn create(path: PathBuf) -> Result<LinkDir, String> {
        let _ = fs::remove_dir_all(&path);
        fs::create_dir(&path)
            .and_then(|()| fs::write(path.join(LINK_DIR_MARKER), ""))
            .map_err(|error| format!("cannot create {path:?}: {error}"))?;
        Ok(LinkDir { path })
    }

    pub fn add_to_search_path(&self) -> Result<(), String> {
        let LinkDir { path } = self;
        if !cargo::try_directive("rustc-link-search", "native=", path.as_os_str()) {
            return Err(format!(
                "Cargo cannot pass {path:?} to the linker\n  help: use another target directory"
            ));
        }
        Ok(())
    }

    /// Makes `name` lead to `file`, unless the name is taken.
    pub fn link(&self, file: &Path, name: &OsStr) -> Result<(), String> {
        let link: PathBuf = self.path.join(name);
        if link.exists() {
            return Ok(());
        }
        #[cfg(unix)]
        let placed = std::os::unix::fs::symlink(file, &link);
        // Symbolic links need a privilege on Windows, and hard links the same drive.
        #[cfg(not(unix))]
        let placed = fs::hard_link(file, &link).or_else(|_| fs::copy(file, &link).map(drop));
        placed.map_err(|error| format!("cannot link {link:?} to {file:?}: {error}"))
    }
}
