//===- Math.cu - libdevice's transcendental functions ---------------------===//
//
// Part of the device library. These serve PTX where there is no CUDA toolkit,
// and SPIR-V for the few functions that OpenCL lacks. They sum plain series in
// double precision, which is accurate to a few units in the last place but
// slower than libdevice.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

using Bits = unsigned long long;

static DEVICE double fma(double A, double B, double C) {
  return __builtin_fma(A, B, C);
}
static DEVICE double abs(double X) { return __builtin_fabs(X); }
static DEVICE double withSign(double X, double Of) {
  return __builtin_copysign(X, Of);
}
static DEVICE bool isSpecial(double X) {
  return X == 0 || !__builtin_isfinite(X);
}
static DEVICE double powerOfTwo(int N) {
  return __builtin_bit_cast(double, Bits(N + 1023) << 52);
}

static constexpr double factorial(int N) {
  return N ? N * factorial(N - 1) : 1;
}

/// 1/First! + X/(First + Step)! + X^2/(First + 2 Step)! + ... up to Last!.
template <int First, int Step, int Last> static DEVICE double taylor(double X) {
  constexpr double Term = 1 / factorial(First);
  if constexpr (First == Last)
    return Term;
  else
    return fma(taylor<First + Step, Step, Last>(X), X, Term);
}

/// 1/First + X/(First + 2) + X^2/(First + 4) + ... up to Last.
template <int First, int Last> static DEVICE double oddSeries(double X) {
  if constexpr (First == Last)
    return 1.0 / First;
  else
    return fma(oddSeries<First + 2, Last>(X), X, 1.0 / First);
}

namespace {

/// A number of twice the precision, as the sum of two.
struct Wide {
  double High, Low = 0;

  DEVICE double rounded() const { return High + Low; }
  DEVICE Wide operator+(Wide B) const {
    double Sum = High + B.High, Part = Sum - High;
    return {Sum, (High - (Sum - Part)) + (B.High - Part) + Low + B.Low};
  }
  DEVICE Wide operator*(Wide B) const {
    double Product = fma(High, B.High, -0.0);
    return {Product, fma(High, B.High, -Product) + High * B.Low + Low * B.High};
  }
};

constexpr double Ln2Low = 0x1.abc9e3b39803fp-56, PiLow = 0x1.1a62633145c07p-53;
constexpr double SqrtPi = 1.77245385090551602730;

} // namespace

//===----------------------------------------------------------------------===//
// Exponents and remainders
//===----------------------------------------------------------------------===//

LIBDEVICE double __nv_frexp(double X, int *Exponent) {
  *Exponent = 0;
  if (isSpecial(X))
    return X;
  bool IsTiny = abs(X) < 0x1p-1022;
  Bits All = __builtin_bit_cast(Bits, IsTiny ? X * 0x1p54 : X);
  *Exponent = int(All >> 52 & 2047) - 1022 - (IsTiny ? 54 : 0);
  return __builtin_bit_cast(double, (All & ~(2047ULL << 52)) | 1022ULL << 52);
}

LIBDEVICE double __nv_ldexp(double X, int N) {
  int Exponent;
  X = __nv_frexp(X, &Exponent);
  // Only the second product can round.
  long Sum = long(Exponent) + N;
  int Total = Sum < -2000 ? -2000 : Sum > 2000 ? 2000 : Sum;
  return X * powerOfTwo(Total / 2) * powerOfTwo(Total - Total / 2);
}
LIBDEVICE double __nv_scalbn(double X, int N) { return __nv_ldexp(X, N); }

LIBDEVICE int __nv_ilogb(double X) {
  if (isSpecial(X))
    return __builtin_isinf(X) ? __INT_MAX__ : -__INT_MAX__ - 1;
  int Exponent;
  __nv_frexp(X, &Exponent);
  return Exponent - 1;
}
LIBDEVICE double __nv_logb(double X) {
  return X == 0 ? -Infinity : isSpecial(X) ? abs(X) : __nv_ilogb(X);
}

/// Long division of magnitudes, in which every step is exact.
static DEVICE double divide(double X, double Y, unsigned &Quotient) {
  Quotient = 0;
  if (!__builtin_isfinite(X) || !(Y > 0))
    return NotANumber;
  while (X >= Y) {
    int Shift = __nv_ilogb(X) - __nv_ilogb(Y);
    Shift -= __nv_ldexp(Y, Shift) > X;
    X -= __nv_ldexp(Y, Shift);
    Quotient |= Shift < 31 ? 1U << Shift : 0;
  }
  return X;
}

LIBDEVICE double __nv_fmod(double X, double Y) {
  unsigned Quotient;
  return withSign(divide(abs(X), abs(Y), Quotient), X);
}
LIBDEVICE double __nv_remquo(double X, double Y, int *Result) {
  unsigned Quotient;
  double Rest = divide(abs(X), abs(Y), Quotient), Lack = abs(Y) - Rest;
  if (Lack < Rest || (Lack == Rest && Quotient % 2)) {
    Rest = -Lack;
    ++Quotient;
  }
  *Result = int(Quotient & __INT_MAX__) * ((X < 0) != (Y < 0) ? -1 : 1);
  return withSign(1, X) * Rest;
}
LIBDEVICE double __nv_remainder(double X, double Y) {
  int Quotient;
  return __nv_remquo(X, Y, &Quotient);
}

//===----------------------------------------------------------------------===//
// Powers and logarithms
//===----------------------------------------------------------------------===//

/// e^X - 1, for |X| up to ln(2) / 2.
static DEVICE double smallExpm1(double X) {
  return fma(X * X, taylor<2, 1, 14>(X), X);
}

/// e^X times 2^Scale.
static DEVICE double exp(Wide X, int Scale = 0) {
  if (!(abs(X.High) < 800))
    return X.High < 0 ? 0 : X.High * Infinity;
  double K = __builtin_rint(X.High * (1 / Ln2));
  double Rest = fma(-K, Ln2, X.High) + fma(-K, Ln2Low, X.Low);
  return __nv_ldexp(1 + smallExpm1(Rest), int(K) + Scale);
}

/// For a positive, finite X. ln(M) is 2 atanh((M - 1) / (M + 1)).
static DEVICE Wide log(double X) {
  int K;
  double M = __nv_frexp(X, &K);
  if (M < Sqrt2 / 2) {
    M *= 2;
    --K;
  }
  Wide Below = Wide{M} + Wide{1}, S = {(M - 1) / Below.High};
  S.Low = (fma(-S.High, Below.High, M - 1) - S.High * Below.Low) / Below.High;
  Wide Square = S * S, Third = {1.0 / 3, 0x1p-54 / 3};
  Wide Tail = Third + Wide{Square.High * oddSeries<5, 25>(Square.High)};
  return Wide{double(K)} * Wide{Ln2, Ln2Low} +
         (S + S * Square * Tail) * Wide{2};
}

static DEVICE double logTimes(double X, Wide Factor) {
  if (X < 0 || isSpecial(X))
    return X == 0 ? -Infinity : X > 0 ? X : NotANumber;
  return (log(X) * Factor).rounded();
}

LIBDEVICE double __nv_exp(double X) { return exp({X}); }
LIBDEVICE double __nv_exp2(double X) {
  return exp(Wide{X} * Wide{Ln2, Ln2Low});
}
LIBDEVICE double __nv_exp10(double X) {
  return exp(Wide{X} * Wide{Ln10, -0x1.f48ad494ea3e9p-53});
}
LIBDEVICE double __nv_expm1(double X) {
  return abs(X) < Ln2 / 2 ? withSign(smallExpm1(X), X) : __nv_exp(X) - 1;
}
LIBDEVICE double __nv_log(double X) { return logTimes(X, {1}); }
LIBDEVICE double __nv_log2(double X) {
  return logTimes(X, {0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56});
}
LIBDEVICE double __nv_log10(double X) {
  return logTimes(X, {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57});
}
LIBDEVICE double __nv_log1p(double X) {
  Wide Sum = Wide{1} + Wide{X};
  if (Sum.High == 1)
    return X;
  return __nv_log(Sum.High) + (isSpecial(Sum.High) ? 0 : Sum.Low / Sum.High);
}

LIBDEVICE double __nv_pow(double X, double Y) {
  if (X == 1 || Y == 0 || (X == -1 && __builtin_isinf(Y)))
    return 1;
  if (X != X || Y != Y)
    return X + Y;
  bool IsWhole = __builtin_trunc(Y) == Y;
  double Sign = IsWhole && __builtin_trunc(Y / 2) != Y / 2 ? withSign(1, X) : 1;
  if (isSpecial(X) || __builtin_isinf(Y))
    return Sign * ((abs(X) > 1) == (Y > 0) ? Infinity : 0);
  if (X < 0 && !IsWhole)
    return NotANumber;
  return Sign * exp(log(abs(X)) * Wide{Y});
}

LIBDEVICE double __nv_cbrt(double X) {
  if (isSpecial(X))
    return X;
  return withSign(exp(log(abs(X)) * Wide{1.0 / 3, 0x1p-54 / 3}), X);
}
LIBDEVICE double __nv_rcbrt(double X) { return 1 / __nv_cbrt(X); }

LIBDEVICE double __nv_hypot(double X, double Y) {
  if (__builtin_isinf(X) || __builtin_isinf(Y))
    return Infinity;
  double Most = __builtin_fmax(abs(X), abs(Y));
  double Scale = Most > 0x1p500 ? 0x1p-600 : Most < 0x1p-500 ? 0x1p600 : 1;
  X *= Scale;
  Y *= Scale;
  return __builtin_sqrt(fma(X, X, Y * Y)) / Scale;
}
LIBDEVICE double __nv_rhypot(double X, double Y) {
  return 1 / __nv_hypot(X, Y);
}
LIBDEVICE double __nv_norm3d(double X, double Y, double Z) {
  return __nv_hypot(__nv_hypot(X, Y), Z);
}
LIBDEVICE double __nv_rnorm3d(double X, double Y, double Z) {
  return 1 / __nv_norm3d(X, Y, Z);
}

LIBDEVICE double __nv_cosh(double X) {
  double Half = exp({abs(X)}, -1);
  return Half + 0.25 / Half;
}
LIBDEVICE double __nv_sinh(double X) {
  if (abs(X) < 1)
    return X * taylor<1, 2, 19>(X * X);
  double Half = exp({abs(X)}, -1);
  return withSign(Half - 0.25 / Half, X);
}
LIBDEVICE double __nv_tanh(double X) {
  double Less = __nv_expm1(2 * abs(X));
  return withSign(abs(X) > 20 ? 1 : Less / (Less + 2), X);
}
LIBDEVICE double __nv_asinh(double X) {
  double A = abs(X);
  return withSign(
      A > 0x1p28 ? __nv_log(A) + Ln2
                 : __nv_log1p(A + A * A / (1 + __builtin_sqrt(fma(A, A, 1)))),
      X);
}
LIBDEVICE double __nv_acosh(double X) {
  if (X < 1 || X > 0x1p28)
    return X < 1 ? NotANumber : __nv_log(X) + Ln2;
  return __nv_log1p(X - 1 + __builtin_sqrt((X - 1) * (X + 1)));
}
LIBDEVICE double __nv_atanh(double X) {
  return withSign(__nv_log1p(2 * abs(X) / (1 - abs(X))) / 2, X);
}

//===----------------------------------------------------------------------===//
// Angles
//===----------------------------------------------------------------------===//

/// The binary digits of 2 / pi, after 64 zeros.
static DEVICE const Bits TwoOverPi[] = {0,
                                        0xa2f9836e4e441529,
                                        0xfc2757d1f534ddc0,
                                        0xdb6295993c439041,
                                        0xfe5163abdebbc561,
                                        0xb7246e3a424dd2e0,
                                        0x06492eea09d1921c,
                                        0xfe1deb1cb129a73e,
                                        0xe88235f52ebb4484,
                                        0xe99c7026b45f7e41,
                                        0x3991d639835339f4,
                                        0x9c845f8bbdf9283b,
                                        0x1ff897ffde05980f,
                                        0xef2f118b5a0a6d1f,
                                        0x6d367ecf27cb09b7,
                                        0x4f463f669e5fea2d,
                                        0x7527bac7ebe5f17b,
                                        0x3d0739f78a5292ea,
                                        0x6bfb5fb11f8d5d08,
                                        0x56033046fc7b6bab};

/// Payne and Hanek's reduction: multiplies by only those 192 digits of 2 / pi
/// that decide the quadrant and what follows it.
static DEVICE double reduceLarge(double X, int &Quadrant) {
  int Exponent;
  auto M = Bits(__nv_frexp(X, &Exponent) * 0x1p53);
  int First = Exponent - 53 - 2 + 64;
  auto Digits = [=](int I) {
    const Bits *At = TwoOverPi + First / 64 + I;
    return At[0] << First % 64 | At[1] >> 1 >> (63 - First % 64);
  };
  Bits Carry = __nv_umul64hi(M, Digits(2)), Low = M * Digits(1) + Carry;
  Bits High = M * Digits(0) + __nv_umul64hi(M, Digits(1)) + (Low < Carry);
  Quadrant = (High + (1ULL << 61)) >> 62;
  // What is left is a signed fraction of a quarter turn.
  auto Top = static_cast<long long>(High << 2) >> 11;
  Bits Rest = High << 55 | Low >> 9;
  Wide Fraction = Wide{Top * 0x1p-53} + Wide{Rest * 0x1p-117};
  return (Fraction * Wide{Pi / 2, PiLow / 2}).rounded();
}

/// X is Quadrant quarter turns plus the result, which is within pi / 4.
static DEVICE double reduce(double X, int &Quadrant) {
  Quadrant = 0;
  if (isSpecial(X))
    return X == 0 ? X : NotANumber;
  if (abs(X) > 0x1p20) {
    double Rest = reduceLarge(abs(X), Quadrant);
    Quadrant = X < 0 ? -Quadrant : Quadrant;
    return X < 0 ? -Rest : Rest;
  }
  double K = __builtin_rint(X * (2 / Pi));
  Quadrant = int(K);
  return fma(K, 0x1.f1976b7ed8fbcp-110, fma(-K, PiLow / 2, fma(-K, Pi / 2, X)));
}

static DEVICE void sincos(double X, int Quadrant, double *Sin, double *Cos) {
  double Square = -X * X;
  double S = withSign(fma(X * Square, taylor<3, 2, 17>(Square), X), X);
  double C = taylor<0, 2, 16>(Square);
  *Sin = (Quadrant & 1 ? C : S) * (Quadrant & 2 ? -1 : 1);
  *Cos = (Quadrant & 1 ? S : C) * ((Quadrant + 1) & 2 ? -1 : 1);
}

LIBDEVICE void __nv_sincos(double X, double *Sin, double *Cos) {
  int Quadrant;
  X = reduce(X, Quadrant);
  sincos(X, Quadrant, Sin, Cos);
}
LIBDEVICE void __nv_sincospi(double X, double *Sin, double *Cos) {
  X -= 2 * __builtin_trunc(X / 2);
  double K = __builtin_rint(2 * X);
  sincos((Wide{X - K / 2} * Wide{Pi, PiLow}).rounded(), X == X ? int(K) : 0,
         Sin, Cos);
}

#define FROM_PAIR(Name, Pair, Result)                                          \
  LIBDEVICE double __nv_##Name(double X) {                                     \
    double Sin, Cos;                                                           \
    __nv_##Pair(X, &Sin, &Cos);                                                \
    return Result;                                                             \
  }
FROM_PAIR(sin, sincos, Sin)
FROM_PAIR(cos, sincos, Cos)
FROM_PAIR(tan, sincos, Sin / Cos)
FROM_PAIR(sinpi, sincospi, Sin)
FROM_PAIR(cospi, sincospi, Cos)

LIBDEVICE double __nv_atan(double X) {
  // Turning by 45 or 90 degrees leaves a tangent below tan(pi / 8).
  double A = abs(X), Turn = A > Sqrt2 + 1 ? 0.5 : A > Sqrt2 - 1 ? 0.25 : 0;
  double T = Turn == 0.5 ? -1 / A : Turn ? (A - 1) / (A + 1) : A;
  double Rest = fma(-T * T * T, oddSeries<3, 41>(-T * T), T);
  return withSign(Turn * Pi + fma(Turn, PiLow, Rest), X);
}
LIBDEVICE double __nv_atan2(double Y, double X) {
  double Slope = abs(X) != abs(Y) ? abs(Y / X) : X != 0;
  double Angle = __nv_atan(Slope);
  return withSign(withSign(1, X) < 0 ? Pi - (Angle - PiLow) : Angle, Y);
}
LIBDEVICE double __nv_asin(double X) {
  return __nv_atan2(X, __builtin_sqrt(fma(-X, X, 1)));
}
LIBDEVICE double __nv_acos(double X) {
  return __nv_atan2(__builtin_sqrt(fma(-X, X, 1)), X);
}

//===----------------------------------------------------------------------===//
// The error function and the gamma function
//===----------------------------------------------------------------------===//

/// For |X| below 1.
static DEVICE double smallErf(double X) {
  double Sum = 0;
  for (int N = 18; N > 0; --N)
    Sum = (Sum + 1.0 / (2 * N + 1)) * -X * X / N;
  return fma(X, Sum, X) * (2 / SqrtPi);
}

/// e^(X^2) erfc(X) for X from 1 up, by Laplace's continued fraction.
static DEVICE double largeErfcx(double X) {
  double Below = X;
  for (int N = X == X ? 14 + int(220 / (X * X)) : 0; N > 0; --N)
    Below = X + 0.5 * N / Below;
  return 1 / SqrtPi / Below;
}

LIBDEVICE double __nv_erfc(double X) {
  if (abs(X) < 1)
    return 1 - smallErf(X);
  double Tail = exp(Wide{X} * Wide{-X}) * largeErfcx(abs(X));
  return X < 0 ? 2 - Tail : Tail;
}
LIBDEVICE double __nv_erf(double X) {
  return withSign(abs(X) < 1 ? smallErf(X) : 1 - __nv_erfc(abs(X)), X);
}
LIBDEVICE double __nv_erfcx(double X) {
  return X >= 1 ? largeErfcx(X) : exp(Wide{X} * Wide{X}) * __nv_erfc(X);
}

// The inverses use Newton's method: on erf near zero, and on the logarithm of
// erfc in the tails.
static DEVICE double smallErfinv(double Y) {
  double X = Y * (SqrtPi / 2);
  for (int Step = 0; Step < 5; ++Step)
    X -= (smallErf(X) - Y) * (SqrtPi / 2) * __nv_exp(X * X);
  return X;
}
static DEVICE double smallErfcinv(double Y) {
  if (!(Y > 0))
    return Y == 0 ? Infinity : NotANumber;
  double Log = __nv_log(Y), X = __builtin_sqrt(-Log);
  for (int Step = 0; Step < 7; ++Step) {
    double Scaled = __nv_erfcx(X);
    X += (__nv_log(Scaled) - fma(X, X, Log)) * (SqrtPi / 2) * Scaled;
  }
  return X;
}
LIBDEVICE double __nv_erfinv(double Y) {
  return withSign(abs(Y) <= 0.5 ? smallErfinv(Y) : smallErfcinv(1 - abs(Y)), Y);
}
LIBDEVICE double __nv_erfcinv(double Y) {
  return Y < 0.5 ? smallErfcinv(Y) : __nv_erfinv(1 - Y);
}
LIBDEVICE double __nv_normcdf(double X) { return __nv_erfc(-X / Sqrt2) / 2; }
LIBDEVICE double __nv_normcdfinv(double P) {
  return -Sqrt2 * __nv_erfcinv(2 * P);
}

/// For a positive X. Stirling's series needs 12 or more, so smaller arguments
/// climb there by gamma(X + 1) = X gamma(X).
static DEVICE Wide logGamma(double X) {
  Wide At = {X}, Product = {1};
  for (; At.High < 12; At = At + Wide{1})
    Product = Product * At;
  double R = 1 / At.rounded(), S = R * R;
  double Series = 1.0 / 1188 + S * (-691.0 / 360360 + S / 156);
  Series = 1.0 / 12 +
           S * (-1.0 / 360 + S * (1.0 / 1260 + S * (-1.0 / 1680 + S * Series)));
  Wide HalfLog2Pi = {0.9189385332046728, -3.8782941580672414e-17};
  Wide Sum =
      (At + Wide{-0.5}) * (log(At.High) + Wide{At.Low * R}) +
      (At + log(Product.High) + Wide{Product.Low / Product.High}) * Wide{-1} +
      HalfLog2Pi + Wide{R * Series};
  return Wide{Sum.High} + Wide{Sum.Low};
}

// Negative arguments are reflected: gamma(X) gamma(-X) = -pi / (X sin(pi X)).
LIBDEVICE double __nv_tgamma(double X) {
  if (isSpecial(X) || X > 200)
    return X == 0 ? 1 / X : X > 0 ? Infinity : NotANumber;
  if (X > 0)
    return exp(logGamma(X));
  double Sin = __nv_sinpi(X);
  return Sin == 0 ? NotANumber : Pi / Sin * exp(logGamma(-X) * Wide{-1}) / -X;
}
LIBDEVICE double __nv_lgamma(double X) {
  if (isSpecial(X) || X > 0x1p1013)
    return X == X ? Infinity : X;
  if (X > 0)
    return X == 1 || X == 2 ? 0 : logGamma(X).rounded();
  return __nv_log(Pi / abs(__nv_sinpi(X))) - __nv_log(-X) -
         logGamma(-X).rounded();
}

//===----------------------------------------------------------------------===//
// Single precision, by way of double
//===----------------------------------------------------------------------===//

#define UNARY(Name)                                                            \
  LIBDEVICE float __nv_##Name##f(float X) { return __nv_##Name(X); }
#define BINARY(Name, T)                                                        \
  LIBDEVICE float __nv_##Name##f(float X, T Y) { return __nv_##Name(X, Y); }
#define TERNARY(Name, T)                                                       \
  LIBDEVICE float __nv_##Name##f(float X, float Y, T Z) {                      \
    return __nv_##Name(X, Y, Z);                                               \
  }
// clang-format off
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(cbrt) UNARY(rcbrt)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi)
UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(erfcx) UNARY(erfinv) UNARY(erfcinv)
UNARY(normcdf) UNARY(normcdfinv) UNARY(tgamma) UNARY(lgamma)
BINARY(pow, float) BINARY(atan2, float) BINARY(hypot, float)
BINARY(rhypot, float) BINARY(fmod, float) BINARY(remainder, float)
BINARY(ldexp, int) BINARY(scalbn, int) BINARY(frexp, int *)
TERNARY(norm3d, float) TERNARY(rnorm3d, float) TERNARY(remquo, int *)

LIBDEVICE int __nv_ilogbf(float X) { return __nv_ilogb(X); }
// clang-format on
LIBDEVICE void __nv_sincosf(float X, float *Sin, float *Cos) {
  *Sin = __nv_sinf(X);
  *Cos = __nv_cosf(X);
}
LIBDEVICE void __nv_sincospif(float X, float *Sin, float *Cos) {
  *Sin = __nv_sinpif(X);
  *Cos = __nv_cospif(X);
}
