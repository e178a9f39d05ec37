//! Manages memory and a stream with cust_raw, on a driver that prints its calls.

use std::mem::transmute;
use std::ptr::null_mut;

use cust_raw::*;

fn describe(status: CUresult) -> &'static str {
    use cudaError_enum::*;
    match status {
        CUDA_SUCCESS => "done",
        _ => "failed",
    }
}

fn main() {
    let (mut context, mut stream, mut memory, mut kind) = (null_mut(), null_mut(), 0, 0);
    let (device, size) = (2, 4096);
    unsafe {
        println!("{}", describe(cuInit(0)));
        cuCtxCreate_v2(&mut context, 4, device);
        cuStreamCreate(&mut stream, CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        cuMemAllocManaged(&mut memory, size, 1);
        for device in [device, -1] {
            let status = cuMemPrefetchAsync(memory, size, device, stream);
            println!("{status:?} {}", describe(status));
        }

        let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE;
        cuDeviceGetAttribute(&mut kind, attribute, device);
        let mode: CUcomputemode = transmute(kind);
        println!("{mode:?}");

        let linear = CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_3 {
            devPtr: memory,
            format: CUarray_format::CU_AD_FORMAT_FLOAT,
            numChannels: 2,
            sizeInBytes: size,
        };
        let resource = CUDA_RESOURCE_DESC {
            resType: CUresourcetype::CU_RESOURCE_TYPE_LINEAR,
            res: CUDA_RESOURCE_DESC_st__bindgen_ty_1 { linear },
            flags: 0,
        };
        cuSurfObjectCreate(&mut 0, &resource);

        let policy = CUsynchronizationPolicy::CU_SYNC_POLICY_YIELD;
        let attribute = CUstreamAttrID_enum::CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY;
        cuStreamSetAttribute(stream, attribute, &CUstreamAttrValue_union { syncPolicy: policy });
    }
}
