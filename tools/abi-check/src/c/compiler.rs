//! Runs a C++ compiler on one release's headers.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use locate::catalog::Family;

use super::headers::{Headers, modules};
use testkit::process::{Run, work_dir};
use testkit::project::{compiler, write_if_changed};

/// Headers of other APIs, which become empty files because `prelude.hpp` declares their types. An
/// installed header takes precedence over an `ABSENT` one, but not over a `REPLACED` one.
const ABSENT: &str = "va/va.h d3d9.h d3d10.h d3d10_1.h d3d11.h";
const REPLACED: &str = "GL/gl.h EGL/egl.h EGL/eglext.h vdpau/vdpau.h";

pub struct Compiler {
    pub program: &'static str,
    pub target: Option<&'static str>,
}

impl Compiler {
    pub const fn native(program: &'static str) -> Compiler {
        Compiler { program, target: None }
    }
}

/// A translation unit that includes the headers as a program would. With `is_internal`, CUDA's
/// headers also declare the older symbols that they otherwise hide.
pub struct Unit<'a> {
    pub headers: &'a Headers,
    pub compiler: &'a Compiler,
    pub is_internal: bool,
}

impl Unit<'_> {
    /// Preprocesses the headers followed by `source`, and returns the output.
    pub fn preprocess(&self, name: &str, source: &str, option: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.run(name, source, &["-E", option])?)?).into())
    }

    /// Compiles the headers followed by `source`, and returns the path of the object file.
    pub fn compile(&self, name: &str, source: &str, options: &[&str]) -> Result<PathBuf> {
        self.run(name, source, &[options, &["-c"]].concat())
    }

    fn run(&self, name: &str, source: &str, options: &[&str]) -> Result<PathBuf> {
        let Unit { headers, compiler: Compiler { program, target }, is_internal } = self;
        let target_name: &str = target.unwrap_or("native");
        let dir: PathBuf = work_dir(&format!("abi/{}/{program}-{target_name}", headers.title))?;
        for (directory, headers) in [("absent", ABSENT), ("replaced", REPLACED)] {
            for header in headers.split(' ') {
                write_if_changed(&dir.join(directory).join(header), "")?;
            }
        }
        let file: PathBuf =
            dir.join(format!("{name}{}.cpp", if *is_internal { "-internal" } else { "" }));
        let mut command: Command = compiler(program, *target)?;
        // Without `-fno-trapping-math`, gcc computes `CL_NAN` only when the program starts.
        command.args(["-std=gnu++17", "-O0", "-w", "-fno-exceptions", "-fno-trapping-math"]);
        command.arg(match headers.family() {
            Family::OpenCl => "-ffreestanding",
            _ if *is_internal => "-D__CUDA_API_VERSION_INTERNAL",
            _ => "-DCHECK_CUDA",
        });
        let required_defines =
            headers.family().base().add_on().into_iter().flat_map(|it| it.required_defines);
        command.args(required_defines.map(|name| format!("-D{name}")));
        for include in headers.dirs.iter().chain([&dir.join("replaced")]) {
            command.arg("-I").arg(include);
        }
        command.arg("-idirafter").arg(dir.join("absent")).args(options).arg(&file);

        // A pinned release never changes, so the output is reused if the command and source match.
        let includes: String = modules(headers.family())
            .flat_map(|module| module.headers)
            .map(|header| format!("#if __has_include(<{header}>)\n#include <{header}>\n#endif\n"))
            .collect();
        let text: String =
            include_str!("prelude.hpp").replace("INCLUDE_EACH_MODULE", &includes) + source;
        let (output, stamp) = (file.with_extension("o"), file.with_extension("input"));
        let input: String = format!("{command:?}\n{text}");
        if !fs::read_to_string(&stamp).is_ok_and(|kept| kept == input) {
            fs::write(&stamp, "")?;
            fs::write(&file, text)?;
            command.arg("-o").arg(&output).read()?;
            fs::write(stamp, input)?;
        }
        Ok(output)
    }
}
