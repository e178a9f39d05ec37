//! Determines a file's version and the CUDA release that it belongs to, without running it.

use std::io::{BufRead, BufReader};
use std::path::Path;

use super::disk::Disk;
use super::layout::Layout;
use super::paths::{self, name, numbers, parent};
use super::target::Os;
use super::{binary, names};
use crate::catalog::{AddOn, CUDA_MAJORS, Dependency, Entry, Reach, Version, without_release};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Release {
    pub cuda_major: Option<u32>,
    /// The library's own version, if more than its major version is known.
    pub version: Option<Version>,
    pub is_unknown_major: bool,
    /// Whether the file is known to be older than every release that the ABI check covers.
    pub is_old: bool,
}

impl Release {
    /// Determines the release of `file` from its soname, then its embedded strings or its exports,
    /// then the files installed with it, and last its name. Each source may add detail to the
    /// earlier ones, and is ignored if it contradicts them.
    pub fn of(layout: Layout, library: &Entry, file: &Path, soname: Option<&str>) -> Release {
        if !library.is_built_on_cuda() {
            return Release::default();
        }
        let (real, os) = (&paths::symlink_target(file), layout.target.os);
        let major_in = |name: &str| names::major_in(name, library, os);
        let by_soname = soname.and_then(major_in);
        let by_name = major_in(name(real)).or_else(|| major_in(name(file)));
        let fits = |version: &Version| by_soname.is_none_or(|major| major == version[0]);

        let whole =
            |text: &str| Some(numbers(text)).filter(|it| it.1 >= 3).map(|it| it.0).filter(fits);
        let in_name = whole(names::version_in(name(real), library, os).unwrap_or(""));
        let installed = || {
            [real, file]
                .iter()
                .find_map(|it| installed_version(layout, library, it, by_soname.or(by_name)))
                .filter(fits)
        };
        let exported = || exported_version(layout.disk, library, file).filter(fits);

        let (mut version, mut built_for) = (None, None);
        if let Some(add_on) = library.add_on() {
            let [before, after] =
                embedded_versions(layout, library, add_on, file).unwrap_or_default();
            // If `cp` has turned the symlinks into copies, one copy's name has the full version.
            let of_copy = || {
                let copies = layout.disk.children(parent(file), &format!("{}.", name(file)));
                copies.iter().find_map(|it| whole(names::version_in(name(it), library, os)?))
            };
            version =
                whole(&before).or(in_name).or_else(of_copy).or_else(installed).or_else(exported);
            built_for = Some(numbers(&after).0[0]).filter(|major| *major > 0);
        } else if by_soname.is_none_or(|major| !is_soname_sufficient(library, major)) {
            version = match exported() {
                // A later release has the newest version symbol too.
                Some(newest) if newest >= library.files.version_symbols[0].0 => {
                    Some(newest).max(installed())
                }
                exported => exported.or_else(installed),
            };
            built_for = cuda_major_of_linked(layout, library, file);
        }
        let version = version.or(in_name);
        match by_soname.or(version.map(|[major, ..]| major)).or(by_name) {
            Some(major) => Release::numbered(library, major, version, built_for),
            None => Release::default(),
        }
    }

    /// Determines as much of the release as the soname alone shows.
    pub fn of_soname(library: &Entry, soname: &str, os: Os) -> Release {
        let major = names::major_in(soname, library, os);
        major.map_or(Release::default(), |major| Release::numbered(library, major, None, None))
    }

    /// Whether the release is for `cuda_major`. An unknown major version on either side matches.
    pub fn is_compatible_with(&self, cuda_major: Option<u32>) -> bool {
        self.cuda_major.is_none() || cuda_major.is_none() || self.cuda_major == cuda_major
    }

    /// Builds a `Release` from the library's own version. An add-on's version says nothing about
    /// CUDA, so its CUDA major version comes only from `built_for`.
    fn numbered(
        library: &Entry,
        major: u32,
        version: Option<Version>,
        built_for: Option<u32>,
    ) -> Release {
        let cuda_major = match library.files.own_numbering {
            _ if library.add_on().is_some() || built_for.is_some() => built_for,
            None => Some(major),
            Some(firsts) => {
                let is_alone = firsts.iter().filter(|first| first[0] == major).count() == 1;
                let is_in =
                    |first: &Version| first[0] == major && (is_alone || version >= Some(*first));
                firsts.iter().position(is_in).map(|index| CUDA_MAJORS[index])
            }
        };
        Release {
            cuda_major,
            version,
            is_unknown_major: !names::known_majors(library).any(|known| known == major),
            is_old: version.is_some_and(|version| version < library.files.oldest_checked),
        }
    }
}

/// Whether the major version in a soname is all that the search needs to know. CUDA 11.0 to 11.8
/// share their sonames, and cuRAND, cuSPARSE and cuSOLVER keep one across major versions of CUDA.
fn is_soname_sufficient(library: &Entry, major: u32) -> bool {
    let firsts = library.files.own_numbering.iter().flatten();
    major > library.files.oldest_checked[0]
        && firsts.filter(|first| first[0] == major).count() <= 1
        && !library.minor_version_matters()
}

/// Returns the CUDA major version in the name of a library that `file` is linked to.
fn cuda_major_of_linked(layout: Layout, library: &Entry, file: &Path) -> Option<u32> {
    let linked = library.dependencies.iter().filter(|it| it.reach == Reach::Linked);
    let linked = linked.filter_map(Dependency::library);
    linked
        .filter(|it| it.files.own_numbering.is_none())
        .find_map(|it| names::major_in(&linked_name(layout, file, it)?, it, layout.target.os))
}

/// Returns the name by which `file` is linked to `library`, if it is.
pub(crate) fn linked_name(layout: Layout, file: &Path, library: &Entry) -> Option<String> {
    let names = layout.disk.ok(file, binary::dependencies(file))?.needed;
    names.into_iter().find(|name| names::version_in(name, library, layout.target.os).is_some())
}

fn embedded_versions(
    layout: Layout,
    library: &Entry,
    add_on: &AddOn,
    file: &Path,
) -> Option<[String; 2]> {
    let like = |it: &Path| names::of_sub_library(name(it), library, add_on.version_file);
    let marked = [file, &paths::symlink_target(file)]
        .iter()
        .find_map(|it| layout.disk.beside(it, &like(it)))?;
    let mark = add_on.version_markers[usize::from(layout.target.os == Os::Windows)];
    layout.disk.ok(&marked, binary::words_around(&marked, mark))?
}

/// Returns the oldest version that exports the functions that `file` exports.
fn exported_version(disk: &Disk, library: &Entry, file: &Path) -> Option<Version> {
    let symbols = Some(library.files.version_symbols).filter(|it| !it.is_empty())?;
    let exports = disk.ok(file, binary::exports(file))?;
    // nvJitLink exports its entry point once for each release up to its own.
    let in_names = exports.iter().filter(|it| without_release(it) == library.entry_point);
    let listed = symbols.iter().find(|(_, symbol)| exports.iter().any(|export| export == symbol));
    in_names.map(|it| numbers(it).0).chain([listed?.0]).max()
}

/// Returns the version in the name of a sub-library next to `file`, or in its install's header.
fn installed_version(
    layout: Layout,
    library: &Entry,
    file: &Path,
    major: Option<u32>,
) -> Option<Version> {
    let Layout { disk, target, .. } = layout;
    if let Some(builtins) = library.sub_libraries().find(|it| it.reach == Reach::OpenedWithMinor) {
        let major = major?;
        let sibling = |minor: u32| {
            file.with_file_name(names::with_minor(builtins.stem, major, minor, target.os))
        };
        return Some([major, names::MINORS.rev().find(|minor| disk.exists(&sibling(*minor)))?, 0]);
    }
    let root = layout.alone(parent(file)).root;
    target.include_subdirs.iter().find_map(|subdir| in_header(disk, library, &root.join(subdir)))
}

/// Returns the version that the library's header in `dir` states.
pub fn in_header(disk: &Disk, library: &Entry, dir: &Path) -> Option<Version> {
    let header = library.files.version_macros.first().map(|_| dir.join(library.files.header))?;
    // The macros are near the top of a long file.
    let mut lines =
        BufReader::new(disk.ok(&header, paths::open(&header))?).lines().map_while(Result::ok);
    let mut next = |name: &str| -> Option<u32> {
        lines.find_map(|line| {
            let value = line.strip_prefix("#define")?.trim().strip_prefix(name)?;
            value.split_whitespace().next()?.parse().ok()
        })
    };
    match library.files.version_macros {
        [major, minor, patch] => Some([next(major)?, next(minor)?, next(patch)?]),
        macros => next(macros.first()?).map(decode),
    }
}

/// Describes the releases of `library` that the bindings support, for use in messages.
#[cold]
pub fn supported(library: &Entry) -> String {
    let (title, [major, minor, _]) = (library.title, library.files.oldest_checked);
    match library.add_on() {
        Some(_) => format!("{title} {major}.{minor} to {major}.x"),
        None => "CUDA 11.8 to 13.x".into(),
    }
}

/// Decodes a CUDA version number, such as 12090 for 12.9.
pub fn decode(number: u32) -> Version {
    [number / 1000, number % 1000 / 10, 0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{CUBLAS, CUDART, CUFFT, CURAND, CUSOLVER, CUSPARSE, NVJITLINK, NVRTC};
    use crate::files::{FileKind, Target};

    #[test]
    fn a_soname_goes_before_a_name() {
        let (known, old, unknown) = ((false, false), (true, false), (false, true));
        for (library, file, soname, cuda_major, standing) in [
            (&CUDART, "libcudart.so.11.0", None, Some(11), known),
            (&CUDART, "libcudart.so.11.0", Some("libcudart.so.13"), Some(13), known),
            (&CUDART, "libcudart.so.11.4.148", Some("libcudart.so.13"), Some(13), known),
            (&CUDART, "libcudart.so.11.4.148", Some("libcudart.so.11.0"), Some(11), old),
            (&CUDART, "libcudart.so.11.8.89", None, Some(11), known),
            (&CUDART, "cudart64_110.dll", None, Some(11), known),
            (&CUBLAS, "libcublas.so.11.10.3.66", None, Some(11), old),
            (&CUBLAS, "libcublas.so.11.11.3.6", None, Some(11), known),
            (&CUBLAS, "libcublas.so", Some("libcublas.so.14"), Some(14), unknown),
            (&CUBLAS, "libcublas.so.10", None, Some(10), unknown),
            (&NVRTC, "nvrtc64_130_0.dll", None, Some(13), known),
            (&NVJITLINK, "nvJitLink_120_0.dll", None, Some(12), known),
            (&CUFFT, "libcufft.so.12", None, Some(13), known),
            (&CUFFT, "libcufft.so.10.7.2.124", None, Some(11), old),
            (&CUSPARSE, "libcusparse.so.11.7.5.86", None, Some(11), known),
            (&CUSPARSE, "libcusparse.so.12.5.10.65", None, Some(12), known),
            (&CUSPARSE, "libcusparse.so.12.6.2.49", None, Some(13), known),
            (&CUSOLVER, "libcusolver.so.11.4.0.1", None, Some(11), old),
            (&CUSOLVER, "libcusolver.so.11.4.2.57", None, Some(12), known),
            (&CUSOLVER, "cusolver64_12.dll", None, Some(13), known),
            (&CURAND, "libcurand.so.10", None, None, known),
            (&CURAND, "libcurand.so.10.1.2.89", None, None, old),
            (&CURAND, "libcurand.so.10.2.10.91", None, Some(11), old),
            (&CURAND, "libcurand.so.10.3.0.86", None, Some(11), known),
            (&CURAND, "libcurand.so.10.3.10.19", None, Some(12), known),
            (&CURAND, "libcurand.so.10.4.0.35", None, Some(13), known),
            (&CURAND, "libcurand.so.11.0.0.1", None, None, known),
            (&CURAND, "libcurand.so.12", None, None, unknown),
        ] {
            let os = if file.ends_with(".dll") { "windows" } else { "linux" };
            let file = Path::new("/nonexistent").join(file);
            let (disk, target) = (&Disk::default(), Target::new(os, "x86_64"));
            let release = Release::of(
                Layout { disk, target, kind: FileKind::Shared },
                library,
                &file,
                soname,
            );
            assert_eq!(
                (release.cuda_major, (release.is_old, release.is_unknown_major)),
                (cuda_major, standing),
                "{file:?}"
            );
        }
    }
}
