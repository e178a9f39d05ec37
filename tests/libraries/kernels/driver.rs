//! Tests of the driver API alone. The GPU test bundle also runs them through a mock that exports
//! only the symbols of CUDA 11.8, to exercise the adapters on a real GPU.

use std::ptr::null_mut;

use gpu_compute_sys::driver::{self, *};

use crate::support::Status;

const SIZE: usize = 1 << 21;

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn only_a_driver_before_12_5_needs_the_adapter_for_contexts() {
    let (library, mut version) = (driver::load().unwrap(), 0);
    unsafe { cuDriverGetVersion(&mut version) }.check();
    assert_eq!(library.has("cuCtxCreate_v4"), version >= 12050, "{library:?}");
    assert!(library.has("cuCtxCreate"));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_created_context_advises_and_prefetches() {
    use {CUmem_range_attribute as Attribute, CUmemLocationType as Kind};
    let (mut context, mut memory, mut flags) = (null_mut(), 0, 0);
    let blocking = CUctx_flags::CU_CTX_SCHED_BLOCKING_SYNC.0;
    unsafe {
        cuInit(0).check();
        cuCtxCreate(&mut context, null_mut(), blocking, 0).check();
        cuCtxGetFlags(&mut flags).check();
        assert_eq!(flags & CUctx_flags::CU_CTX_SCHED_MASK.0, blocking);
        cuMemAllocManaged(&mut memory, SIZE, CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL.0).check();
        for (type_, number) in [
            (Kind::CU_MEM_LOCATION_TYPE_DEVICE, 0),
            (Kind::CU_MEM_LOCATION_TYPE_HOST, CU_DEVICE_CPU),
        ] {
            let location = CUmemLocation { type_, id: 0 };
            cuMemAdvise(memory, SIZE, CUmem_advise::CU_MEM_ADVISE_SET_PREFERRED_LOCATION, location)
                .check();
            cuMemPrefetchAsync(memory, SIZE, location, 0, null_mut()).check();
            cuCtxSynchronize().check();
            for attribute in [
                Attribute::CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION,
                Attribute::CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION,
            ] {
                let mut value = 99;
                cuMemRangeGetAttribute((&raw mut value).cast(), 4, attribute, memory, SIZE).check();
                assert_eq!(value, number, "{attribute:?}");
            }
        }
        cuMemFree(memory).check();
        cuCtxDestroy(context).check();
    }
}
