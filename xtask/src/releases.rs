//! The releases that `releases.txt` pins.

const PINS: &str = include_str!("../releases.txt");

/// A CUDA release, by the version of its `cuda-toolkit` wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Release(pub &'static str);

impl Release {
    /// Oldest first.
    pub fn all() -> Vec<Release> {
        pins("cuda").map(Release).collect()
    }

    pub fn newest() -> Release {
        *Release::all().last().expect("releases.txt pins a CUDA release")
    }

    /// The last release of each major version. Tests run on these.
    pub fn last_of_each_major() -> Vec<Release> {
        let all = Release::all();
        all.chunk_by(|a, b| a.number().0 == b.number().0)
            .map(|major| major[major.len() - 1])
            .collect()
    }

    pub fn number(self) -> (u32, u32) {
        parse_number(self.0).expect("releases.txt holds versions")
    }

    /// Such as `12.9`.
    pub fn name(self) -> String {
        format!("{}.{}", self.number().0, self.number().1)
    }
}

/// The first two numbers of a version.
pub fn parse_number(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

pub fn opencl_headers() -> &'static str {
    pins("opencl-headers").last().expect("releases.txt pins the OpenCL headers")
}

fn pins(kind: &str) -> impl Iterator<Item = &'static str> {
    let lines = PINS.lines().filter_map(|line| line.split_once(' '));
    lines.filter(move |(name, _)| *name == kind).map(|(_, version)| version.trim())
}
