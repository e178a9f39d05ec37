//! Fills in the fields of an SM resource that drivers before CUDA 13 leave unwritten.

use core::ffi::c_uint;
use core::ptr::null_mut;

use crate::generated::driver::*;

const SUCCESS: CUresult = CUresult::CUDA_SUCCESS;

/// Whether the call succeeded and the driver is older than CUDA 13.
#[inline]
fn succeeded_before_cuda_13(status: CUresult) -> bool {
    let mut version = 0;
    // SAFETY: `version` is valid for the one write.
    status == SUCCESS && unsafe { cuDriverGetVersion(&mut version) } == SUCCESS && version < 13000
}

/// Keeps the SM count, sets the two sizes, and zeroes the rest of the payload. CUDA 12 has only SM
/// resources, and writes only their count.
#[inline]
fn set_sizes(
    resource: &mut CUdevResource,
    minSmPartitionSize: c_uint,
    smCoscheduledAlignment: c_uint,
) {
    // SAFETY: each member of the union is plain numbers.
    let smCount = unsafe { resource.anonymous.sm.smCount };
    (resource.anonymous, resource.nextResource) = (Default::default(), null_mut());
    resource.anonymous.sm = CUdevSmResource {
        smCount,
        minSmPartitionSize,
        smCoscheduledAlignment,
        ..Default::default()
    };
}

/// Makes `call`, then finds the minimum partition size and the alignment with trial splits of the
/// resource, which have no side effects.
#[inline]
pub unsafe fn with_sizes(
    resource: *mut CUdevResource,
    call: impl FnOnce() -> CUresult,
) -> CUresult {
    let status = call();
    if succeeded_before_cuda_13(status) {
        let smallest_of_at_least = |count: c_uint| {
            let (mut group, mut groups) = (CUdevResource::default(), 1);
            // SAFETY: the driver has just written `resource`, and there is room for the one group.
            unsafe {
                let status = cuDevSmResourceSplitByCount(
                    &mut group,
                    &mut groups,
                    resource,
                    null_mut(),
                    0,
                    count,
                );
                (status == SUCCESS && groups == 1).then_some(group.anonymous.sm.smCount)
            }
        };
        let size = smallest_of_at_least(1).unwrap_or(0);
        let alignment = smallest_of_at_least(size + 1).map_or(size, |next| next - size);
        // SAFETY: as above.
        set_sizes(unsafe { &mut *resource }, size, alignment);
    }
    status
}

/// Makes `call`, then zeroes the sizes in its results. The result of a split cannot be split again,
/// so CUDA 13 reports no sizes for it.
#[inline]
pub unsafe fn without_sizes(
    groups: *mut CUdevResource,
    count: *mut c_uint,
    remainder: *mut CUdevResource,
    call: impl FnOnce() -> CUresult,
) -> CUresult {
    let status = call();
    if !groups.is_null() && succeeded_before_cuda_13(status) {
        // SAFETY: the driver has just written `count`, that many groups, and any remainder.
        unsafe {
            let groups = core::slice::from_raw_parts_mut(groups, *count as usize);
            groups.iter_mut().chain(remainder.as_mut()).for_each(|it| set_sizes(it, 0, 0));
        }
    }
    status
}
