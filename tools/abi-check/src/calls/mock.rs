//! Mock libraries with one release's file names and exports. Their functions only print how they
//! were called.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use locate::catalog::{self, Entry, Reach};
use locate::files::{Os, names};

use super::adapters;
use super::trace::{self, Reached};
use crate::c::{Compiler, Declared, Form, Function, Prototype, Unit};
use testkit::process::{Run, work_dir};
use testkit::project::compiler;
use testkit::setup::Variables;

const COMPILER: Compiler = Compiler::native("g++");

pub struct Mock {
    pub dir: PathBuf,
    /// The environment variables that point a build or a program at these libraries.
    pub variables: Variables,
    /// The call that each inline function of the headers makes, given [`trace::INLINE_ARGUMENTS`].
    pub(super) inlines: HashMap<String, Reached>,
}

impl Mock {
    pub fn build(c: &Declared) -> Result<Mock> {
        let dir: PathBuf = work_dir(&format!("abi/{}/lib", c.headers.title))?;
        let mut objects: Vec<PathBuf> = Vec::new();
        for is_internal in [false, true] {
            if c.functions.values().any(|function| function.is_internal == is_internal) {
                let unit = Unit { headers: &c.headers, compiler: &COMPILER, is_internal };
                objects.push(unit.compile(
                    "mock",
                    &source(c, is_internal)?,
                    &["-fno-function-sections", "-fno-data-sections"],
                )?);
            }
        }
        let whole: PathBuf = dir.with_file_name("whole.o");
        // Each archive gets a copy of this object. Dissolve its section groups, so that the linker
        // does not merge the headers' inline functions across the copies.
        link(&objects, &["-r", "-Wl,--force-group-allocation"], &whole)?;
        link(&objects, &[], &dir.with_file_name("inlines"))?;
        let inlines = trace::inlines(&Command::new(dir.with_file_name("inlines")).read()?);

        let include: PathBuf = work_dir(&format!("abi/{}/include", c.headers.title))?;
        let mut variables: Variables = Vec::new();
        for entry in c.headers.family().libraries() {
            library(c, entry, &whole, &dir)?;
            variables.push((names::variable(entry, names::FileKind::Shared), dir.clone().into()));
            // The release of some static libraries can be read only from the installed header.
            if entry.files.own_numbering.is_some() {
                let header = entry.files.header;
                fs::copy(c.headers.dirs[0].join(header), include.join(header))?;
            }
            // Empty archives replace the dependencies that `static` mode links as well.
            let archives = entry.archives().map(|it| dir.join(names::archive(it.stem, Os::Elf)));
            for archive in archives.filter(|it| !it.exists()) {
                fs::write(archive, "!<arch>\n")?;
            }
        }
        Ok(Mock { dir, variables, inlines })
    }
}

fn link(objects: &[PathBuf], options: &[&str], output: &Path) -> Result<()> {
    compiler("gcc", None)?.args(options).args(objects).arg("-o").arg(output).read().map(drop)
}

fn stem_of(symbol: &str) -> Option<&'static str> {
    catalog::owner(symbol).map(|(library, ..)| library.stem)
}

/// Builds the mock shared library and static archive, each with only this library's exports.
fn library(c: &Declared, entry: &Entry, whole: &Path, dir: &Path) -> Result<()> {
    let stem: &str = entry.stem;
    let symbols = c.functions.keys().chain(&c.headers.exports);
    let exports = symbols.filter(|symbol| stem_of(symbol) == Some(stem) && c.is_exported(symbol));
    let (list, object) =
        (dir.with_file_name("exports.txt"), dir.with_file_name(format!("{stem}.o")));
    // objcopy refuses an empty list.
    fs::write(&list, exports.fold("none\n".to_owned(), |all, symbol| all + symbol + "\n"))?;
    Command::new("objcopy").arg("--keep-global-symbols").args([&list, whole, &object]).read()?;

    let (major, minor) = c.headers.cuda_release().map_or((0, 0), |release| release.number());
    // A library that the release lacks has no exports, so all its functions must be missing.
    let soname = names::of_cuda_major(entry, major, Os::Elf).into_iter().next();
    let soname = soname.unwrap_or(entry.files.sonames[0].into());
    Command::new("ar")
        .arg("rcs")
        .arg(dir.join(names::archive_of(entry, Os::Elf)))
        .arg(&object)
        .read()?;
    for needed in entry.sub_libraries() {
        let name = match needed.reach {
            Reach::Linked => continue,
            Reach::OpenedWithMinor => names::with_minor(needed.stem, major, minor, Os::Elf),
            _ => names::of_sub_library(&soname, entry, needed.stem),
        };
        // In the mock, a shim's one required sub-library holds all the functions.
        match needed.reach == Reach::BehindShim && needed.is_required {
            true => link(std::slice::from_ref(&object), &["-shared"], &dir.join(name))?,
            false if entry.is_a_shim() => {}
            false => link(&[], &["-shared", "-xc", "/dev/null"], &dir.join(name))?,
        }
    }
    link(&[object], &["-shared", &format!("-Wl,-soname,{soname}")], &dir.join(soname))
}

fn source(c: &Declared, is_internal: bool) -> Result<String> {
    let mut source = String::from(include_str!("mock.hpp"));
    let functions = c.functions.values().filter(|function| function.is_internal == is_internal);
    let (symbols, inlines): (Vec<&Function>, Vec<&Function>) =
        functions.partition(|function| function.prototype.form == Form::Symbol);
    source += "static void *address_of(const char *name);\n";
    for function in &symbols {
        source += &definition(function);
    }
    source += "static void *address_of(const char *name) {\n";
    for name in
        symbols.iter().map(|it| &it.prototype.name).filter(|it| stem_of(it) == Some("OpenCL"))
    {
        writeln!(source, "if (!__builtin_strcmp(name, \"{name}\")) return (void *)mock_{name};")?;
    }
    source += "return 0; }\n";
    if is_internal {
        return Ok(source);
    }
    let undeclared = c.headers.exports.iter().filter(|it| !c.functions.contains_key(*it));
    for name in undeclared.filter(|symbol| stem_of(symbol).is_some()) {
        writeln!(source, "void mock_{name}() asm(\"{name}\");")?;
        writeln!(source, "void mock_{name}() {{ Call call(\"{name}\"); }}")?;
    }
    source += "int main() {\n";
    for Function { prototype: Prototype { name, parameters, .. }, .. } in inlines {
        let stands_for = |it: &&Function| catalog::without_release(&it.prototype.name) == name;
        if name.ends_with("Init") || symbols.iter().any(stands_for) {
            let arguments: Vec<String> =
                (0..parameters.len()).map(|n| format!("Argument{{{n}}}")).collect();
            writeln!(
                source,
                "dprintf(1, \"inline {name}\\n\"); {name}({});",
                arguments.join(", ")
            )?;
        }
    }
    Ok(source + "return 0; }\n")
}

/// Returns the C++ definition of a mock function. It uses the header's own parameter list, so the
/// C++ compiler decides where each argument is passed.
fn definition(function: &Function) -> String {
    let Prototype { result, name, parameters, .. } = &function.prototype;
    let (mut parameters, mut names) = (parameters.clone(), Vec::<String>::new());
    for (text, (known, _)) in parameters.iter_mut().zip(&function.signature.parameters) {
        if known.is_empty() {
            names.push(format!("unnamed{}", names.len()));
            *text += &format!(" {}", names[names.len() - 1]);
        } else {
            names.push(known.clone());
        }
    }
    let mut body: String =
        names.iter().map(|it| format!("call.take(&{it}, sizeof {it}); ")).collect();
    if let Some(out) = adapters::filled_parameter(name).map(|index| &names[index]) {
        body += &format!("if (call.succeeds) call.fill({out}, sizeof *{out}); ");
    }
    match (query_answer(name, &names), names.last()) {
        (Some(answer), _) => body += &format!("{answer}; return call.give(({result})0);"),
        (_, Some(wanted)) if name.starts_with("clGetExtensionFunctionAddress") => {
            body += &format!("return call.give(address_of({wanted}));");
        }
        _ => body += &format!("return call.give<{result}>();"),
    }
    let head: String = format!("{result} mock_{name}({})", parameters.join(", "));
    format!("{head} asm(\"{name}\");\n{head} {{ Call call(\"{name}\"); {body} }}\n")
}

/// Returns C++ code that answers a version or context query properly. The `loader` module and the
/// adapters continue only if these queries succeed.
fn query_answer(symbol: &str, parameters: &[String]) -> Option<String> {
    let property = |prefix: &str, kind: &str, out: &str| {
        format!(
            "*{out} = {kind} == 0 ? {prefix}_MAJOR : {kind} == 1 ? {prefix}_MINOR : {prefix}_PATCH"
        )
    };
    Some(match (symbol, parameters) {
        ("cuDriverGetVersion" | "cudaDriverGetVersion" | "cudaRuntimeGetVersion", [out]) => {
            format!("*{out} = CUDA_VERSION")
        }
        ("cuStreamGetGreenCtx", [_, out]) => format!("*{out} = 0"),
        ("nvrtcVersion", [major, minor]) => {
            format!("*{major} = CUDA_VERSION / 1000, *{minor} = CUDA_VERSION % 1000 / 10")
        }
        ("cublasGetProperty" | "cublasLtGetProperty", [kind, out]) => {
            property("CUBLAS_VER", kind, out)
        }
        ("curandGetProperty", [kind, out]) => property("CURAND_VER", kind, out),
        _ => return None,
    })
}
