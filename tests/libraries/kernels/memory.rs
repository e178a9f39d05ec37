//! Pointers, managed memory, pools, 3D copies and textures.

use std::ffi::c_void;
use std::ptr::null_mut;

use gpu_compute_sys::{cudart::*, driver::*};

use super::setup::{argument, kernel, use_the_runtimes_context};
use crate::support::{Buffer, Status};

const DEVICE: cudaMemLocation =
    cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeDevice, id: 0 };
/// The host location. Its `id` is not a device number, and must be ignored.
const HOST: cudaMemLocation =
    cudaMemLocation { type_: cudaMemLocationType::cudaMemLocationTypeHost, id: 0 };
const SIZE: usize = 1 << 21;

fn managed() -> *mut c_void {
    let mut memory = null_mut();
    unsafe { cudaMallocManaged(&mut memory, SIZE, cudaMemAttachGlobal) }.check();
    memory
}

fn range_attribute(memory: *mut c_void, which: cudaMemRangeAttribute) -> i32 {
    let mut value = 99;
    unsafe { cudaMemRangeGetAttribute((&raw mut value).cast(), 4, which, memory, SIZE) }.check();
    value
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn pointer_attributes_identify_each_kind_of_memory() {
    use_the_runtimes_context();
    let (device, managed, mut pinned, mut plain) =
        (Buffer::from(&[0u8]), managed(), null_mut(), 0u8);
    unsafe { cudaMallocHost(&mut pinned, 1) }.check();
    for (pointer, kind, on_device, on_host) in [
        (device.pointer.cast(), cudaMemoryType::cudaMemoryTypeDevice, true, false),
        (managed, cudaMemoryType::cudaMemoryTypeManaged, true, true),
        (pinned, cudaMemoryType::cudaMemoryTypeHost, true, true),
    ] {
        let mut found = cudaPointerAttributes::default();
        unsafe { cudaPointerGetAttributes(&mut found, pointer) }.check();
        let views = [found.devicePointer == pointer, found.hostPointer == pointer];
        assert_eq!((found.type_, found.device, views), (kind, 0, [on_device, on_host]));
    }
    let mut found = cudaPointerAttributes { type_: cudaMemoryType(9), ..Default::default() };
    unsafe {
        cudaPointerGetAttributes(&mut found, (&raw mut plain).cast()).check();
        cudaGetLastError().check();
        cudaFree(managed).check();
        cudaFreeHost(pinned).check();
    }
    assert_eq!(found.type_, cudaMemoryType::cudaMemoryTypeUnregistered);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn prefetching_moves_managed_memory() {
    use_the_runtimes_context();
    let memory = managed();
    unsafe { memory.write_bytes(7, SIZE) };
    for (location, number) in [(DEVICE, 0), (HOST, cudaCpuDeviceId)] {
        unsafe {
            cudaMemPrefetchAsync(memory, SIZE, location, 0, null_mut()).check();
            cudaDeviceSynchronize().check();
        }
        let last = cudaMemRangeAttribute::cudaMemRangeAttributeLastPrefetchLocation;
        assert_eq!(range_attribute(memory, last), number);
    }
    assert_eq!(unsafe { *memory.cast::<u8>().add(SIZE - 1) }, 7);
    unsafe { cudaFree(memory) }.check();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn advice_reaches_managed_memory() {
    use {cudaMemRangeAttribute as Attribute, cudaMemoryAdvise as Advice};
    use_the_runtimes_context();
    let memory = managed();
    let preferred = Attribute::cudaMemRangeAttributePreferredLocation;
    for (advice, location, attribute, expected) in [
        (Advice::cudaMemAdviseSetPreferredLocation, DEVICE, preferred, 0),
        (Advice::cudaMemAdviseSetPreferredLocation, HOST, preferred, cudaCpuDeviceId),
        (Advice::cudaMemAdviseUnsetPreferredLocation, HOST, preferred, cudaInvalidDeviceId),
        (Advice::cudaMemAdviseSetAccessedBy, DEVICE, Attribute::cudaMemRangeAttributeAccessedBy, 0),
        (Advice::cudaMemAdviseSetReadMostly, HOST, Attribute::cudaMemRangeAttributeReadMostly, 1),
    ] {
        unsafe { cudaMemAdvise(memory, SIZE, advice, location) }.check();
        assert_eq!(range_attribute(memory, attribute), expected, "{advice:?}");
    }
    unsafe { cudaFree(memory) }.check();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_created_pool_counts_the_memory_in_use() {
    use_the_runtimes_context();
    let allocType = cudaMemAllocationType::cudaMemAllocationTypePinned;
    let properties = cudaMemPoolProps { allocType, location: DEVICE, ..Default::default() };
    let (mut pool, mut memory, mut used) = (null_mut(), null_mut(), [9u64; 2]);
    let current = cudaMemPoolAttr::cudaMemPoolAttrUsedMemCurrent;
    unsafe {
        cudaMemPoolCreate(&mut pool, &properties).check();
        cudaMallocFromPoolAsync(&mut memory, SIZE, pool, null_mut()).check();
        cudaMemPoolGetAttribute(pool, current, (&raw mut used[0]).cast()).check();
        cudaFreeAsync(memory, null_mut()).check();
        cudaDeviceSynchronize().check();
        cudaMemPoolGetAttribute(pool, current, (&raw mut used[1]).cast()).check();
        cudaMemPoolDestroy(pool).check();
    }
    assert_eq!(used, [SIZE as u64, 0]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_3d_copy_takes_a_box_out_of_a_volume() {
    use_the_runtimes_context();
    let on_host = |bytes: &mut [u8], width, ysize| cudaPitchedPtr {
        ptr: bytes.as_mut_ptr().cast(),
        pitch: width,
        xsize: width,
        ysize,
    };
    let (mut volume, mut part, mut on_device) =
        (Vec::from_iter(0..5 * 4 * 3), [0u8; 4], cudaPitchedPtr::default());
    let extent = cudaExtent { width: 5, height: 4, depth: 3 };
    unsafe {
        cudaMalloc3D(&mut on_device, extent).check();
        let kind = cudaMemcpyKind::cudaMemcpyHostToDevice as u32;
        let up = cudaMemcpy3DParms {
            srcPtr: on_host(&mut volume, 5, 4),
            dstPtr: on_device,
            extent,
            kind,
            ..Default::default()
        };
        cudaMemcpy3D(&up).check();
        cudaMemcpy3D(&cudaMemcpy3DParms {
            srcPtr: on_device,
            srcPos: cudaPos { x: 3, y: 2, z: 1 },
            dstPtr: on_host(&mut part, 2, 1),
            extent: cudaExtent { width: 2, height: 1, depth: 2 },
            kind: cudaMemcpyKind::cudaMemcpyDeviceToHost as u32,
            ..Default::default()
        })
        .check();
        cudaFree(on_device.ptr).check();
    }
    assert_eq!(part, [33, 34, 53, 54]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_texture_interpolates() {
    use_the_runtimes_context();
    let source = cr#"extern "C" __global__ void sample(cudaTextureObject_t texture, float *out) {
        out[threadIdx.x] = tex2D<float>(texture, 0.5f + 0.5f * threadIdx.x, 1.0f);
    }"#;
    let (texels, out, mut array, mut texture) =
        ([0f32, 10.0, 20.0, 30.0], Buffer::from(&[0f32; 4]), null_mut(), 0);
    let clamp = cudaTextureAddressMode::cudaAddressModeClamp;
    let filterMode = cudaTextureFilterMode::cudaFilterModeLinear;
    let sampling = cudaTextureDesc { addressMode: [clamp; 3], filterMode, ..Default::default() };
    let (mut resource, mut read_back) = (cudaResourceDesc::default(), cudaTextureDesc::default());
    unsafe {
        let format =
            cudaCreateChannelDesc(32, 0, 0, 0, cudaChannelFormatKind::cudaChannelFormatKindFloat);
        cudaMallocArray(&mut array, &format, 2, 2, cudaArrayDefault).check();
        cudaMemcpy2DToArray(
            array,
            0,
            0,
            texels.as_ptr().cast(),
            8,
            8,
            2,
            cudaMemcpyKind::cudaMemcpyHostToDevice,
        )
        .check();
        resource.resType = cudaResourceType::cudaResourceTypeArray;
        resource.res.array.array = array;
        cudaCreateTextureObject(&mut texture, &resource, &sampling, std::ptr::null()).check();
        cudaGetTextureObjectTextureDesc(&mut read_back, texture).check();
        let (sample, mut arguments) =
            (kernel(source, c"sample"), [argument(&texture), argument(&out.pointer)]);
        cuLaunchKernel(sample, 1, 1, 1, 4, 1, 1, 0, null_mut(), arguments.as_mut_ptr(), null_mut())
            .check();
        assert_eq!(out.to_vec(), [10.0, 15.0, 20.0, 20.0]);
        cudaDestroyTextureObject(texture).check();
        cudaFreeArray(array).check();
    }
    assert_eq!((read_back.filterMode, read_back.addressMode[0]), (filterMode, clamp));
}
