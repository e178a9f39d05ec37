//! Runs bindgen over `wrapper.h`.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use bindgen::callbacks::{MacroParsingBehavior, ParseCallbacks};

/// Headers that `stand_ins.h` replaces. Each becomes an empty file.
const REPLACED: &str = "assert.h float.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h \
    stdlib.h string.h cuda_bf16.h cuda_fp16.h d3d9.h d3d10.h d3d11.h va/va.h";

/// Marks the variables through which clang evaluates macros.
pub const VALUE_PREFIX: &str = "value_of_";

/// One release's headers.
pub struct Headers<'a> {
    pub include_dirs: &'a [PathBuf],
    /// A folder that the generator may write to.
    pub scratch: &'a Path,
}

/// What to ask of bindgen.
pub struct Request<'a> {
    /// The libraries to switch on in `wrapper.h`.
    pub libraries: &'a [&'a str],
    /// The macros to evaluate, and the C++ type to hold them in.
    pub macros: Vec<&'a str>,
    pub macro_type: &'a str,
}

/// bindgen's own macro evaluation drops casts and guesses types, so clang does it instead.
#[derive(Debug)]
struct SkipMacros;

impl ParseCallbacks for SkipMacros {
    fn will_parse_macro(&self, _name: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }
}

impl Headers<'_> {
    /// The text of a header, or nothing if this release lacks it.
    pub(super) fn text(&self, header: &str) -> String {
        let mut paths = self.include_dirs.iter().map(|dir| dir.join(header));
        let bytes = paths.find_map(|path| fs::read(path).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn run_bindgen(&self, request: &Request) -> Result<syn::File, String> {
        let source = self
            .write_source(request)
            .map_err(|error| format!("cannot write to {:?}: {error}", self.scratch))?;
        // C++, because cuBLAS declares its half-precision functions for C++ only. One fixed
        // target will do: the output names C's types and leaves their widths to rustc.
        let mut builder = bindgen::builder()
            .clang_args(["-xc++", "-std=c++14", "--target=x86_64-unknown-linux-gnu"])
            .clang_args(["-nostdinc", "-w", "-U__MMX__", "-U__SSE__", "-U__SSE2__"])
            .clang_arg(format!("-I{}", utf8(self.scratch)?))
            .header(utf8(&source)?)
            .detect_include_paths(false)
            .parse_callbacks(Box::new(SkipMacros))
            .default_enum_style(bindgen::EnumVariation::NewType {
                is_bitfield: false,
                is_global: false,
            })
            .rust_target(bindgen::RustTarget::stable(85, 0).map_err(|error| error.to_string())?)
            .rust_edition(bindgen::RustEdition::Edition2024)
            .ignore_methods()
            .derive_debug(false)
            .generate_comments(false)
            .formatter(bindgen::Formatter::None);
        for dir in self.include_dirs {
            builder = builder.clang_arg(format!("-I{}", utf8(dir)?));
        }
        let output = catching_panics(|| builder.generate().map(|bindings| bindings.to_string()))?
            .map_err(|error| format!("libclang cannot parse the headers: {error}"))?;
        syn::parse_str(&output).map_err(|error| format!("bindgen's output is not Rust: {error}"))
    }

    fn write_source(&self, request: &Request) -> std::io::Result<PathBuf> {
        fs::create_dir_all(self.scratch.join("va"))?;
        for header in REPLACED.split_whitespace() {
            fs::write(self.scratch.join(header), "")?;
        }
        let mut source = String::new();
        for library in request.libraries {
            source += &format!("#define BIND_{}\n", library.to_uppercase());
        }
        source += include_str!("stand_ins.h");
        source += include_str!("../../wrapper.h");
        let ty = request.macro_type;
        let cast = if ty == "auto" { String::new() } else { format!("({ty})") };
        for name in &request.macros {
            source += &format!(
                "#ifdef {name}\nstatic const {ty} {VALUE_PREFIX}{name} = {cast}({name});\n#endif\n"
            );
        }
        let path = self.scratch.join("wrapper.hpp");
        fs::write(&path, source)?;
        Ok(path)
    }
}

fn utf8(path: &Path) -> Result<&str, String> {
    path.to_str()
        .ok_or_else(|| format!("bindgen needs UTF-8 paths, and {path:?} is not; move or link it"))
}

/// bindgen panics when libclang is missing, and on some declarations that it cannot read.
fn catching_panics<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map_or("it panicked", String::as_str);
        format!(
            "bindgen failed: {message}\nIt needs libclang: install libclang-dev (Debian, Ubuntu), \
             clang-devel (Fedora) or LLVM (Windows, macOS), or set LIBCLANG_PATH."
        )
    })
}
