/* Minimal replacements for the headers that the vendors' headers include. They make the result
 * the same on every host, and independent of which builtin headers libclang finds. */

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)
/* Keeps an int, unsigned, float or double. Casts the rest, such as pointers, to long long. */
#define NUMBER(x) _Generic((x), int: (x), unsigned: (x), float: (x), double: (x), default: (long long)(x))
#define NULL 0
#define INT_MAX __INT_MAX__
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX __UINT32_MAX__
#define INT32_MAX __INT32_MAX__
#define INT64_MAX __INT64_MAX__
#define INTPTR_MAX __INTPTR_MAX__
#define SIZE_MAX __SIZE_MAX__

typedef struct FILE FILE;
float fabsf(float), sqrtf(float);
double fabs(double), sqrt(double);

#ifdef BIND_CUDART
/* The real types are C++ classes, with 600 KB of operators around the same two bytes. */
struct __half { unsigned short __x; };
struct __nv_bfloat16 { unsigned short __x; };
#define __CUDA_BF16_TYPES_EXIST__
#endif

#if defined(BIND_CUDART) || defined(BIND_DRIVER)
/* OpenGL, EGL and VDPAU. As macros they leave no name that could clash with those APIs' own crates. */
#define GLenum unsigned int
#define GLuint unsigned int
#define EGLint int32_t
#define EGLImageKHR void *
#define EGLStreamKHR void *
#define EGLSyncKHR void *
#define VdpDevice uint32_t
#define VdpOutputSurface uint32_t
#define VdpVideoSurface uint32_t
#define VdpGetProcAddress void
#endif

#ifdef BIND_OPENCL
/* Direct3D and VA-API, for the sharing extensions. */
typedef unsigned int UINT, DXGI_FORMAT, D3DFORMAT, VASurfaceID;
typedef void *HANDLE;
struct ID3D10Buffer;
struct ID3D10Texture2D;
struct ID3D10Texture3D;
struct ID3D11Buffer;
struct ID3D11Texture2D;
struct ID3D11Texture3D;
struct IDirect3DSurface9;
struct VAImageFormat;
#endif
