/* Replaces nvcc's output. It declares the functions, as NVIDIA's headers need Microsoft's. */

int cudaRuntimeGetVersion(int *version);
int cudaSetDevice(int device);

int own_version(void) {
    int version = 0;
    cudaRuntimeGetVersion(&version);
    return version;
}

int own_failure(void) { return cudaSetDevice(-1); }
