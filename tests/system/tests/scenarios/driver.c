/* A mock of the driver and of NVML. The test defines VERSION, MAJOR and MINOR, and may set
 * NEWER_GPU for a second GPU. */

#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags) { abort(); }
int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }

int nvmlInit_v2(void) { fputs("NVML was asked\n", stderr); return 0; }
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = getenv("NEWER_GPU") ? 2 : 1; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) { *device = index ? device : NULL; return 0; }
int nvmlDeviceGetCudaComputeCapability(void *device, int *major, int *minor) {
    *major = device ? 9 : MAJOR;
    *minor = MINOR;
    return 0;
}
