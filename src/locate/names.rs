//! What a library's files are called.

use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::files;
use super::target::Os;
use crate::catalog::{Entry, Family};

/// Which of a library's files is sought.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Shared,
    /// What a linker takes in place of the library: an import library, or the driver's stub.
    Import,
    Static,
    Header,
}

/// The variable that names the folder of this form.
pub fn variable(library: &Entry, form: Form) -> &'static str {
    let [lib_dir, include_dir] = library.variables;
    if form == Form::Header { include_dir } else { lib_dir }
}

/// The names that the supported releases use, newest first.
pub fn supported(library: &Entry, form: Form, os: Os) -> Vec<String> {
    let stem: &str = library.stem;
    let listed: &[&str] = match (form, os) {
        (Form::Header, _) => &[library.files.header],
        (Form::Import, Os::Windows) => return vec![format!("{stem}.lib")],
        (Form::Import, _) => return vec![format!("stubs/lib{stem}.so")],
        (Form::Static, _) => return vec![archive(&format!("{stem}_static"), os)],
        (Form::Shared, Os::Windows) => library.files.dlls,
        (Form::Shared, Os::Apple) if library.family == Family::OpenCl => {
            &["libOpenCL.dylib", "OpenCL"]
        }
        (Form::Shared, _) => library.files.sonames,
    };
    let mut names: Vec<String> = Vec::new();
    for name in listed {
        names.push(String::from(*name));
    }
    names
}

pub fn archive(stem: &str, os: Os) -> String {
    if os == Os::Windows { format!("{stem}.lib") } else { format!("lib{stem}.a") }
}

/// The shared library's name without a version, and those of the majors next to the supported.
pub fn others(library: &Entry, os: Os) -> Vec<String> {
    let [(_, [newest, ..]), .., (_, [oldest, ..])] = *library.files.releases else {
        return Vec::new();
    };
    let stem: &str = library.stem;
    match os {
        Os::Windows => {
            vec![format!("{stem}64_{}.dll", newest + 1), format!("{stem}64_{}.dll", oldest - 1)]
        }
        _ => vec![
            format!("lib{stem}.so.{}", newest + 1),
            format!("lib{stem}.so.{}", oldest - 1),
            format!("lib{stem}.so"),
        ],
    }
}

/// The library's names in `dir`, whatever their versions, newest first.
pub fn listed(library: &Entry, dir: &Path, os: Os) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for file in files::children(dir, "", Vec::new).iter().rev() {
        if version_in(files::name(file), library, os).is_some() {
            names.push(String::from(files::name(file)));
        }
    }
    names
}

/// The version in `name`, perhaps an empty one, if the library goes by that name in some release.
pub fn version_in<'a>(name: &'a str, library: &Entry, os: Os) -> Option<&'a str> {
    if os == Os::Windows {
        let is_listed = library.files.dlls.iter().any(|dll| dll.eq_ignore_ascii_case(name));
        let rest: &str = after(name, library.stem).or(is_listed.then_some(".dll"))?;
        let rest: &str = rest.strip_suffix(".dll").or(rest.strip_suffix(".DLL"))?;
        return if rest.is_empty() { Some("") } else { after(rest, "64_") };
    }
    if os == Os::Apple && name == library.stem {
        return Some("");
    }
    let mut rest: &str = after(after(name, "lib")?, library.stem)?;
    // Tools that bundle a library into a wheel add a hash, as in `libOpenCL-1a2b3c4d.so.1`.
    if let [b'-', hash @ .., b'.'] = rest.as_bytes().get(..10).unwrap_or_default() {
        if hash.iter().all(u8::is_ascii_hexdigit) {
            rest = &rest[9..];
        }
    }
    match os {
        Os::Apple => (rest.starts_with('.') && rest.ends_with(".dylib")).then_some(""),
        _ if rest == ".so" => Some(""),
        _ => after(rest, ".so."),
    }
}

fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

/// The name that `library` has in a release of this CUDA major.
pub fn in_release(library: &Entry, cuda_major: u32, os: Os) -> String {
    let listed = if os == Os::Windows { library.files.dlls } else { library.files.sonames };
    match library.files.releases.iter().position(|(major, _)| *major == cuda_major) {
        Some(index) => String::from(listed[index.min(listed.len() - 1)]),
        None if os == Os::Windows => format!("{}64_{cuda_major}.dll", library.stem),
        None => format!("lib{}.so.{cuda_major}", library.stem),
    }
}

/// The file `name` in the folder of `file`, or of what that links to.
pub fn beside(file: &Path, name: &str) -> Option<PathBuf> {
    let near: PathBuf = file.with_file_name(name);
    if near.exists() {
        return Some(near);
    }
    Some(files::real(file).with_file_name(name)).filter(|far| far.exists())
}

/// The builtins that lie beside `file`, and their minor version.
pub fn builtins(library: &Entry, file: &Path, major: u32, os: Os) -> Option<(PathBuf, u32)> {
    let stem: &str = library.files.builtins?;
    for minor in (0..20).rev() {
        let name: String = match os {
            Os::Windows => format!("{stem}64_{major}{minor}.dll"),
            _ => format!("lib{stem}.so.{major}.{minor}"),
        };
        if let Some(builtins) = beside(file, &name) {
            return Some((builtins, minor));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{CUBLAS, DRIVER, LIBRARIES, OPENCL};

    #[test]
    fn each_listed_name_is_known_as_its_own_library_and_no_other() {
        for (owner, os) in LIBRARIES.iter().flat_map(|it| [(it, Os::Elf), (it, Os::Windows)]) {
            for name in supported(owner, Form::Shared, os) {
                for library in &LIBRARIES {
                    assert_eq!(
                        version_in(&name, library, os).is_some(),
                        library == owner,
                        "{name}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_wheels_hash_is_seen_through_and_lookalikes_are_not() {
        assert_eq!(version_in("libOpenCL-1a2b3c4d.so", &OPENCL, Os::Elf), Some(""));
        assert_eq!(version_in("libcublas-d0da41ae.so.12.1", &CUBLAS, Os::Elf), Some("12.1"));
        assert_eq!(version_in("NVCUDA.DLL", &DRIVER, Os::Windows), Some(""));
        for name in ["cublas.so", "libcublas-wrappers.so", "libcublas.solver", "libcublas-é", ""] {
            assert_eq!(version_in(name, &CUBLAS, Os::Elf), None, "{name}");
        }
    }
}
