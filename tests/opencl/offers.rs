//! What a device says that it has.

use std::collections::BTreeSet;
use std::ptr::null_mut;

use gpu_compute_sys::opencl::*;

use crate::cl::{Device, text, value};
use crate::{Outcome, Skip};

pub fn require(is_offered: bool, what: &str) -> Outcome {
    if is_offered { Ok(()) } else { Err(Skip(format!("needs {what}"))) }
}

impl Device {
    /// Zero for a query that the device does not know.
    pub fn info<T: Default>(self, name: cl_device_info) -> T {
        value(|size, out, needed| unsafe { clGetDeviceInfo(self.id, name, size, out, needed) })
            .unwrap_or_default()
    }

    pub fn text(self, name: cl_device_info) -> String {
        text(|size, out, needed| unsafe { clGetDeviceInfo(self.id, name, size, out, needed) })
    }

    pub fn driver_version(self) -> String {
        self.text(CL_DRIVER_VERSION)
    }

    /// A table belongs to a platform, whose other devices may have more than this one.
    pub fn require(self, extension: &str) -> Outcome {
        require(self.text(CL_DEVICE_EXTENSIONS).split(' ').any(|it| it == extension), extension)
    }

    /// The extensions of its platform, and of all that platform's devices.
    pub fn listed_on_platform(self) -> BTreeSet<String> {
        let mut lists = vec![text(|size, out, needed| unsafe {
            clGetPlatformInfo(self.platform, CL_PLATFORM_EXTENSIONS, size, out, needed)
        })];
        let siblings = Device::all().into_iter().filter(|it| it.platform == self.platform);
        lists.extend(siblings.map(|it| it.text(CL_DEVICE_EXTENSIONS)));
        lists.iter().flat_map(|list| list.split_whitespace()).map(String::from).collect()
    }

    /// A queue with just `properties`, where a session's queue also profiles.
    pub fn queue(
        self,
        context: cl_context,
        properties: cl_command_queue_properties,
    ) -> cl_command_queue {
        let queue = unsafe { clCreateCommandQueue(context, self.id, properties, null_mut()) };
        assert!(!queue.is_null());
        queue
    }
}
