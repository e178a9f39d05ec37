//! The setup for linking Windows programs on Linux.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use testkit::oldest::{WINDOWS_GNU, retarget};
use testkit::process::{Run, root, work_dir};
use testkit::project::compiler;

const SYSTEM_LIBRARIES: &str =
    "advapi32 dbghelp gcc kernel32 mingw32 msvcrt ntdll Shell32 userenv uuid ws2_32";

pub fn guest(name: &str) -> PathBuf {
    root().join("tests/system/tests/windows/guests").join(name)
}

pub fn mingw() -> Result<Command> {
    compiler("x86_64-w64-mingw32-gcc", Some(WINDOWS_GNU))
}

/// Configures a Cargo command to link for `target`.
pub fn configure(cargo: &mut Command, target: &str) -> Result<()> {
    retarget(cargo, target)?;
    let dir = work_dir(target)?;
    let mut flags = vec![format!("-L{}", dir.display())];
    if target == WINDOWS_GNU {
        // A standard library built from source lacks these, which are empty on x86-64.
        for object in ["rsbegin.o", "rsend.o"] {
            mingw()?.args(["-c", "-xc", "/dev/null", "-o"]).arg(dir.join(object)).run()?;
        }
    } else {
        // MinGW's libraries substitute for Microsoft's import libraries and C runtime.
        for name in SYSTEM_LIBRARIES.split(' ') {
            let archive =
                mingw()?.arg(format!("-print-file-name=lib{name}.a").to_lowercase()).read()?;
            fs::copy(archive.trim(), dir.join(format!("{name}.lib")))?;
        }
        for name in ["legacy_stdio_definitions", "LIBCMT", "OLDNAMES"] {
            fs::write(dir.join(format!("{name}.lib")), "!<arch>\n")?;
        }
        let mut clang = Command::new("clang");
        clang.args(["-target", target, "-c", "-o"]).arg(dir.join("start.obj"));
        clang.arg(guest("msvc_runtime.c")).run()?;
        flags.extend(
            ["-Clinker=lld-link", "-Clink-args=start.obj mingw32.lib gcc.lib"].map(String::from),
        );
    }
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(())
}
