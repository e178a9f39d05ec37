//! The file names of libraries.

use std::ops::Range;

use super::paths::numbers;
use super::target::Os;
use crate::catalog::{CUDA_MAJORS, Entry, Provider};

/// Which of a library's files is being searched for.
#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Shared,
    /// What a linker takes in place of the library: an import library, or the driver's stub.
    Import,
    Static,
    Header,
}

/// The CUDA minor versions to try. No major version has had more than half as many.
pub const MINORS: Range<u32> = 0..20;

/// Returns the environment variable that names the directory for this kind of file.
pub fn variable(library: &Entry, kind: FileKind) -> &'static str {
    let [lib_dir, include_dir] = library.variables;
    if kind == FileKind::Header { include_dir } else { lib_dir }
}

/// Whether the library exists for `os`. False only for an add-on that its vendor does not ship
/// there.
pub fn is_available_on(library: &Entry, os: Os) -> bool {
    let has_dlls = !library.files.dlls.is_empty();
    library.add_on().is_none() || os == Os::Elf || os == Os::Windows && has_dlls
}

/// Returns the file names that the supported releases use, newest first.
pub fn supported(library: &Entry, kind: FileKind, os: Os) -> Vec<String> {
    let stem = library.stem;
    let listed: &[&str] = match (kind, os) {
        (FileKind::Header, _) => &[library.files.header],
        (FileKind::Import, Os::Windows) => return vec![format!("{stem}.lib")],
        (FileKind::Import, _) => return vec![format!("stubs/lib{stem}.so")],
        (FileKind::Static, _) => return vec![archive_of(library, os)],
        (FileKind::Shared, Os::Windows) => library.files.dlls,
        (FileKind::Shared, Os::Apple) if library.provider == Provider::OpenCl => {
            &["libOpenCL.dylib", "OpenCL"]
        }
        (FileKind::Shared, _) => library.files.sonames,
    };
    listed.iter().map(|name| String::from(*name)).collect()
}

pub fn archive_of(library: &Entry, os: Os) -> String {
    archive(&[library.stem, library.files.archive.suffix].concat(), os)
}

pub fn archive(stem: &str, os: Os) -> String {
    if os == Os::Windows { format!("{stem}.lib") } else { format!("lib{stem}.a") }
}

/// Returns the major version in each of the library's sonames, newest first.
pub fn known_majors(library: &Entry) -> impl Iterator<Item = u32> {
    library.files.sonames.iter().filter_map(|soname| major_in(soname, library, Os::Elf))
}

/// Returns the shared library's file names in one CUDA major version, newest first.
pub fn of_cuda_major(library: &Entry, cuda_major: u32, os: Os) -> Vec<String> {
    let index = CUDA_MAJORS.iter().position(|major| *major == cuda_major);
    let own = library.files.own_numbering.zip(index).map_or(cuda_major, |(it, at)| it[at][0]);
    let mut names = supported(library, FileKind::Shared, os);
    names.retain(|name| {
        library.provider != Provider::Toolkit || major_in(name, library, os) == Some(own)
    });
    names
}

/// Whether the library exists in `cuda_major`. False for one that a later toolkit introduced.
pub fn exists_in(library: &Entry, cuda_major: u32) -> bool {
    !of_cuda_major(library, cuda_major, Os::Elf).is_empty()
}

/// Returns the shared library's names in the major versions just above and below the supported ones
/// and, except on Windows, its unversioned name.
pub fn others(library: &Entry, os: Os) -> Vec<String> {
    let (true, Some(newest), Some(oldest)) =
        (library.is_built_on_cuda(), known_majors(library).next(), known_majors(library).last())
    else {
        return Vec::new();
    };
    let (stem, next, previous) = (library.stem, newest + 1, oldest - 1);
    match os {
        Os::Windows => vec![format!("{stem}64_{next}.dll"), format!("{stem}64_{previous}.dll")],
        _ => vec![
            format!("lib{stem}.so.{next}"),
            format!("lib{stem}.so.{previous}"),
            format!("lib{stem}.so"),
        ],
    }
}

/// Returns the version part of `name`, which may be empty, or `None` if `name` is not a file name
/// of `library` in any release.
pub fn version_in<'a>(name: &'a str, library: &Entry, os: Os) -> Option<&'a str> {
    if os == Os::Windows {
        let is_listed = library.files.dlls.iter().any(|dll| dll.eq_ignore_ascii_case(name));
        let rest = after(name, library.stem).or(is_listed.then_some(".dll"))?;
        let rest = rest.strip_suffix(".dll").or(rest.strip_suffix(".DLL"))?;
        return if rest.is_empty() { Some("") } else { after(rest, "64_").or(after(rest, "_")) };
    }
    if os == Os::Apple && name == library.stem {
        return Some("");
    }
    let mut rest = after(after(name, "lib")?, library.stem)?;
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

/// Returns the library's own major version from its file name. A DLL may have `110` for 11.0.
#[inline(never)]
pub fn major_in(name: &str, library: &Entry, os: Os) -> Option<u32> {
    let ([number, ..], count) = numbers(version_in(name, library, os)?);
    (count > 0).then_some(if number >= 100 { number / 10 } else { number })
}

/// Returns the text before and after `stem` in a library's file name.
pub fn around<'a>(name: &'a str, stem: &str) -> Option<(&'a str, &'a str)> {
    let (start, rest) = name.split_at(if name.starts_with("lib") { 3 } else { 0 });
    Some((start, rest.strip_prefix(stem)?))
}

/// Derives the file name of the sub-library `stem` from `name`, the file name of `library`.
pub fn of_sub_library(name: &str, library: &Entry, stem: &str) -> String {
    around(name, library.stem).map_or(stem.into(), |(start, end)| format!("{start}{stem}{end}"))
}

/// Returns the file name of a sub-library whose name includes the minor version.
pub fn with_minor(stem: &str, major: u32, minor: u32, os: Os) -> String {
    match os {
        Os::Windows => format!("{stem}64_{major}{minor}.dll"),
        _ => format!("lib{stem}.so.{major}.{minor}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{CUBLAS, DRIVER, LIBRARIES, OPENCL};

    #[test]
    fn each_listed_name_is_known_as_its_own_library_and_no_other() {
        for (owner, os) in LIBRARIES.iter().flat_map(|it| [(it, Os::Elf), (it, Os::Windows)]) {
            for name in supported(owner, FileKind::Shared, os) {
                for library in LIBRARIES {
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
