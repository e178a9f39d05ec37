//! Which CUDA release a file belongs to, told without running it.

use std::path::Path;
use std::{format, fs};

use crate::catalog::Entry;

/// The first three numbers of a version, with zeros for those that are not given.
pub type Version = [u32; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release {
    pub cuda_major: Option<u32>,
    /// False only if the file is known to be outside the range.
    pub is_supported: bool,
    /// The library's own version, if more than its major is known.
    pub version: Option<Version>,
}

impl Release {
    pub const UNKNOWN: Release = Release { cuda_major: None, is_supported: true, version: None };

    /// From the library's own version.
    pub fn of(library: &Entry, version: Version) -> Release {
        let mut release = Release { version: Some(version), ..Release::UNKNOWN };
        let Some(&(newest_cuda, [newest, ..])) = library.files.releases.first() else {
            return release;
        };
        for &(cuda_major, first) in library.files.releases {
            if version >= first && version[0] <= newest {
                return Release { cuda_major: Some(cuda_major), ..release };
            }
        }
        release.is_supported = false;
        // All but cuRAND are numbered after the toolkit.
        release.cuda_major = (newest == newest_cuda).then_some(version[0]);
        release
    }

    /// From the version in a file's name: `12.9.1.4`, or just a soname's `11.0` or a DLL's `110`.
    pub fn in_name(library: &Entry, text: &str) -> Release {
        let (version, count) = numbers(text);
        if count == 0 {
            return Release::UNKNOWN;
        }
        if count >= 3 {
            return Release::of(library, version);
        }
        let major: u32 = if version[0] >= 100 { version[0] / 10 } else { version[0] };
        let last = Release::of(library, [major, u32::MAX, 0]);
        let cuda_major: Option<u32> = last.cuda_major.filter(|cuda_major| *cuda_major == major);
        Release { cuda_major, is_supported: last.is_supported, version: None }
    }

    /// Whether a soname left open if the release is supported, as 11.0 to 11.8 share theirs.
    pub fn is_in_doubt(&self, library: &Entry) -> bool {
        let starts_late = |&(major, first): &(u32, Version)| {
            Some(major) == self.cuda_major && first != [major, 0, 0]
        };
        self.version.is_none() && library.files.releases.iter().any(starts_late)
    }
}

/// The first three numbers in `text`, and how many it has.
pub fn numbers(text: &str) -> (Version, usize) {
    let (mut version, mut count): (Version, usize) = ([0; 3], 0);
    for digits in text.split(|letter: char| !letter.is_ascii_digit()) {
        if let Ok(number) = digits.parse() {
            if count < version.len() {
                version[count] = number;
            }
            count += 1;
        }
    }
    (version, count)
}

/// The version that the library's header in `dir` states.
pub fn in_header(library: &Entry, dir: &Path) -> Option<Version> {
    let header = fs::read_to_string(dir.join(library.files.header)).ok()?;
    let number = |name: &str| -> Option<u32> {
        for line in header.lines() {
            let mut words = line.split_ascii_whitespace();
            if words.next() == Some("#define") && words.next() == Some(name) {
                return words.next()?.parse().ok();
            }
        }
        None
    };
    if let Some(name) = library.files.version_macro {
        return number(name).map(|number| [number / 1000, number % 1000 / 10, 0]);
    }
    let part = |part: &str| number(&format!("{}_VER_{part}", library.prefix));
    Some([part("MAJOR")?, part("MINOR")?, part("PATCH")?])
}

/// The CUDA major of a file that has no other sign of it than its functions.
pub fn by_exports(library: &Entry, exports: &dyn Fn(&str) -> bool) -> Option<u32> {
    Some(library.files.telltales.iter().find(|(_, function)| exports(function))?.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{CUBLAS, CUDART, CURAND, NVRTC};

    #[test]
    fn names_give_the_major_and_whether_it_is_supported() {
        for (library, text, cuda_major, is_supported) in [
            (&CUDART, "11.0", Some(11), true),
            (&CUDART, "110", Some(11), true),
            (&CUDART, "11.4.148", Some(11), false),
            (&CUDART, "11.8.89", Some(11), true),
            (&CUBLAS, "11.10.3.66", Some(11), false),
            (&CUBLAS, "11.11.3.6", Some(11), true),
            (&CUBLAS, "14", Some(14), false),
            (&CUBLAS, "10", Some(10), false),
            (&NVRTC, "130_0", Some(13), true),
            (&CURAND, "10", None, true),
            (&CURAND, "10.2.10.91", None, false),
            (&CURAND, "10.3.0.86", Some(11), true),
            (&CURAND, "10.3.10.19", Some(12), true),
            (&CURAND, "10.4.0.35", Some(13), true),
            (&CURAND, "11", None, false),
        ] {
            let release = Release::in_name(library, text);
            assert_eq!(
                (release.cuda_major, release.is_supported),
                (cuda_major, is_supported),
                "{text}"
            );
        }
    }

    #[test]
    fn only_a_soname_of_cuda_11_is_in_doubt() {
        let doubts =
            ["11.0", "11.8.89", "12"].map(|it| Release::in_name(&CUDART, it).is_in_doubt(&CUDART));
        assert_eq!(doubts, [true, false, false]);
    }
}
