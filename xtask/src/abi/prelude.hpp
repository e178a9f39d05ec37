// The real headers, and C++ spellings of Rust's types.

#include <stddef.h>
#include <stdint.h>

#ifdef CHECK_CUDA
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <curand.h>
#define SYSTEM_CALL
#else
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/opencl.h>
#include <CL/cl_egl.h>
// Direct3D's headers are real on Windows, and VA-API's nowhere.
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
#define SYSTEM_CALL CL_API_CALL
#endif

using u8 = uint8_t; using u16 = uint16_t; using u32 = uint32_t; using u64 = uint64_t;
using i8 = int8_t; using i16 = int16_t; using i32 = int32_t; using i64 = int64_t;
using usize = size_t; using isize = intptr_t; using f32 = float; using f64 = double;
using c_void = void; using c_char = char; using c_schar = signed char; using c_uchar = unsigned char;
using c_short = short; using c_ushort = unsigned short; using c_int = int; using c_uint = unsigned;
using c_long = long; using c_ulong = unsigned long;
using c_longlong = long long; using c_ulonglong = unsigned long long;

template <class T> using Mut = T *;
template <class T> using Const = const T *;
template <class T, size_t N> using Array = T[N];
template <class R, class... P> using CFunction = R (*)(P...);
template <class R, class... P> using SystemFunction = R (SYSTEM_CALL *)(P...);
template <class T> struct Pointed;
template <class T> struct Pointed<T *> { using type = T; };
template <class T> using Pointee = typename Pointed<T>::type;

#define QUOTED(name) #name
#define EXPANDED(name) QUOTED(name)
constexpr bool same_text(const char *a, const char *b) { return *a == *b && (!*a || same_text(a + 1, b + 1)); }
constexpr u64 bits(double value) { return __builtin_bit_cast(u64, value); }

template <class T, class V> constexpr bool holds(V value) {
    // A floating-point macro has its own type. An integer one is converted where it is used.
    if constexpr (V(0.5) != 0 || T(0.5) != 0) return __is_same(T, V);
    else return T(value) == value;
}
