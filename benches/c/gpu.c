/* The C equivalents of the calls in src/bin/gpu.rs, which loads this library and does the setup. */

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>

struct work {
    cublasHandle_t blas;
    cublasLtHandle_t lt;
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t layout;
    curandGenerator_t philox;
    cufftHandle plans[2];
    ncclComm_t ranks;
    cudnnHandle_t dnn;
    cudnnConvolutionDescriptor_t convolution;
    cudnnFilterDescriptor_t filter;
    cudnnTensorDescriptor_t images[2];
    cusolverDnHandle_t solver;
    float *identity;
    int *pivots;
    cusparseHandle_t sparse;
    struct { cusparseSpMatDescr_t a; cusparseDnVecDescr_t x, y; } products[2];
    void *a, *b, *c, *workspace;
    cl_command_queue queue;
    cl_kernel kernel;
    CUfunction function;
    cudaKernel_t runtime_kernel;
    /* No wheel has a driver to link to. With -fno-plt, a linked call would be indirect too. */
    __typeof__(cuLaunchKernel) *launch;
};

enum { N = 8192, LU_ORDER = 2048, WORKSPACE = 32 << 20 };
static const float one = 1, zero = 0;
static const size_t items = 32;
static const dim3 single = {1, 1, 1};

/* Makes `count` calls, and returns their statuses OR-ed. */
#define LOOP(name, call)                        \
    int name(const struct work *w, int count) { \
        int status = 0;                         \
        while (count--) status |= call;         \
        return status;                          \
    }

#define CONVOLVE(images)                                                                      \
    cudnnConvolutionForward(w->dnn, &one, images, w->a, w->filter, w->b, w->convolution,      \
                            CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, w->workspace, WORKSPACE, \
                            &zero, images, w->c)

#define FACTORIZE(n) \
    cusolverDnSgetrf(w->solver, n, n, w->identity, LU_ORDER, w->workspace, w->pivots + 1, w->pivots)
#define MULTIPLY(it)                                                                        \
    cusparseSpMV(w->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, it.a, it.x, &zero, it.y, \
                 CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, w->workspace)

LOOP(small_convolution, CONVOLVE(w->images[0]))
LOOP(large_convolution, CONVOLVE(w->images[1]))
LOOP(sgemm, cublasSgemm(w->blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, w->a, N, w->b, N, &zero,
                        w->c, N))
LOOP(bf16_matmul, cublasLtMatmul(w->lt, w->product, &one, w->a, w->layout, w->b, w->layout, &zero,
                                 w->c, w->layout, w->c, w->layout, NULL, w->workspace, WORKSPACE, 0))
LOOP(philox_fill, curandGenerateUniform(w->philox, w->c, N * N))
LOOP(small_fft, cufftExecC2C(w->plans[0], w->a, w->c, CUFFT_FORWARD))
LOOP(fft_batch, cufftExecC2C(w->plans[1], w->a, w->c, CUFFT_FORWARD))
LOOP(small_lu, FACTORIZE(32))
LOOP(large_lu, FACTORIZE(LU_ORDER))
LOOP(small_spmv, MULTIPLY(w->products[0]))
LOOP(large_spmv, MULTIPLY(w->products[1]))
LOOP(small_saxpy, cublasSaxpy(w->blas, 32, &one, w->a, 1, w->c, 1))
LOOP(small_all_reduce, ncclAllReduce(w->a, w->c, 32, ncclFloat, ncclSum, w->ranks, NULL))
LOOP(large_all_reduce, ncclAllReduce(w->a, w->c, N * N, ncclFloat, ncclSum, w->ranks, NULL))
LOOP(opencl_launch,
     clEnqueueNDRangeKernel(w->queue, w->kernel, 1, NULL, &items, NULL, 0, NULL, NULL))
LOOP(driver_launch, w->launch(w->function, 1, 1, 1, 32, 1, 1, 0, NULL, NULL, NULL))
LOOP(runtime_launch, cudaLaunchKernel(w->runtime_kernel, single, single, NULL, 0, NULL))
