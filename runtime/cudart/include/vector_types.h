//===- vector_types.h - CUDA's qualifiers and vector types ----------------===//
//
// What every other CUDA header needs. It is valid in C, C++ and CUDA.
//
//===----------------------------------------------------------------------===//

// Programs test NVIDIA's include guards to learn what is declared, so the
// headers in this folder use the same names.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __launch_bounds__(...)
#endif
#define __grid_constant__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(Bytes) __attribute__((aligned(Bytes)))
#define __builtin_align__(Bytes) __align__(Bytes)
#define CUDARTAPI
#define CUDART_CB

// Vectors of two and four are aligned to their size, up to 16 bytes.
#define __OFFLOAD_VECTORS(Name, T)                                             \
  typedef struct Name##1 { T x; }                                              \
  Name##1;                                                                     \
  typedef struct __align__(2 * sizeof(T)) Name##2 { T x, y; }                  \
  Name##2;                                                                     \
  typedef struct Name##3 { T x, y, z; }                                        \
  Name##3;                                                                     \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Name##4 {       \
    T x, y, z, w;                                                              \
  }                                                                            \
  Name##4;                                                                     \
  static __inline__ __host__ __device__ Name##1 make_##Name##1(T __x) {        \
    Name##1 __v = {__x};                                                       \
    return __v;                                                                \
  }                                                                            \
  static __inline__ __host__ __device__ Name##2 make_##Name##2(T __x, T __y) { \
    Name##2 __v = {__x, __y};                                                  \
    return __v;                                                                \
  }                                                                            \
  static __inline__ __host__ __device__ Name##3 make_##Name##3(T __x, T __y,   \
                                                               T __z) {        \
    Name##3 __v = {__x, __y, __z};                                             \
    return __v;                                                                \
  }                                                                            \
  static __inline__ __host__ __device__ Name##4 make_##Name##4(T __x, T __y,   \
                                                               T __z, T __w) { \
    Name##4 __v = {__x, __y, __z, __w};                                        \
    return __v;                                                                \
  }

__OFFLOAD_VECTORS(char, signed char)
__OFFLOAD_VECTORS(uchar, unsigned char)
__OFFLOAD_VECTORS(short, short)
__OFFLOAD_VECTORS(ushort, unsigned short)
__OFFLOAD_VECTORS(int, int)
__OFFLOAD_VECTORS(uint, unsigned)
__OFFLOAD_VECTORS(long, long)
__OFFLOAD_VECTORS(ulong, unsigned long)
__OFFLOAD_VECTORS(longlong, long long)
__OFFLOAD_VECTORS(ulonglong, unsigned long long)
__OFFLOAD_VECTORS(float, float)
__OFFLOAD_VECTORS(double, double)
#undef __OFFLOAD_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned __x = 1, unsigned __y = 1,
                                     unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v)
      : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;

#endif // __VECTOR_TYPES_H__
