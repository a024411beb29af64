//===- offload_device_math.h - The C library in device code ---------------===//
//
// clang's own headers define the math functions and most intrinsics as calls of
// libdevice's functions, such as __nv_sinf. offload-nvcc takes those from
// libdevice, from the OpenCL driver or from a library of its own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_CUDA_DEVICE_MATH_H
#define OFFLOAD_CUDA_DEVICE_MATH_H

#include "cuda_runtime_api.h"

// clang-format off
// The device's overloads must be declared before the C++ library's.
#include <__clang_cuda_math_forward_declares.h>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <type_traits>
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <__clang_cuda_libdevice_declares.h>
// clang's votes without a mask need instructions that GPUs no longer have.
#define __all __offload_unused_all
#define __any __offload_unused_any
#define __ballot __offload_unused_ballot
#include <__clang_cuda_device_functions.h>
#undef __all
#undef __any
#undef __ballot
#include <__clang_cuda_math.h>
// clang-format on

extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *malloc(size_t) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
__device__ __attribute__((noreturn)) void
__assertfail(const char *, const char *, unsigned, const char *, size_t);

/// What the C library's assert calls.
static __device__ inline __attribute__((noreturn)) void
__assert_fail(const char *__test, const char *__file, unsigned __line,
              const char *__function) {
  __assertfail(__test, __file, __line, __function, sizeof(char));
}
} // extern "C"

namespace std {
using ::free;
using ::malloc;
using ::printf;
} // namespace std

// clang-format off
#include <__clang_cuda_cmath.h>
#include <__clang_cuda_complex_builtins.h>
// clang-format on

// clang declares these overloads, and leaves their bodies to the toolkit.
#define __OFFLOAD_OVERLOAD(Result, Name, Parameters, ...)                      \
  static __device__ inline Result Name Parameters {                            \
    return Name##f(__VA_ARGS__);                                               \
  }
#define __OFFLOAD_UNARY(Name) __OFFLOAD_OVERLOAD(float, Name, (float __x), __x)
#define __OFFLOAD_BINARY(Name)                                                 \
  __OFFLOAD_OVERLOAD(float, Name, (float __x, float __y), __x, __y)
// clang-format off
__OFFLOAD_UNARY(acosh) __OFFLOAD_UNARY(asinh) __OFFLOAD_UNARY(atanh)
__OFFLOAD_UNARY(cbrt) __OFFLOAD_UNARY(erf) __OFFLOAD_UNARY(erfc)
__OFFLOAD_UNARY(exp2) __OFFLOAD_UNARY(expm1) __OFFLOAD_UNARY(lgamma)
__OFFLOAD_UNARY(log1p) __OFFLOAD_UNARY(log2) __OFFLOAD_UNARY(logb)
__OFFLOAD_UNARY(nearbyint) __OFFLOAD_UNARY(rint) __OFFLOAD_UNARY(round)
__OFFLOAD_UNARY(tgamma) __OFFLOAD_UNARY(trunc)
__OFFLOAD_BINARY(copysign) __OFFLOAD_BINARY(fdim) __OFFLOAD_BINARY(fmax)
__OFFLOAD_BINARY(fmin) __OFFLOAD_BINARY(hypot) __OFFLOAD_BINARY(nextafter)
__OFFLOAD_BINARY(remainder)
__OFFLOAD_OVERLOAD(int, ilogb, (float __x), __x)
__OFFLOAD_OVERLOAD(long, lrint, (float __x), __x)
__OFFLOAD_OVERLOAD(long, lround, (float __x), __x)
__OFFLOAD_OVERLOAD(long long, llrint, (float __x), __x)
__OFFLOAD_OVERLOAD(long long, llround, (float __x), __x)
__OFFLOAD_OVERLOAD(float, scalbn, (float __x, int __n), __x, __n)
__OFFLOAD_OVERLOAD(float, scalbln, (float __x, long __n), __x, __n)
__OFFLOAD_OVERLOAD(float, fma, (float __x, float __y, float __z), __x, __y, __z)
#undef __OFFLOAD_BINARY
#undef __OFFLOAD_UNARY
#undef __OFFLOAD_OVERLOAD
static __device__ inline double nan(const char *) { return __builtin_nan(""); }
static __device__ inline float nanf(const char *) { return __builtin_nanf(""); }
// clang-format on

// CUDA has min and max for every pair of like types, on the host too. clang
// defines the device's for two ints.
inline int min(int __a, int __b) { return __b < __a ? __b : __a; }
inline int max(int __a, int __b) { return __b > __a ? __b : __a; }

#define __OFFLOAD_EXTREMES(Result, Left, Right, Least, Most)                   \
  static __host__ __device__ inline Result min(Left __x, Right __y) {          \
    Result __a = __x, __b = __y;                                               \
    return Least;                                                              \
  }                                                                            \
  static __host__ __device__ inline Result max(Left __x, Right __y) {          \
    Result __a = __x, __b = __y;                                               \
    return Most;                                                               \
  }
#define __OFFLOAD_INTEGERS(Result, Left, Right)                                \
  __OFFLOAD_EXTREMES(Result, Left, Right,                                      \
                     __b<__a ? __b : __a, __b> __a ? __b : __a)
#define __OFFLOAD_UNSIGNED(T)                                                  \
  __OFFLOAD_INTEGERS(unsigned T, unsigned T, unsigned T)                       \
  __OFFLOAD_INTEGERS(unsigned T, unsigned T, T)                                \
  __OFFLOAD_INTEGERS(unsigned T, T, unsigned T)
__OFFLOAD_UNSIGNED(int)
__OFFLOAD_UNSIGNED(long)
__OFFLOAD_UNSIGNED(long long)
__OFFLOAD_INTEGERS(long, long, long)
__OFFLOAD_INTEGERS(long long, long long, long long)
__OFFLOAD_EXTREMES(float, float, float, fminf(__a, __b), fmaxf(__a, __b))
__OFFLOAD_EXTREMES(double, double, double, fmin(__a, __b), fmax(__a, __b))
__OFFLOAD_EXTREMES(double, float, double, fmin(__a, __b), fmax(__a, __b))
__OFFLOAD_EXTREMES(double, double, float, fmin(__a, __b), fmax(__a, __b))
#undef __OFFLOAD_UNSIGNED
#undef __OFFLOAD_INTEGERS
#undef __OFFLOAD_EXTREMES

// CUDA's C++ also has these for a float, under the name of the double's.
#define __OFFLOAD_FOR_FLOAT(Name)                                              \
  template <class __T, class = typename std::enable_if<                        \
                           std::is_same<__T, float>::value>::type>             \
  __device__ float Name(__T __x) {                                             \
    return Name##f(__x);                                                       \
  }
__OFFLOAD_FOR_FLOAT(rsqrt)
__OFFLOAD_FOR_FLOAT(rcbrt)
__OFFLOAD_FOR_FLOAT(exp10)
__OFFLOAD_FOR_FLOAT(sinpi)
__OFFLOAD_FOR_FLOAT(cospi)
__OFFLOAD_FOR_FLOAT(erfinv)
__OFFLOAD_FOR_FLOAT(erfcinv)
__OFFLOAD_FOR_FLOAT(normcdf)
__OFFLOAD_FOR_FLOAT(normcdfinv)
#undef __OFFLOAD_FOR_FLOAT

static __device__ inline void sincos(float __x, float *__sin, float *__cos) {
  sincosf(__x, __sin, __cos);
}

// Templates, so that a C library or a program that has these itself wins.
template <class = void> double rsqrt(double __x) { return 1 / sqrt(__x); }
template <class = void> float rsqrtf(float __x) { return 1 / sqrtf(__x); }

#endif // OFFLOAD_CUDA_DEVICE_MATH_H
