/* Times a search's two queries: the driver's version, and NVML's compute capability. */

#include <dlfcn.h>
#include <stdio.h>

#include "now.h"

#define CALL(library, name, ...) ((int (*)())dlsym(library, name))(__VA_ARGS__)

int main(void) {
    int number = 0;
    void *device = NULL;
    long long start = now();
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver || CALL(driver, "cuDriverGetVersion", &number)) return 1;
    long long between = now();
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    if (!nvml || CALL(nvml, "nvmlInit_v2")) return 1;
    CALL(nvml, "nvmlDeviceGetHandleByIndex_v2", 0, &device);
    CALL(nvml, "nvmlDeviceGetCudaComputeCapability", device, &number, &number);
    CALL(nvml, "nvmlShutdown");
    printf("the driver's version: %.1f ms; NVML: %.1f ms\n", (between - start) / 1e6, (now() - between) / 1e6);
}
