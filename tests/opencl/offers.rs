//! Checks of what a device advertises, which decide whether a test is skipped.

use std::collections::BTreeSet;

use gpu_compute_sys::opencl::*;

use crate::support::{Device, text};
use crate::{Outcome, Skip};

pub fn require(is_offered: bool, what: &str) -> Outcome {
    if is_offered { Ok(()) } else { Err(Skip(format!("needs {what}"))) }
}

/// Returns a listed extension's table, or skips the test if its revision is unsupported.
pub fn require_revision<T>(table: Result<T, ExtensionError>) -> Result<T, Skip> {
    table.map_err(|error| {
        assert!(error.to_string().contains("revision"), "{error}");
        Skip(error.to_string())
    })
}

impl Device {
    pub fn lists(self, extension: &str) -> bool {
        self.text(CL_DEVICE_EXTENSIONS).split(' ').any(|it| it == extension)
    }

    /// Skips the test unless this device lists `extension`. A filled table is not enough, because
    /// tables belong to the platform, whose other devices may have more extensions.
    pub fn require(self, extension: &str) -> Outcome {
        require(self.lists(extension), extension)
    }

    /// Skips the test on a device older than this version, which would reject the newer queries.
    pub fn require_version(self, major: u32, minor: u32) -> Outcome {
        // The string is "OpenCL 3.0" or the like, followed by vendor-specific text.
        let version = self.text(CL_DEVICE_VERSION);
        let numbers =
            version.split([' ', '.']).skip(1).take(2).map(|it| it.parse::<u32>().unwrap());
        require(numbers.ge([major, minor]), &format!("a device of OpenCL {major}.{minor}"))
    }

    /// Returns the extensions of this device's platform, and of all that platform's devices.
    pub fn listed_on_platform(self) -> BTreeSet<String> {
        let mut lists = vec![text(|size, out, needed| unsafe {
            clGetPlatformInfo(self.platform, CL_PLATFORM_EXTENSIONS, size, out, needed)
        })];
        let siblings = Device::all().into_iter().filter(|it| it.platform == self.platform);
        lists.extend(siblings.map(|it| it.text(CL_DEVICE_EXTENSIONS)));
        lists.iter().flat_map(|list| list.split_whitespace()).map(String::from).collect()
    }
}
