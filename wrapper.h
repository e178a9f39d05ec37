/* The headers that bindgen reads. The generator defines one BIND_* macro per feature. */

#ifdef BIND_CUDART
#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <library_types.h>
/* Later headers pull in the runtime's C++ templates, which are slow to parse and bind to nothing. */
#define __CUDA_RUNTIME_H__
/* An install may lack the headers that `__has_include` asks for. */
#if __has_include(<cuda_profiler_api.h>)
#include <cuda_profiler_api.h>
#endif
#if __has_include(<cuda_gl_interop.h>)
#include <cuda_gl_interop.h>
#endif
#if __has_include(<cuda_egl_interop.h>)
#include <cuda_egl_interop.h>
#endif
#if __has_include(<cuda_vdpau_interop.h>)
#include <cuda_vdpau_interop.h>
#endif
#endif

#ifdef BIND_CURAND
#include <curand.h>
#endif

#ifdef BIND_CUBLAS
#include <cublas_v2.h>
#include <cublasLt.h>
#include <cublasXt.h>
#endif

#ifdef BIND_CUFFT
#include <cufftXt.h>
#endif

#ifdef BIND_CUSPARSE
#include <cusparse.h>
#endif

#ifdef BIND_CUSOLVER
#include <cusolverDn.h>
#include <cusolverRf.h>
#include <cusolverSp.h>
#endif

#ifdef BIND_DRIVER
#include <cuda.h>
#if __has_include(<cudaProfiler.h>)
#include <cudaProfiler.h>
#endif
#if __has_include(<cudaGL.h>)
#include <cudaGL.h>
#endif
#if __has_include(<cudaEGL.h>)
#include <cudaEGL.h>
#endif
#if __has_include(<cudaVDPAU.h>)
#include <cudaVDPAU.h>
#endif
#endif

#ifdef BIND_NVRTC
#include <nvrtc.h>
#endif

#ifdef BIND_NVJITLINK
/* bindgen skips inline functions. With this, the newer headers declare the same names as plain ones. */
#define NVJITLINK_NO_INLINE
#if __has_include(<nvJitLink.h>)
#include <nvJitLink.h>
#endif
#endif

#ifdef BIND_NCCL
#include <nccl.h>
#endif

#ifdef BIND_CUDNN
#include <cudnn.h>
#endif

#ifdef BIND_OPENCL
/* With no CL_TARGET_OPENCL_VERSION, the headers declare the highest version that they know. */
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl.h>
#include <CL/cl_gl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#if __has_include(<CL/cl_va_api_media_sharing_intel.h>)
#include <CL/cl_va_api_media_sharing_intel.h>
#endif
#if __has_include(<CL/cl_d3d11.h>)
/* One struct is declared for Windows only; the API is the same on every target. */
#define _WIN32
#include <CL/cl_d3d10.h>
#include <CL/cl_d3d11.h>
#include <CL/cl_dx9_media_sharing.h>
#endif
/* Last, so that the dispatch table's Direct3D slots have their function types. */
#if __has_include(<CL/cl_layer.h>)
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#endif
#endif
