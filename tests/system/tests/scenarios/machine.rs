//! A test sysroot, and ways to run the build script and a program on it.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use testkit::probe::{BuildScript, Probe, on_bare_machine};
use testkit::process::{Run, work_dir};
pub use testkit::project::archive;
use testkit::project::compiler;

pub static PROBES: LazyLock<[Probe; 2]> = LazyLock::new(|| Probe::loading().unwrap());

static BUILD_SCRIPT: LazyLock<BuildScript> =
    LazyLock::new(|| BuildScript::build("cudart curand cublas opencl std").unwrap());

const SONAME_PLACEHOLDER: &str = "a-soname-that-is-longer-than-any-that-will-take-its-place.so";

static EMPTY_LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    fs::read(Machine::new("empty-library").library(SONAME_PLACEHOLDER, "", &[])).unwrap()
});

pub const NOBODY: u32 = 65534;

pub const HOST: &str = if cfg!(target_arch = "aarch64") {
    "aarch64-unknown-linux-gnu"
} else {
    "x86_64-unknown-linux-gnu"
};

pub struct Machine {
    pub root: PathBuf,
    variables: Vec<(String, OsString)>,
    /// A build script with other features than the default ones.
    pub script: Option<BuildScript>,
}

impl Machine {
    pub fn new(name: &str) -> Machine {
        let root = work_dir("scenarios").unwrap().join(name);
        let _ = fs::remove_dir_all(&root);
        fs::create_dir_all(root.join("out")).unwrap();
        Machine { root, variables: Vec::new(), script: None }
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(path)).unwrap();
    }

    /// Writes a library that loads, has its file name as its soname, and has no functions.
    pub fn empty_library(&self, path: impl AsRef<Path>) {
        let (mut bytes, room) = (EMPTY_LIBRARY.clone(), SONAME_PLACEHOLDER.as_bytes());
        let start = bytes.windows(room.len()).position(|it| it == room).unwrap();
        let soname = [path.as_ref().file_name().unwrap().as_encoded_bytes(), b"\0"].concat();
        bytes[start..][..soname.len()].copy_from_slice(&soname);
        self.file(path, bytes);
    }

    /// Like `empty_library`, but for the architecture whose `e_machine` is `processor`.
    pub fn foreign_library(&self, path: &str, processor: u8) {
        self.empty_library(path);
        let mut bytes = fs::read(self.path(path)).unwrap();
        bytes[18] = processor;
        self.file(path, bytes);
    }

    pub fn library(&self, path: &str, source: &str, link_with: &[&Path]) -> PathBuf {
        let (source, library) = (self.file("source.c", source), self.file(path, ""));
        let mut cc = compiler("cc", None).unwrap();
        cc.args(["-shared", "-DCL_TARGET_OPENCL_VERSION=300", "-Wl,--no-as-needed", "-o"]);
        cc.arg(&library).arg(source).args(link_with);
        cc.arg(format!("-Wl,-soname,{}", path.rsplit('/').next().unwrap())).read().unwrap();
        library
    }

    /// Builds an archive whose symbols are hidden, as those of NVIDIA's static runtime are.
    pub fn static_library(&self, path: &str, source: &str) {
        let (source, object) = (self.file("source.c", source), self.path("source.o"));
        let mut cc = compiler("cc", None).unwrap();
        cc.args(["-c", "-fvisibility=hidden", "-o"]).arg(&object).arg(source).read().unwrap();
        let archive = self.file(path, "!<arch>\n");
        Command::new("ar").arg("rcs").arg(archive).arg(object).read().unwrap();
    }

    /// Writes empty mocks of cudart, cuRAND, cuBLAS and cuBLASLt, with versioned names only.
    pub fn cuda_libraries(&self, dir: impl AsRef<Path>, major: u32) {
        for name in cuda_file_names(major) {
            self.empty_library(dir.as_ref().join(name));
        }
    }

    pub fn cuda_headers(&self, dir: impl AsRef<Path>, version: u32) {
        let text = format!("#define CUDART_VERSION {version}\n");
        for header in ["cuda_runtime_api.h", "curand.h", "cublas_api.h", "cublasLt.h"] {
            self.file(dir.as_ref().join(header), &text);
        }
    }

    /// Writes a mock toolkit in the layout of NVIDIA's installers. `version` is 12050 for 12.5.
    pub fn toolkit(&self, root: &str, version: u32) {
        self.cuda_libraries(format!("{root}/lib64"), version / 1000);
        self.cuda_headers(format!("{root}/include"), version);
    }

    /// Installs a mock driver that supports CUDA up to `version`, with one GPU. `cuInit` aborts.
    pub fn gpu(&self, version: u32, [major, minor]: [u32; 2]) {
        let defines =
            format!("#define VERSION {version}\n#define MAJOR {major}\n#define MINOR {minor}\n");
        let driver =
            self.library("usr/lib/libcuda.so.1", &(defines + include_str!("driver.c")), &[]);
        fs::copy(driver, self.path("usr/lib/libnvidia-ml.so.1")).unwrap();
    }

    /// Builds a mock ICD loader that has its own directory of `.icd` files and sees `count`
    /// platforms. It prints a message when it is asked for them.
    pub fn icd_loader(&self, path: &str, count: u32) -> PathBuf {
        let vendors = self.path(format!("{path}.d/OpenCL/vendors"));
        self.file(
            vendors.join("driver.icd"),
            if count > 0 { "libdriver.so" } else { "/uninstalled.so" },
        );
        let source = format!(
            r#"#include <stdio.h>
            const char vendors[] = "\0" {vendors:?};
            int clGetPlatformIDs(int room, void *out, int *count) {{
                fputs("drivers were started\n", stderr);
                *count = {count};
                return {count} ? 0 : -1001;
            }}
            void clRetainSampler() {{}} void clEnqueueNativeKernel() {{}}"#
        );
        self.library(path, &source, &[])
    }

    /// Runs `ldconfig` to cache `dirs`, which no configuration file mentions.
    pub fn loader_cache(&self, format: &str, dirs: &[&str]) {
        self.file("etc/ld.so.conf", "");
        let mut ldconfig = Command::new("/sbin/ldconfig");
        ldconfig.args(["-X", "-c", format, "-r"]).arg(&self.root).args(dirs).read().unwrap();
    }

    /// Returns a set-group-ID copy of `program`, whose group is not this user's primary group.
    pub fn set_group_id(&self, program: &Path) -> PathBuf {
        let groups = Command::new("id").arg("-G").read().unwrap();
        let second = groups.split_whitespace().nth(1).map(|it| it.parse().unwrap());
        let copy = self.path("program");
        // Use `cp`: another thread's `fork` could inherit our open file and keep it busy.
        Command::new("cp").arg(program).arg(&copy).run().unwrap();
        chown(&copy, None, second.or(Some(NOBODY))).expect("this needs root, or a second group");
        fs::set_permissions(&copy, Permissions::from_mode(0o2750)).unwrap();
        copy
    }

    pub fn set(&mut self, variable: &str, value: impl AsRef<OsStr>) -> &mut Machine {
        self.variables.push((variable.into(), value.as_ref().into()));
        self
    }

    /// Sets a variable to a path inside the test sysroot.
    pub fn point(&mut self, variable: &str, path: impl AsRef<Path>) -> &mut Machine {
        self.set(variable, self.path(path))
    }

    /// Points the search at this test sysroot instead of the real machine, and sets the variables.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("GPU_COMPUTE_SYS_SYSROOT", &self.root).envs(self.variables.clone())
    }

    pub fn build_script(&self, target: &str) -> Command {
        let script = self.script.as_ref().unwrap_or_else(|| &BUILD_SCRIPT);
        let mut script = script.command(HOST, target, &self.path("out"));
        self.apply(&mut script);
        script
    }

    /// Runs the build script for `target`, and returns its directives or its error.
    pub fn build_for(&self, target: &str) -> Result<Text, Text> {
        let output = self.build_script(target).output().unwrap();
        match output.status.code() {
            Some(0) => Ok(self.text(&output.stdout)),
            Some(1) => Err(self.text(&output.stderr)),
            _ => panic!("the build script crashed: {output:?}"),
        }
    }

    pub fn build(&self) -> Result<Text, Text> {
        self.build_for(HOST)
    }

    /// Returns `built.rs`, in which the last build recorded its choices for the crate.
    pub fn built(&self) -> Text {
        self.text(&fs::read(self.path("out/built.rs")).unwrap())
    }

    /// Returns the probe's output in `runtime` mode. Debug and release builds must agree.
    pub fn run(&self, steps: &str) -> Text {
        let [debug, release] = PROBES.each_ref().map(|probe| {
            let steps = steps.replace('~', self.root.to_str().unwrap());
            self.apply(&mut probe.command(&steps)).current_dir(&self.root).read().unwrap()
        });
        assert_eq!(debug, release);
        self.text(release.as_bytes())
    }

    /// Runs a program in this test sysroot, asserts success, and returns stderr and stdout.
    pub fn start(&self, command: &mut Command) -> Text {
        let output = self.apply(on_bare_machine(command)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        self.text(&[output.stderr, output.stdout].concat())
    }

    pub fn text(&self, bytes: &[u8]) -> Text {
        Text(String::from_utf8_lossy(bytes).replace(self.root.to_str().unwrap(), "~"))
    }
}

/// Runs a command under a time limit, and without root's right to read every directory.
pub fn run_confined(command: &Command) -> Output {
    let mut confined = Command::new("/usr/bin/timeout");
    confined.arg("60");
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        confined.args(["/usr/bin/setpriv", "--bounding-set=-all"]);
    }
    confined.arg(command.get_program()).args(command.get_args()).env_clear();
    confined.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    confined.output().unwrap()
}

/// Returns the file names of cudart, cuRAND, cuBLAS and cuBLASLt, in that order.
pub fn cuda_file_names(major: u32) -> [String; 4] {
    [
        format!("libcudart.so.{major}{}", if major == 11 { ".0" } else { "" }),
        "libcurand.so.10".into(),
        format!("libcublas.so.{major}"),
        format!("libcublasLt.so.{major}"),
    ]
}

/// A program's output, with `~` for the path of the test sysroot.
#[derive(Debug)]
pub struct Text(pub String);

impl Text {
    #[track_caller]
    pub fn has(&self, part: &str) -> &Text {
        assert!(self.0.contains(part), "no {part:?} in:\n{}", self.0);
        self
    }

    #[track_caller]
    pub fn lacks(&self, part: &str) -> &Text {
        assert!(!self.0.contains(part), "{part:?} in:\n{}", self.0);
        self
    }

    /// Asserts the value of `DEP_GPU_COMPUTE_SYS_<key>`.
    #[track_caller]
    pub fn exports(&self, key: &str, value: &str) -> &Text {
        self.has(&format!("cargo::metadata={key}={value}\n"))
    }
}
