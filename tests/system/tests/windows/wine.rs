//! A Windows machine without a GPU: Wine, with Khronos's ICD loader and Intel's OpenCL driver.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::Result;
use testkit::process::{Run, work_dir};
use testkit::releases::{INTEL, TBB};
use testkit::setup::{system, wheels};

use crate::linkers::{guest, mingw};

/// The directory that is Wine's `C:` drive.
pub static DRIVE: LazyLock<PathBuf> = LazyLock::new(|| set_up().unwrap());

/// Returns the directory that holds `bin` and `lib` in one of Intel's wheels.
pub fn intel(name: &str, version: &str) -> Result<PathBuf> {
    Ok(wheels::data_of(name, version, Some("win_amd64"))?.join("Library"))
}

/// Returns a command that runs `program` with `path` on its `PATH`, and no variable of the host.
pub fn command(program: &Path, path: &[PathBuf]) -> Command {
    let path: Vec<String> = path.iter().map(|dir| on_windows(dir)).collect();
    let mut command = wine(&DRIVE.with_file_name(""));
    command.arg(program).env("WINEPATH", path.join(";"));
    command
}

/// Converts a host path to the path by which a Windows program sees the same file.
pub fn on_windows(path: &Path) -> String {
    let path = match path.to_str().unwrap().split_once("/drive_c/") {
        Some((_, within)) => format!("C:/{within}"),
        None => format!("Z:{}", path.display()),
    };
    path.replace('/', "\\")
}

fn wine(prefix: &Path) -> Command {
    let mut wine = Command::new("wine");
    wine.env_clear().env("PATH", "/usr/bin").env("WINEPREFIX", prefix).env("WINEDEBUG", "-all");
    // Wine decodes file names in this encoding.
    wine.env("LANG", "C.UTF-8");
    // Wine would otherwise use its own opencl.dll, which forwards to the host's drivers.
    wine.env("WINEDLLOVERRIDES", "opencl=n;mscoree,mshtml=");
    wine
}

/// Starts a persistent Wine server. By default the server stops after each program, and a program
/// that starts at that moment fails. The server and its services outlive this call, so they get no
/// pipe to hold open.
fn start_server(prefix: &Path) -> Result<()> {
    let mut server = Command::new("wineserver");
    server.arg("--persistent=120").env("WINEPREFIX", prefix).env("LANG", "C.UTF-8");
    // The status is ignored, because the command fails if a server is already running.
    server.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    wine(prefix).arg("wineboot").stdout(Stdio::null()).stderr(Stdio::null()).run()
}

fn set_up() -> Result<PathBuf> {
    system::install(&["g++-mingw-w64-x86-64-posix", "lld", "llvm", "wine", "wine64"])?;
    let (prefix, tbb) = (work_dir("wine")?, intel("tbb", TBB)?.join("bin"));
    let intel = intel("intel-opencl-rt", INTEL)?.join("bin");
    start_server(&prefix)?;
    let register = |key: &str, name: &str, kind: &str, value: &str| {
        let key = format!(r"HKLM\SOFTWARE\{key}");
        wine(&prefix).args(["reg", "add", &key, "/v", name, "/t", kind, "/d", value, "/f"]).read()
    };
    let driver = on_windows(&intel.join("intelocl64.dll"));
    register(r"Khronos\OpenCL\Vendors", &driver, "REG_DWORD", "0")?;
    register(&format!(r"Intel\oneAPI\TBB\{TBB}"), "TBB_DLL_PATH", "REG_SZ", &on_windows(&tbb))?;

    // The build runs outside Wine, where file names are case-sensitive.
    let system32 = prefix.join("drive_c/windows/System32");
    let _ = (symlink("system32", &system32), fs::remove_file(system32.join("opencl.dll")));
    fs::copy(intel.join("OpenCL.dll"), system32.join("OpenCL.dll"))?;
    let mut gcc = mingw()?;
    gcc.arg(guest("process_prng.c"))
        .args(["-shared", "-ladvapi32", "-o"])
        .arg(system32.join("bcryptprimitives.dll"))
        .run()?;
    Ok(prefix.join("drive_c"))
}
