//! The revisions of each extension whose function signatures match the bindings.
//!
//! The sources are each extension's version history and the history of `xml/cl.xml`, both in
//! Khronos's OpenCL-Docs as of July 2026.

use core::fmt;

use super::{CL_MAKE_VERSION, CL_VERSION_MAJOR, CL_VERSION_MINOR, CL_VERSION_PATCH, cl_version};

/// A range of revisions. A platform that reports no revision counts as 0.0.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Revisions {
    first: cl_version,
    last: cl_version,
    /// A revision that is in no specification, but that a driver reports for these signatures.
    misreported: Option<cl_version>,
}

/// All revisions before 2.0.0, for an extension whose signatures have never changed. The
/// specification promises that they will not change before 2.0.0.
const BEFORE_2: Revisions = Revisions::between(0, last_of_major(1));

impl Revisions {
    /// Returns the compatible revisions of `extension`, which the headers declare at revision
    /// `bound`.
    #[inline]
    pub(super) fn of(extension: &str, bound: cl_version) -> Revisions {
        let provisional = |first: u32, last: u32| {
            Revisions::between(CL_MAKE_VERSION(0, 9, first), CL_MAKE_VERSION(0, 9, last))
        };
        match extension {
            // 0.9.5 added a `properties` parameter to each recording function.
            "cl_khr_command_buffer" => {
                Revisions::between(CL_MAKE_VERSION(0, 9, 5), last_of_major(1))
            }
            "cl_khr_command_buffer_multi_device" => provisional(0, 2),
            // 0.9.2 changed `clUpdateMutableCommandsKHR` and its structs.
            "cl_khr_command_buffer_mutable_dispatch" => provisional(2, 5),
            "cl_khr_unified_svm" => provisional(0, 0),
            "cl_ext_image_requirements_info" => Revisions::only(CL_MAKE_VERSION(0, 5, 0)),
            // 1.0.2 takes the address itself. Earlier revisions take a pointer to the address.
            "cl_ext_buffer_device_address" => {
                Revisions::between(CL_MAKE_VERSION(1, 0, 2), last_of_major(1))
            }
            // 2.0.0 only added functions.
            "cl_khr_icd" => Revisions::between(0, last_of_major(2)),
            // PoCL reports the OpenCL version in which this extension became core.
            "cl_khr_il_program" => BEFORE_2.or(CL_MAKE_VERSION(2, 1, 0)),
            // Their provisional revisions differ only in constants and in lacking some functions.
            "cl_khr_external_memory"
            | "cl_khr_external_semaphore"
            | "cl_khr_external_semaphore_sync_fd"
            | "cl_khr_semaphore" => BEFORE_2,
            "cl_arm_import_memory"
            | "cl_ext_device_fission"
            | "cl_ext_migrate_memobject"
            | "cl_intel_unified_shared_memory"
            | "cl_khr_create_command_queue"
            | "cl_khr_d3d10_sharing"
            | "cl_khr_d3d11_sharing"
            | "cl_khr_dx9_media_sharing"
            | "cl_khr_egl_event"
            | "cl_khr_egl_image"
            | "cl_khr_gl_event"
            | "cl_khr_gl_sharing"
            | "cl_khr_subgroups"
            | "cl_khr_suggested_local_work_size"
            | "cl_khr_terminate_context"
            | "cl_qcom_perf_hint" => BEFORE_2,
            // The headers state no revision, and drivers report such an extension as 1.0.0.
            _ if bound == 0 => BEFORE_2,
            // Any other extension is newer than this list, so rely on the versioning rules alone.
            _ if CL_VERSION_MAJOR(bound) == 0 => Revisions::only(bound),
            _ => Revisions::between(bound, last_of_major(CL_VERSION_MAJOR(bound))),
        }
    }

    #[inline]
    pub(super) fn contains(self, revision: cl_version) -> bool {
        (self.first..=self.last).contains(&revision) || self.misreported == Some(revision)
    }

    #[inline]
    const fn between(first: cl_version, last: cl_version) -> Revisions {
        Revisions { first, last, misreported: None }
    }

    #[inline]
    const fn only(revision: cl_version) -> Revisions {
        Revisions::between(revision, revision)
    }

    #[inline]
    const fn or(self, misreported: cl_version) -> Revisions {
        Revisions { misreported: Some(misreported), ..self }
    }
}

#[inline]
const fn last_of_major(major: u32) -> cl_version {
    CL_MAKE_VERSION(major + 1, 0, 0) - 1
}

impl fmt::Display for Revisions {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", Revision(self.first))?;
        let major: u32 = CL_VERSION_MAJOR(self.last);
        if self.last == last_of_major(major) {
            write!(formatter, " to {major}.x")?;
        } else if self.last != self.first {
            write!(formatter, " to {}", Revision(self.last))?;
        }
        self.misreported.map_or(Ok(()), |it| write!(formatter, ", and {}", Revision(it)))
    }
}

/// A revision that displays in the form `0.9.5`.
pub(super) struct Revision(pub(super) cl_version);

impl fmt::Display for Revision {
    #[inline]
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (major, minor) = (CL_VERSION_MAJOR(self.0), CL_VERSION_MINOR(self.0));
        write!(formatter, "{major}.{minor}.{}", CL_VERSION_PATCH(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::{CL_MAKE_VERSION as version, Revisions};

    #[test]
    fn an_unknown_extension_fits_only_what_its_number_promises() {
        let offers = [(0, 0, 0), (0, 9, 1), (0, 9, 2), (1, 0, 0), (1, 1, 0), (1, 9, 9), (2, 0, 0)];
        let fitting = |bound| {
            let revisions = Revisions::of("cl_khr_future", bound);
            offers.map(|(a, b, c)| u8::from(revisions.contains(version(a, b, c))))
        };
        assert_eq!(fitting(0), [1, 1, 1, 1, 1, 1, 0]);
        assert_eq!(fitting(version(0, 9, 1)), [0, 1, 0, 0, 0, 0, 0]);
        assert_eq!(fitting(version(1, 1, 0)), [0, 0, 0, 0, 1, 1, 0]);
        assert_eq!(fitting(version(2, 0, 0)), [0, 0, 0, 0, 0, 0, 1]);
    }
}
