//! `cudaDeviceProp`, which has a different layout in each major version.

use std::ffi::CStr;

use gpu_compute_sys::{cudart::*, driver::*};

use super::setup::{runtime_version, use_the_runtimes_context};
use crate::support::Status;

/// A field's name, its value as text, and the device attributes that it corresponds to.
type Row = (&'static str, String, &'static [cudaDeviceAttr]);

macro_rules! rows {
    ($($field:ident: $($attribute:ident)+;)*) => {
        fn rows(properties: cudaDeviceProp) -> Vec<Row> {
            // No `..`, so a field without a row fails the build. Ignored fields have no attribute.
            let cudaDeviceProp {
                name: _, uuid: _, luid: _, luidDeviceNodeMask: _, totalGlobalMem: _, reserved: _,
                $($field,)*
            } = properties;
            vec![$(
                (stringify!($field), format!("{:?}", $field), &[$(cudaDeviceAttr::$attribute),+]),
            )*]
        }
    };
}

rows! {
    sharedMemPerBlock: cudaDevAttrMaxSharedMemoryPerBlock;
    regsPerBlock: cudaDevAttrMaxRegistersPerBlock;
    warpSize: cudaDevAttrWarpSize;
    memPitch: cudaDevAttrMaxPitch;
    maxThreadsPerBlock: cudaDevAttrMaxThreadsPerBlock;
    maxThreadsDim: cudaDevAttrMaxBlockDimX cudaDevAttrMaxBlockDimY cudaDevAttrMaxBlockDimZ;
    maxGridSize: cudaDevAttrMaxGridDimX cudaDevAttrMaxGridDimY cudaDevAttrMaxGridDimZ;
    totalConstMem: cudaDevAttrTotalConstantMemory;
    major: cudaDevAttrComputeCapabilityMajor;
    minor: cudaDevAttrComputeCapabilityMinor;
    textureAlignment: cudaDevAttrTextureAlignment;
    texturePitchAlignment: cudaDevAttrTexturePitchAlignment;
    multiProcessorCount: cudaDevAttrMultiProcessorCount;
    integrated: cudaDevAttrIntegrated;
    canMapHostMemory: cudaDevAttrCanMapHostMemory;
    maxTexture1D: cudaDevAttrMaxTexture1DWidth;
    maxTexture1DMipmap: cudaDevAttrMaxTexture1DMipmappedWidth;
    maxTexture2D: cudaDevAttrMaxTexture2DWidth cudaDevAttrMaxTexture2DHeight;
    maxTexture2DMipmap: cudaDevAttrMaxTexture2DMipmappedWidth
        cudaDevAttrMaxTexture2DMipmappedHeight;
    maxTexture2DLinear: cudaDevAttrMaxTexture2DLinearWidth
        cudaDevAttrMaxTexture2DLinearHeight cudaDevAttrMaxTexture2DLinearPitch;
    maxTexture2DGather: cudaDevAttrMaxTexture2DGatherWidth
        cudaDevAttrMaxTexture2DGatherHeight;
    maxTexture3D: cudaDevAttrMaxTexture3DWidth cudaDevAttrMaxTexture3DHeight
        cudaDevAttrMaxTexture3DDepth;
    maxTexture3DAlt: cudaDevAttrMaxTexture3DWidthAlt cudaDevAttrMaxTexture3DHeightAlt
        cudaDevAttrMaxTexture3DDepthAlt;
    maxTextureCubemap: cudaDevAttrMaxTextureCubemapWidth;
    maxTexture1DLayered: cudaDevAttrMaxTexture1DLayeredWidth
        cudaDevAttrMaxTexture1DLayeredLayers;
    maxTexture2DLayered: cudaDevAttrMaxTexture2DLayeredWidth
        cudaDevAttrMaxTexture2DLayeredHeight cudaDevAttrMaxTexture2DLayeredLayers;
    maxTextureCubemapLayered: cudaDevAttrMaxTextureCubemapLayeredWidth
        cudaDevAttrMaxTextureCubemapLayeredLayers;
    maxSurface1D: cudaDevAttrMaxSurface1DWidth;
    maxSurface2D: cudaDevAttrMaxSurface2DWidth cudaDevAttrMaxSurface2DHeight;
    maxSurface3D: cudaDevAttrMaxSurface3DWidth cudaDevAttrMaxSurface3DHeight
        cudaDevAttrMaxSurface3DDepth;
    maxSurface1DLayered: cudaDevAttrMaxSurface1DLayeredWidth
        cudaDevAttrMaxSurface1DLayeredLayers;
    maxSurface2DLayered: cudaDevAttrMaxSurface2DLayeredWidth
        cudaDevAttrMaxSurface2DLayeredHeight cudaDevAttrMaxSurface2DLayeredLayers;
    maxSurfaceCubemap: cudaDevAttrMaxSurfaceCubemapWidth;
    maxSurfaceCubemapLayered: cudaDevAttrMaxSurfaceCubemapLayeredWidth
        cudaDevAttrMaxSurfaceCubemapLayeredLayers;
    surfaceAlignment: cudaDevAttrSurfaceAlignment;
    concurrentKernels: cudaDevAttrConcurrentKernels;
    ECCEnabled: cudaDevAttrEccEnabled;
    pciBusID: cudaDevAttrPciBusId;
    pciDeviceID: cudaDevAttrPciDeviceId;
    pciDomainID: cudaDevAttrPciDomainId;
    tccDriver: cudaDevAttrTccDriver;
    asyncEngineCount: cudaDevAttrAsyncEngineCount;
    unifiedAddressing: cudaDevAttrUnifiedAddressing;
    memoryBusWidth: cudaDevAttrGlobalMemoryBusWidth;
    l2CacheSize: cudaDevAttrL2CacheSize;
    persistingL2CacheMaxSize: cudaDevAttrMaxPersistingL2CacheSize;
    maxThreadsPerMultiProcessor: cudaDevAttrMaxThreadsPerMultiProcessor;
    streamPrioritiesSupported: cudaDevAttrStreamPrioritiesSupported;
    globalL1CacheSupported: cudaDevAttrGlobalL1CacheSupported;
    localL1CacheSupported: cudaDevAttrLocalL1CacheSupported;
    sharedMemPerMultiprocessor: cudaDevAttrMaxSharedMemoryPerMultiprocessor;
    regsPerMultiprocessor: cudaDevAttrMaxRegistersPerMultiprocessor;
    managedMemory: cudaDevAttrManagedMemory;
    isMultiGpuBoard: cudaDevAttrIsMultiGpuBoard;
    multiGpuBoardGroupID: cudaDevAttrMultiGpuBoardGroupID;
    hostNativeAtomicSupported: cudaDevAttrHostNativeAtomicSupported;
    pageableMemoryAccess: cudaDevAttrPageableMemoryAccess;
    concurrentManagedAccess: cudaDevAttrConcurrentManagedAccess;
    computePreemptionSupported: cudaDevAttrComputePreemptionSupported;
    canUseHostPointerForRegisteredMem: cudaDevAttrCanUseHostPointerForRegisteredMem;
    cooperativeLaunch: cudaDevAttrCooperativeLaunch;
    sharedMemPerBlockOptin: cudaDevAttrMaxSharedMemoryPerBlockOptin;
    pageableMemoryAccessUsesHostPageTables:
        cudaDevAttrPageableMemoryAccessUsesHostPageTables;
    directManagedMemAccessFromHost: cudaDevAttrDirectManagedMemAccessFromHost;
    maxBlocksPerMultiProcessor: cudaDevAttrMaxBlocksPerMultiprocessor;
    accessPolicyMaxWindowSize: cudaDevAttrMaxAccessPolicyWindowSize;
    reservedSharedMemPerBlock: cudaDevAttrReservedSharedMemoryPerBlock;
    hostRegisterSupported: cudaDevAttrHostRegisterSupported;
    sparseCudaArraySupported: cudaDevAttrSparseCudaArraySupported;
    hostRegisterReadOnlySupported: cudaDevAttrHostRegisterReadOnlySupported;
    timelineSemaphoreInteropSupported: cudaDevAttrMaxTimelineSemaphoreInteropSupported;
    memoryPoolsSupported: cudaDevAttrMemoryPoolsSupported;
    gpuDirectRDMASupported: cudaDevAttrGPUDirectRDMASupported;
    gpuDirectRDMAFlushWritesOptions: cudaDevAttrGPUDirectRDMAFlushWritesOptions;
    gpuDirectRDMAWritesOrdering: cudaDevAttrGPUDirectRDMAWritesOrdering;
    memoryPoolSupportedHandleTypes: cudaDevAttrMemoryPoolSupportedHandleTypes;
    deferredMappingCudaArraySupported: cudaDevAttrDeferredMappingCudaArraySupported;
    clusterLaunch: cudaDevAttrClusterLaunch;
    ipcEventSupported: cudaDevAttrIpcEventSupport;
    unifiedFunctionPointers: cudaDevAttrReserved129;
    deviceNumaConfig: cudaDevAttrNumaConfig;
    deviceNumaId: cudaDevAttrNumaId;
    hostNumaId: cudaDevAttrHostNumaId;
    mpsEnabled: cudaDevAttrMpsEnabled;
    gpuPciDeviceID: cudaDevAttrGpuPciDeviceId;
    gpuPciSubsystemID: cudaDevAttrGpuPciSubsystemId;
    hostNumaMultinodeIpcSupported: cudaDevAttrHostNumaMultinodeIpcSupported;
}

fn properties() -> cudaDeviceProp {
    let mut properties = cudaDeviceProp { hostNumaId: 77, ..Default::default() };
    unsafe { cudaGetDeviceProperties(&mut properties, 0) }.check();
    properties
}

/// Every runtime is compared with the same driver, so every runtime also agrees with CUDA 13's.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn each_field_agrees_with_its_attribute() {
    use_the_runtimes_context();
    // The driver numbers its attributes as the runtime does, and also knows the newer ones.
    let ask = |attribute: &cudaDeviceAttr| {
        let mut value = 0;
        unsafe { cuDeviceGetAttribute(&mut value, CUdevice_attribute(*attribute as u32), 0) }
            .check();
        value.to_string()
    };
    let mut wrong = Vec::new();
    for (field, value, attributes) in rows(properties()) {
        let expected = Vec::from_iter(attributes.iter().map(ask)).join(", ");
        if value.trim_matches(['[', ']']) != expected {
            wrong.push(format!("{field} is {value}, not {expected}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
    unsafe { cudaPeekAtLastError() }.check();
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_name_the_uuid_and_the_memory_are_the_drivers() {
    use_the_runtimes_context();
    let (found, mut name, mut uuid, mut memory) = (properties(), [0; 256], CUuuid::default(), 0);
    unsafe {
        cuDeviceGetName(name.as_mut_ptr(), 256, 0).check();
        cuDeviceGetUuid(&mut uuid, 0).check();
        cuDeviceTotalMem(&mut memory, 0).check();
        let name = CStr::from_ptr(name.as_ptr());
        println!("{name:?} on runtime {}", runtime_version());
        assert_eq!(
            (CStr::from_ptr(found.name.as_ptr()), found.uuid, found.totalGlobalMem),
            (name, uuid, memory)
        );
    }
}
