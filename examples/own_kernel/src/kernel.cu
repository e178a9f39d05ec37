// src/kernel.cu
__global__ void mark_hits(const float2 *points, float *hits, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) hits[index] = hypotf(points[index].x, points[index].y) <= 1;
}

// Rust cannot write `<<<...>>>`, so each kernel gets a C function that launches it.
extern "C" void launch_mark_hits(const float2 *points, float *hits, int count, cudaStream_t stream) {
    mark_hits<<<(count + 255) / 256, 256, 0, stream>>>(points, hits, count);
}
