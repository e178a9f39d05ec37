/* A mock driver that prints its calls. CUDA 11.8 is the last with cust_raw's signatures. */

#include <cuda.h>
#include <stdio.h>

/* Prints the call, and evaluates to 0, which is CUDA_SUCCESS. */
#define TELL(format, ...) (printf("%s " format "\n", __func__, __VA_ARGS__), fflush(stdout))

CUresult cuDriverGetVersion(int *version) { *version = CUDA_VERSION; return CUDA_SUCCESS; }
CUresult cuInit(unsigned flags) { return TELL("%u", flags); }
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
    return TELL("%u %d", flags, device);
}
CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = (CUstream)0x50;
    return TELL("%u", flags);
}
CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t size, unsigned flags) {
    *memory = 7000;
    return TELL("%zu %u", size, flags);
}
CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t size, CUdevice device, CUstream stream) {
    TELL("%llu %zu %d %p", memory, size, device, stream);
    return CUDA_ERROR_INVALID_DEVICE;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = CU_COMPUTEMODE_PROHIBITED;
    return TELL("%d %d", attribute, device);
}
CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *it) {
    return TELL("%d %llu %zu", it->resType, it->res.linear.devPtr, it->res.linear.sizeInBytes);
}
CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value) {
    return TELL("%p %d %d", stream, id, value->syncPolicy);
}
