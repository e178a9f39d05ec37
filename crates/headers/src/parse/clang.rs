//! Runs bindgen over `wrapper.h`.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use bindgen::callbacks::{MacroParsingBehavior, ParseCallbacks};
use locate::catalog::Entry;

/// Headers that `replacements.h` replaces. Each becomes an empty file.
const REPLACED: &str = "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h \
    stdlib.h string.h cstdlib cuda_bf16.h cuda_fp16.h cuda_fp8.h d3d9.h d3d10.h d3d11.h va/va.h \
    GL/gl.h EGL/egl.h EGL/eglext.h vdpau/vdpau.h";

/// The prefixes of the variables through which clang evaluates and expands macros.
pub const VALUE_PREFIX: &str = "value_of_";
pub const EXPANSION_PREFIX: &str = "expansion_of_";

/// One release's headers.
pub struct Headers<'a> {
    /// The text of `wrapper.h`, which includes the others.
    pub wrapper: &'a str,
    pub include_dirs: &'a [PathBuf],
    /// A directory that the generator may write to.
    pub scratch: &'a Path,
    /// Whether the headers never change, so that bindgen's cached output in `scratch` can be
    /// reused.
    pub is_pinned: bool,
}

/// The libraries and macros for bindgen to process.
pub struct Request<'a> {
    /// The libraries to enable in `wrapper.h`.
    pub libraries: &'a [&'a Entry],
    /// The macros to evaluate. Each is passed through `conversion`, which is either empty or a
    /// macro from `replacements.h`.
    pub values: Vec<&'a str>,
    pub conversion: &'a str,
    /// Initialiser macros, each with its elements to evaluate. An element is named
    /// `<macro>_<index>`.
    pub elements: Vec<(&'a str, Vec<String>)>,
    /// The macros to expand.
    pub expansions: Vec<&'a str>,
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
    /// Returns the text of a header, or an empty string if this release lacks it.
    pub fn text(&self, header: &str) -> String {
        let mut paths = self.include_dirs.iter().map(|dir| dir.join(header));
        let bytes = paths.find_map(|path| fs::read(path).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn run_bindgen(&self, request: &Request) -> Result<syn::File, String> {
        let source: String = request.source(self.wrapper);
        let (question, answer) =
            (self.scratch.join("wrapper.hpp"), self.scratch.join("bindgen.rs"));
        let is_known =
            self.is_pinned && fs::read_to_string(&question).is_ok_and(|old| old == source);
        let output: String = match fs::read_to_string(&answer) {
            Ok(output) if is_known => output,
            _ => {
                let cannot_write = |error| format!("cannot write to {:?}: {error}", self.scratch);
                self.clear_scratch()
                    .and_then(|()| fs::write(&question, source))
                    .map_err(cannot_write)?;
                let output: String = self.ask_bindgen(&question)?;
                fs::write(&answer, &output).map_err(cannot_write)?;
                output
            }
        };
        syn::parse_str(&output).map_err(|error| format!("bindgen's output is not Rust: {error}"))
    }

    fn clear_scratch(&self) -> std::io::Result<()> {
        let _ = fs::remove_dir_all(self.scratch);
        for file in REPLACED.split_whitespace().map(|header| self.scratch.join(header)) {
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, "")?;
        }
        Ok(())
    }

    fn ask_bindgen(&self, source: &Path) -> Result<String, String> {
        // Parse as C++, because cuBLAS declares its half-precision functions for C++ only. One
        // fixed target is enough: the output names C's types and leaves their widths to rustc.
        let mut builder = bindgen::builder()
            .clang_args(["-xc++", "-std=c++14", "--target=x86_64-unknown-linux-gnu"])
            .clang_args(["-nostdinc", "-w", "-U__MMX__", "-U__SSE__", "-U__SSE2__"])
            .clang_arg(format!("-I{}", utf8(self.scratch)?))
            .header(utf8(source)?)
            .detect_include_paths(false)
            .parse_callbacks(Box::new(SkipMacros))
            .default_enum_style(bindgen::EnumVariation::NewType {
                is_bitfield: false,
                is_global: false,
            })
            .rust_target(bindgen::RustTarget::stable(85, 0).map_err(|error| error.to_string())?)
            .rust_edition(bindgen::RustEdition::Edition2024)
            .ignore_methods()
            // All items are wanted, so this changes no output. It saves a quarter of the time.
            .allowlist_recursively(false)
            .generate_cstr(true)
            .derive_debug(false)
            .generate_comments(false)
            .formatter(bindgen::Formatter::None);
        for dir in self.include_dirs {
            builder = builder.clang_arg(format!("-I{}", utf8(dir)?));
        }
        catching_panics(|| builder.generate().map(|bindings| bindings.to_string()))?
            .map_err(|error| format!("libclang cannot parse the headers: {error}"))
    }
}

impl Request<'_> {
    fn source(&self, wrapper: &str) -> String {
        let mut source = String::new();
        for library in self.libraries {
            source += &format!("#define BIND_{}\n", library.feature.to_uppercase());
            if let Some(add_on) = library.add_on() {
                let required_defines = add_on.required_defines.iter().chain(&["BIND_CUDART"]);
                source.extend(required_defines.map(|name| format!("#define {name}\n")));
            }
        }
        source += include_str!("replacements.h");
        source += wrapper;
        let conversion = self.conversion;
        let mut probe = |name: &str, declaration: String| {
            source += &format!("#ifdef {name}\nstatic const {declaration};\n#endif\n");
        };
        for name in &self.values {
            probe(name, format!("auto {VALUE_PREFIX}{name} = {conversion}({name})"));
        }
        for (name, elements) in &self.elements {
            for (index, element) in elements.iter().enumerate() {
                probe(name, format!("auto {VALUE_PREFIX}{name}_{index} = {conversion}({element})"));
            }
        }
        for name in &self.expansions {
            probe(name, format!("char {EXPANSION_PREFIX}{name}[] = EXPANDED({name})"));
        }
        source
    }
}

fn utf8(path: &Path) -> Result<&str, String> {
    path.to_str()
        .ok_or_else(|| format!("bindgen needs UTF-8 paths, and {path:?} is not one\n  help: move the directory, or link to it from a UTF-8 path"))
}

/// Converts a panic to an error. bindgen panics if libclang is missing, and on some declarations
/// that it cannot read.
fn catching_panics<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map_or("it panicked", String::as_str);
        format!(
            "{message}\n  help: it needs libclang, so install libclang-dev (Debian, Ubuntu), \
             clang-devel (Fedora) or LLVM (Windows, macOS), or set LIBCLANG_PATH"
        )
    })
}
