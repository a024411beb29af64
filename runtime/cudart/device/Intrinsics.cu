//===- Intrinsics.cu - libdevice's simple functions -----------------------===//
//
// Part of the device library. It has the functions of NVIDIA's libdevice that
// work on bits, convert or round, so that no CUDA toolkit is needed. Where
// libdevice or the OpenCL driver has a function, theirs is used instead.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

using Long = long long;
using ULong = unsigned long long;

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

#define EXTREMES(Prefix, T)                                                    \
  LIBDEVICE T __nv_##Prefix##min(T A, T B) { return B < A ? B : A; }           \
  LIBDEVICE T __nv_##Prefix##max(T A, T B) { return B > A ? B : A; }
EXTREMES(, int)
EXTREMES(u, unsigned)
EXTREMES(ll, Long)
EXTREMES(ull, ULong)

LIBDEVICE int __nv_abs(int A) { return A < 0 ? -unsigned(A) : A; }
LIBDEVICE Long __nv_llabs(Long A) { return A < 0 ? -ULong(A) : A; }
LIBDEVICE int __nv_popc(unsigned A) { return __builtin_popcount(A); }
LIBDEVICE int __nv_popcll(ULong A) { return __builtin_popcountll(A); }
LIBDEVICE int __nv_clz(int A) { return A ? __builtin_clz(A) : 32; }
LIBDEVICE int __nv_clzll(Long A) { return A ? __builtin_clzll(A) : 64; }
LIBDEVICE int __nv_ffs(int A) { return 32 - __nv_clz(A & -unsigned(A)); }
LIBDEVICE int __nv_ffsll(Long A) { return 64 - __nv_clzll(A & -ULong(A)); }
LIBDEVICE int __nv_brev(int A) { return __builtin_bitreverse32(A); }
LIBDEVICE Long __nv_brevll(Long A) { return __builtin_bitreverse64(A); }

LIBDEVICE int __nv_byte_perm(int Low, int High, int Selector) {
  ULong Bytes = ULong(High) << 32 | unsigned(Low);
  auto Pick = [=](int I) {
    return unsigned(Bytes >> 8 * (Selector >> 4 * I & 7) & 255) << 8 * I;
  };
  return Pick(0) | Pick(1) | Pick(2) | Pick(3);
}

LIBDEVICE unsigned __nv_umul24(unsigned A, unsigned B) {
  return (A & 0xffffff) * (B & 0xffffff);
}
LIBDEVICE int __nv_mul24(int A, int B) {
  return unsigned(int(unsigned(A) << 8) >> 8) * (int(unsigned(B) << 8) >> 8);
}
LIBDEVICE int __nv_mulhi(int A, int B) { return Long(A) * B >> 32; }
LIBDEVICE unsigned __nv_umulhi(unsigned A, unsigned B) {
  return ULong(A) * B >> 32;
}
LIBDEVICE ULong __nv_umul64hi(ULong A, ULong B) {
  ULong A0 = unsigned(A), A1 = A >> 32, B0 = unsigned(B), B1 = B >> 32;
  ULong Middle = A1 * B0 + (A0 * B0 >> 32);
  return A1 * B1 + (Middle >> 32) + ((A0 * B1 + unsigned(Middle)) >> 32);
}
LIBDEVICE Long __nv_mul64hi(Long A, Long B) {
  return __nv_umul64hi(A, B) - (A < 0 ? B : 0) - (B < 0 ? A : 0);
}

LIBDEVICE int __nv_hadd(int A, int B) { return (Long(A) + B) >> 1; }
LIBDEVICE int __nv_rhadd(int A, int B) { return (Long(A) + B + 1) >> 1; }
LIBDEVICE int __nv_uhadd(unsigned A, unsigned B) { return (Long(A) + B) >> 1; }
LIBDEVICE unsigned __nv_urhadd(unsigned A, unsigned B) {
  return (Long(A) + B + 1) >> 1;
}
LIBDEVICE int __nv_sad(int A, int B, int C) {
  return unsigned(__nv_max(A, B)) - __nv_min(A, B) + C;
}
LIBDEVICE unsigned __nv_usad(unsigned A, unsigned B, unsigned C) {
  return __nv_umax(A, B) - __nv_umin(A, B) + C;
}

//===----------------------------------------------------------------------===//
// Bits and classes of floating-point numbers
//===----------------------------------------------------------------------===//

#define REINTERPRET(Name, To, From)                                            \
  LIBDEVICE To __nv_##Name(From A) { return __builtin_bit_cast(To, A); }
REINTERPRET(float_as_int, int, float)
REINTERPRET(float_as_uint, unsigned, float)
REINTERPRET(int_as_float, float, int)
REINTERPRET(uint_as_float, float, unsigned)
REINTERPRET(double_as_longlong, ULong, double)
REINTERPRET(longlong_as_double, double, Long)

LIBDEVICE int __nv_double2loint(double A) { return __nv_double_as_longlong(A); }
LIBDEVICE int __nv_double2hiint(double A) {
  return __nv_double_as_longlong(A) >> 32;
}
LIBDEVICE double __nv_hiloint2double(int High, int Low) {
  return __nv_longlong_as_double(ULong(High) << 32 | unsigned(Low));
}

LIBDEVICE int __nv_isnanf(float A) { return A != A; }
LIBDEVICE int __nv_isnand(double A) { return A != A; }
LIBDEVICE int __nv_isinff(float A) { return __builtin_isinf(A); }
LIBDEVICE int __nv_isinfd(double A) { return __builtin_isinf(A); }
LIBDEVICE int __nv_finitef(float A) { return __builtin_isfinite(A); }
LIBDEVICE int __nv_isfinited(double A) { return __builtin_isfinite(A); }
LIBDEVICE int __nv_signbitf(float A) { return __nv_float_as_int(A) < 0; }
LIBDEVICE int __nv_signbitd(double A) { return __nv_double2hiint(A) < 0; }

//===----------------------------------------------------------------------===//
// What every device has an instruction for
//===----------------------------------------------------------------------===//

#define EXACT(T, f, Bits)                                                      \
  LIBDEVICE T __nv_fabs##f(T A) { return __builtin_fabs##f(A); }               \
  LIBDEVICE T __nv_sqrt##f(T A) { return __builtin_sqrt##f(A); }               \
  LIBDEVICE T __nv_floor##f(T A) { return __builtin_floor##f(A); }             \
  LIBDEVICE T __nv_ceil##f(T A) { return __builtin_ceil##f(A); }               \
  LIBDEVICE T __nv_trunc##f(T A) { return __builtin_trunc##f(A); }             \
  LIBDEVICE T __nv_round##f(T A) { return __builtin_round##f(A); }             \
  LIBDEVICE T __nv_fmin##f(T A, T B) { return __builtin_fmin##f(A, B); }       \
  LIBDEVICE T __nv_fmax##f(T A, T B) { return __builtin_fmax##f(A, B); }       \
  LIBDEVICE T __nv_fma##f(T A, T B, T C) { return __builtin_fma##f(A, B, C); } \
  LIBDEVICE T __nv_copysign##f(T A, T B) {                                     \
    return __builtin_copysign##f(A, B);                                        \
  }                                                                            \
  LIBDEVICE T __nv_rsqrt##f(T A) { return 1 / __nv_sqrt##f(A); }               \
  LIBDEVICE T __nv_fdim##f(T A, T B) { return A <= B ? 0 : A - B; }            \
  LIBDEVICE Long __nv_llrint##f(T A) { return __builtin_rint##f(A); }          \
  LIBDEVICE Long __nv_llround##f(T A) { return __nv_round##f(A); }             \
  LIBDEVICE T __nv_modf##f(T A, T *Whole) {                                    \
    *Whole = __nv_trunc##f(A);                                                 \
    return __nv_copysign##f(__builtin_isinf(A) ? 0 : A - *Whole, A);           \
  }                                                                            \
  LIBDEVICE T __nv_nextafter##f(T A, T To) {                                   \
    if (A != A || To != To || A == To)                                         \
      return A != A ? A : To;                                                  \
    if (A == 0)                                                                \
      return __nv_copysign##f(__builtin_bit_cast(T, Bits(1)), To);             \
    Bits Step = (A < To) == (A > 0) ? 1 : -1;                                  \
    return __builtin_bit_cast(T, __builtin_bit_cast(Bits, A) + Step);          \
  }                                                                            \
  LIBDEVICE T __nv_powi##f(T A, int N) {                                       \
    T Result = 1;                                                              \
    for (unsigned Rest = __nv_abs(N); Rest; Rest /= 2, A *= A)                 \
      Result *= Rest & 1 ? A : 1;                                              \
    return N < 0 ? 1 / Result : Result;                                        \
  }
EXACT(float, f, int)
EXACT(double, , Long)

LIBDEVICE float __nv_saturatef(float A) { return A > 0 ? A < 1 ? A : 1 : 0; }

/// A product that is never fused with a sum. Adding -0 changes no value.
template <typename T> static DEVICE T roundedProduct(T A, T B) {
  return __builtin_elementwise_fma(A, B, T(-0.0));
}

#define TO_NEAREST(Prefix, T, f)                                               \
  LIBDEVICE T __nv_##Prefix##add_rn(T A, T B) { return A + B; }                \
  LIBDEVICE T __nv_##Prefix##sub_rn(T A, T B) { return A - B; }                \
  LIBDEVICE T __nv_##Prefix##mul_rn(T A, T B) { return roundedProduct(A, B); } \
  LIBDEVICE T __nv_##Prefix##div_rn(T A, T B) { return A / B; }                \
  LIBDEVICE T __nv_##Prefix##rcp_rn(T A) { return 1 / A; }                     \
  LIBDEVICE T __nv_##Prefix##sqrt_rn(T A) { return __nv_sqrt##f(A); }          \
  LIBDEVICE T __nv_fma##f##_rn(T A, T B, T C) { return __nv_fma##f(A, B, C); }
TO_NEAREST(f, float, f)
TO_NEAREST(d, double, )
LIBDEVICE float __nv_frsqrt_rn(float A) { return 1 / __nv_sqrt(A); }

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

/// As a GPU does: NaN gives zero, and what is out of range the nearest value.
template <typename To, typename From> static DEVICE To saturate(From Whole) {
  constexpr To Least = To(-1) < 0 ? To(1) << (8 * sizeof(To) - 1) : 0;
  constexpr To Most = ~Least;
  if (Whole != Whole || Whole <= From(Least))
    return Whole != Whole ? 0 : Least;
  return Whole >= From(Most) ? Most : To(Whole);
}

#define CONVERT(T, f, Name, Integer)                                           \
  LIBDEVICE Integer __nv_##T##2##Name##_rn(T A) {                              \
    return saturate<Integer>(__builtin_rint##f(A));                            \
  }                                                                            \
  LIBDEVICE Integer __nv_##T##2##Name##_rz(T A) {                              \
    return saturate<Integer>(__nv_trunc##f(A));                                \
  }                                                                            \
  LIBDEVICE Integer __nv_##T##2##Name##_rd(T A) {                              \
    return saturate<Integer>(__nv_floor##f(A));                                \
  }                                                                            \
  LIBDEVICE Integer __nv_##T##2##Name##_ru(T A) {                              \
    return saturate<Integer>(__nv_ceil##f(A));                                 \
  }                                                                            \
  LIBDEVICE T __nv_##Name##2##T##_rn(Integer A) { return A; }
#define CONVERSIONS(T, f)                                                      \
  CONVERT(T, f, int, int)                                                      \
  CONVERT(T, f, uint, unsigned)                                                \
  CONVERT(T, f, ll, Long)                                                      \
  CONVERT(T, f, ull, ULong)
CONVERSIONS(float, f)
CONVERSIONS(double, )
LIBDEVICE float __nv_double2float_rn(double A) { return A; }

//===----------------------------------------------------------------------===//
// NVIDIA's approximations. OpenCL gets the accurate functions instead.
//===----------------------------------------------------------------------===//

LIBDEVICE float __nv_fast_log2f(float A) { return __nvvm_lg2_approx_f(A); }
LIBDEVICE float __nv_fast_logf(float A) {
  return __nv_fast_log2f(A) * float(Ln2);
}
LIBDEVICE float __nv_fast_log10f(float A) {
  return __nv_fast_log2f(A) * float(Ln2 / Ln10);
}
LIBDEVICE float __nv_fast_expf(float A) {
  return __nvvm_ex2_approx_f(A * float(1 / Ln2));
}
LIBDEVICE float __nv_fast_exp10f(float A) {
  return __nvvm_ex2_approx_f(A * float(Ln10 / Ln2));
}
LIBDEVICE float __nv_fast_powf(float A, float B) {
  return __nvvm_ex2_approx_f(B * __nv_fast_log2f(A));
}
LIBDEVICE float __nv_fast_sinf(float A) { return __nvvm_sin_approx_f(A); }
LIBDEVICE float __nv_fast_cosf(float A) { return __nvvm_cos_approx_f(A); }
LIBDEVICE float __nv_fast_tanf(float A) {
  return __nv_fast_sinf(A) / __nv_fast_cosf(A);
}
LIBDEVICE void __nv_fast_sincosf(float A, float *Sin, float *Cos) {
  *Sin = __nv_fast_sinf(A);
  *Cos = __nv_fast_cosf(A);
}
LIBDEVICE float __nv_fast_fdividef(float A, float B) { return A / B; }
