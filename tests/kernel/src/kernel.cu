__global__ void square(int *values) { values[threadIdx.x] = threadIdx.x * threadIdx.x; }

extern "C" {
void own_launch(int *values, int threads) { square<<<1, threads>>>(values); }
const void *own_kernel() { return (const void *)square; }
cudaError_t own_peek() { return cudaPeekAtLastError(); }

int own_version() {
    int version = 0;
    cudaRuntimeGetVersion(&version);
    return version;
}

cudaError_t own_multiprocessors(int *count) {
    return cudaDeviceGetAttribute(count, cudaDevAttrMultiProcessorCount, 0);
}
}
