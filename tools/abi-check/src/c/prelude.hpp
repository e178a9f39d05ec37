// Includes the vendors' headers. Every translation unit of the ABI check starts with this file.

#include <stddef.h>
#include <stdint.h>

#if defined(CHECK_CUDA) || defined(__CUDA_API_VERSION_INTERNAL)
#include <cuda.h>
#include <cuda_runtime_api.h>
// Keeps out the runtime's C++ templates, which are no part of any library's ABI.
#define __CUDA_RUNTIME_H__

// The types of OpenGL, EGL and VDPAU, as their headers declare them. The exception is
// `VdpGetProcAddress`, which is really a function type.
#define GL_VERSION
typedef unsigned GLenum, GLuint;
typedef int32_t EGLint;
typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;
typedef uint32_t VdpDevice, VdpOutputSurface, VdpVideoSurface;
typedef void VdpGetProcAddress;
#include <cuda_profiler_api.h>
#include <cuda_gl_interop.h>
#include <cuda_egl_interop.h>
#include <cuda_vdpau_interop.h>
#include <cudaProfiler.h>
#include <cudaGL.h>
#include <cudaEGL.h>
#include <cudaVDPAU.h>

// With `__CUDA_API_VERSION_INTERNAL` instead, only the headers above are included, and they also
// declare the older versions of each symbol.
#ifdef CHECK_CUDA
INCLUDE_EACH_MODULE
#endif

#else
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/opencl.h>
#include <CL/cl_egl.h>
// Mock the types of VA-API on every target, and those of Direct3D except on Windows.
typedef unsigned VASurfaceID;
struct VAImageFormat;
#ifndef _WIN32
#define _WIN32
typedef unsigned UINT, DXGI_FORMAT, D3DFORMAT;
typedef void *HANDLE;
struct ID3D10Buffer; struct ID3D10Texture2D; struct ID3D10Texture3D;
struct ID3D11Buffer; struct ID3D11Texture2D; struct ID3D11Texture3D;
struct IDirect3DSurface9;
#endif
#include <CL/cl_d3d11.h>
#include <CL/cl_d3d10.h>
#include <CL/cl_dx9_media_sharing.h>
#include <CL/cl_va_api_media_sharing_intel.h>
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#endif
