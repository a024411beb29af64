//===- cuComplex.h - Complex numbers as pairs -----------------------------===//
//
// CUDA's C functions on float2 and double2, for the host and the device.
//
//===----------------------------------------------------------------------===//

#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __OFFLOAD_INLINE static __inline__ __host__ __device__

// Division scales by the divisor's size, so that its squares cannot overflow.
#define __OFFLOAD_COMPLEX(C, T, f)                                             \
  __OFFLOAD_INLINE C make_##C(T __re, T __im) {                                \
    return make_##T##2(__re, __im);                                            \
  }                                                                            \
  __OFFLOAD_INLINE T cuCreal##f(C __a) { return __a.x; }                       \
  __OFFLOAD_INLINE T cuCimag##f(C __a) { return __a.y; }                       \
  __OFFLOAD_INLINE T cuCabs##f(C __a) { return hypot##f(__a.x, __a.y); }       \
  __OFFLOAD_INLINE C cuConj##f(C __a) { return make_##C(__a.x, -__a.y); }      \
  __OFFLOAD_INLINE C cuCadd##f(C __a, C __b) {                                 \
    return make_##C(__a.x + __b.x, __a.y + __b.y);                             \
  }                                                                            \
  __OFFLOAD_INLINE C cuCsub##f(C __a, C __b) {                                 \
    return make_##C(__a.x - __b.x, __a.y - __b.y);                             \
  }                                                                            \
  __OFFLOAD_INLINE C cuCmul##f(C __a, C __b) {                                 \
    return make_##C(__a.x * __b.x - __a.y * __b.y,                             \
                    __a.x * __b.y + __a.y * __b.x);                            \
  }                                                                            \
  __OFFLOAD_INLINE C cuCfma##f(C __a, C __b, C __c) {                          \
    return cuCadd##f(cuCmul##f(__a, __b), __c);                                \
  }                                                                            \
  __OFFLOAD_INLINE C cuCdiv##f(C __a, C __b) {                                 \
    T __size = fabs##f(__b.x) + fabs##f(__b.y);                                \
    C __unit = make_##C(__b.x / __size, -__b.y / __size);                      \
    C __top = cuCmul##f(make_##C(__a.x / __size, __a.y / __size), __unit);     \
    T __norm = __unit.x * __unit.x + __unit.y * __unit.y;                      \
    return make_##C(__top.x / __norm, __top.y / __norm);                       \
  }
__OFFLOAD_COMPLEX(cuFloatComplex, float, f)
__OFFLOAD_COMPLEX(cuDoubleComplex, double, )
#undef __OFFLOAD_COMPLEX

__OFFLOAD_INLINE cuComplex make_cuComplex(float __re, float __im) {
  return make_float2(__re, __im);
}
__OFFLOAD_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) {
  return make_double2(__a.x, __a.y);
}
__OFFLOAD_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return make_float2((float)__a.x, (float)__a.y);
}
#undef __OFFLOAD_INLINE

#endif // CU_COMPLEX_H_
