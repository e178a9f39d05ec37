/* The C equivalent of src/bin/first_cudnn_call.rs. It opens the libraries by their sonames. */

#include <cudnn.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "now.h"

#define CALL(library, name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

static int convolve(void *dnn) {
    void *runtime = dlopen("libcudart.so.13", RTLD_LAZY), *memory;
    const float one = 1, zero = 0;
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t images;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t how;
    return CALL(runtime, cudaMalloc, &memory, 3 << 20) || CALL(dnn, cudnnCreate, &handle)
        || CALL(dnn, cudnnCreateTensorDescriptor, &images)
        || CALL(dnn, cudnnSetTensor4dDescriptor, images, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 32, 16, 16)
        || CALL(dnn, cudnnCreateFilterDescriptor, &filter)
        || CALL(dnn, cudnnSetFilter4dDescriptor, filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 32, 32, 3, 3)
        || CALL(dnn, cudnnCreateConvolutionDescriptor, &how)
        || CALL(dnn, cudnnSetConvolution2dDescriptor, how, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT)
        || CALL(dnn, cudnnConvolutionForward, handle, &one, images, memory, filter, memory + (1 << 20), how,
                CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, NULL, 0, &zero, images, memory + (2 << 20))
        || CALL(runtime, cudaDeviceSynchronize);
}

int main(int count, char **arguments) {
    long long start = now();
    void *dnn = dlopen("libcudnn.so.9", RTLD_LAZY);
    int has_failed = strcmp(arguments[1], "version") ? convolve(dnn) : !CALL(dnn, cudnnGetVersion);
    printf("%lld\n", now() - start);
    FILE *status = fopen("/proc/self/status", "r");
    for (int letter; (letter = fgetc(status)) != EOF;) putchar(letter);
    return has_failed;
}
