//! The pinned releases: those in `releases.txt`, and those of each add-on in the catalog.

use anyhow::{Context, Result};
use locate::catalog::{Entry, Family, LIBRARIES};
use locate::files::names;

const PINS: &str = include_str!("../releases.txt");

/// The versions of Intel's OpenCL CPU driver, which includes Khronos's ICD loader, and of the TBB
/// library that it needs.
pub const INTEL: &str = "2026.2.1";
pub const TBB: &str = "2023.2.0";

/// A pinned release of any library family.
#[derive(Clone, Copy, PartialEq)]
pub enum Pin {
    Cuda(Release),
    AddOn(AddOnRelease),
    OpenCl(OpenClHeaders),
}

impl Pin {
    /// Returns the family's pinned releases, oldest first.
    pub fn all(family: Family) -> Vec<Pin> {
        match family {
            Family::Cuda => Release::all().into_iter().map(Pin::Cuda).collect(),
            Family::AddOn(library) => {
                AddOnRelease::all(library).into_iter().map(Pin::AddOn).collect()
            }
            Family::OpenCl => OpenClHeaders::all().into_iter().map(Pin::OpenCl).collect(),
        }
    }

    pub fn newest(family: Family) -> Pin {
        Pin::all(family).pop().expect("each family has a release")
    }

    /// Returns the releases that tests run on: the last of each CUDA major version, or the oldest
    /// and newest of any other family.
    pub fn tested(family: Family) -> Vec<Pin> {
        match family {
            Family::Cuda => Release::last_of_each_major().into_iter().map(Pin::Cuda).collect(),
            _ => vec![Pin::all(family)[0], Pin::newest(family)],
        }
    }

    pub fn family(self) -> Family {
        match self {
            Pin::Cuda(_) => Family::Cuda,
            Pin::AddOn(release) => Family::AddOn(release.library),
            Pin::OpenCl(_) => Family::OpenCl,
        }
    }

    /// Returns the family's libraries that exist in this release.
    pub fn libraries(self) -> impl Iterator<Item = &'static Entry> {
        self.family().libraries().filter(move |library| match self {
            Pin::Cuda(release) => names::exists_in(library, release.number().0),
            _ => true,
        })
    }

    /// Returns the version, such as `12.9.1`, or a date for OpenCL.
    pub fn name(self) -> String {
        let (Pin::Cuda(Release(version))
        | Pin::AddOn(AddOnRelease { version, .. })
        | Pin::OpenCl(OpenClHeaders { date: version, .. })) = self;
        version.split('.').take(3).collect::<Vec<&str>>().join(".")
    }

    pub fn title(self) -> String {
        format!("{} {}", self.family().title(), self.name())
    }
}

/// Returns the library with this Cargo feature, which is how a task's argument names a library.
pub fn library_named(feature: &str) -> Result<&'static Entry> {
    let found = LIBRARIES.iter().copied().find(|library| library.feature == feature);
    found.with_context(|| format!("{feature:?} is none of {}", crate::project::all_libraries()))
}

/// A version of an add-on's wheel.
#[derive(Clone, Copy, PartialEq)]
pub struct AddOnRelease {
    pub library: &'static Entry,
    /// The CUDA suffix of the wheel's name, such as `cu13`.
    pub cuda: &'static str,
    pub version: &'static str,
}

impl AddOnRelease {
    /// Returns the add-on's pinned releases, oldest first.
    pub fn all(library: &'static Entry) -> Vec<AddOnRelease> {
        let (mut all, mut cuda) = (Vec::new(), "");
        for word in library.add_on().map_or("", |it| it.releases).split_whitespace() {
            match word.starts_with("cu") {
                true => cuda = word,
                false => all.push(AddOnRelease { library, cuda, version: word }),
            }
        }
        all
    }

    /// Returns the pip requirement that selects this wheel.
    pub fn requirement(self) -> String {
        format!("{}-{}=={}", self.library.wheel.unwrap_or_default(), self.cuda, self.version)
    }
}

/// A CUDA release, by the version of its `cuda-toolkit` wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release(pub &'static str);

impl Release {
    /// Returns the pinned CUDA releases, oldest first.
    pub fn all() -> Vec<Release> {
        pins("cuda").map(Release).collect()
    }

    pub fn newest() -> Release {
        *Release::all().last().expect("releases.txt pins a CUDA release")
    }

    /// Returns the last release of each major version. Tests run on these.
    pub fn last_of_each_major() -> Vec<Release> {
        let all = Release::all();
        all.chunk_by(|a, b| a.number().0 == b.number().0)
            .map(|major| major[major.len() - 1])
            .collect()
    }

    pub fn number(self) -> (u32, u32) {
        parse_number(self.0).expect("releases.txt holds versions")
    }

    /// Returns the version with its patch number, such as `12.9.1`.
    pub fn patch_name(self) -> String {
        Pin::Cuda(self).name()
    }

    /// Returns the version of the driver stub for this minor release, if one is pinned.
    pub fn driver_stub(self) -> Option<&'static str> {
        pins("driver-stub").find(|version| parse_number(version) == Some(self.number()))
    }

    /// Returns the major and minor version, such as `12.9`.
    pub fn name(self) -> String {
        format!("{}.{}", self.number().0, self.number().1)
    }
}

/// Parses the first two numbers of a version.
pub fn parse_number(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

/// A release of Khronos's headers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpenClHeaders {
    pub date: &'static str,
    /// The wheel that contains the headers, if conda-forge does not have them.
    pub wheel: Option<&'static str>,
}

impl OpenClHeaders {
    /// Returns the pinned releases of the headers, oldest first.
    pub fn all() -> Vec<OpenClHeaders> {
        let parse = |pin: &'static str| {
            let (date, source) = pin.split_once('=').expect("releases.txt names a package");
            OpenClHeaders { date, wheel: (source != "conda").then_some(source) }
        };
        pins("opencl-headers").map(parse).collect()
    }

    pub fn newest() -> OpenClHeaders {
        *OpenClHeaders::all().last().expect("releases.txt pins the OpenCL headers")
    }
}

fn pins(kind: &str) -> impl Iterator<Item = &'static str> {
    let lines = PINS.lines().filter_map(|line| line.split_once(' '));
    lines.filter(move |(name, _)| *name == kind).flat_map(|(_, pins)| pins.split_whitespace())
}
