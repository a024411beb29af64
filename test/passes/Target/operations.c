// Every math function and bit operation that devices have.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <complex.h>
#include <math.h>
#include <offload.h>
#define L(e)                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    o[i] += (e);
#define X x[i]
#define K k[i]
int main() {
  int n = opaque(500), *k = random_ints(n, 1 << 20);
  double *x = random_f64(n), *o = random_f64(n);
  float *f = random_f32(n), *g = random_f32(n);
  enter_gpu();
  L(acos(X) + acosh(1 + X) + asin(X) + asinh(X) + atan(X) + atanh(X * .9) +
    cbrt(X) + ceil(X) + cosh(X) + erfc(X) + exp2(X) + expm1(X) + floor(X) +
    lgamma(X + 1) + llrint(X * 9) + lround(X * 9) + log10(X + 1) + log2(X + 1) +
    logb(X + 1) + nearbyint(X * 9) + round(X * 9) + sinh(X) + tan(X) + tanh(X) +
    tgamma(X + 1) + trunc(X * 5))
  L(copysign(X, X - .5) + fdim(X, .3) + fmax(X, .3) + fmin(X, .4) +
    fmod(X * 9, 2) + hypot(X, 2) + nextafter(X, 2) + remainder(X * 9, 2) +
    fma(X, X, X) + ldexp(X, K % 5) + ilogb(X + 1))
  for (int i = 0; i < n; i++)
    g[i] = sinf(f[i]) + powf(f[i], 1.5f) + expf(f[i]) + fmodf(f[i], .3f) +
           roundf(f[i] * 9) + ldexpf(f[i], 2) + tanhf(f[i]);
  L(__builtin_popcount(K) + __builtin_clz(K | 1) + __builtin_ctzll(K | 64) +
    abs(K - 500))
  L(__builtin_bswap32(K) + __builtin_rotateleft32(K, K) +
    __builtin_bitreverse16(K))
  L(isnan(X) + isinf(X) + isfinite(X) + isnormal(X) + !!signbit(X - .5))
  L(({
    int r;
    long q;
    unsigned u;
    __builtin_mul_overflow(K, K, &r) +
        2 * __builtin_add_overflow(K * 2000, K * 2000, &r) +
        4 * __builtin_sub_overflow(5u, (unsigned)K % 9, &u) +
        __builtin_mul_overflow((long)K << 30, (long)K, &q);
  }))
  L(cabs(cexp(X * I) / (X + 2 * I)) + carg(X + I) + creal(clog(X + I)))
  L(({
    int r = 0;
    switch (K % 5) {
    case 0:
      r = 3;
      break;
    case 1:
      r = K;
    case 2:
      r += 9;
      break;
    default:
      r = -1;
    }
    r;
  }))
  L((_Bool)(K & 1) ^ (X > .5))
  L((float)(X > .5) + (unsigned char)K + (short)K / 7 +
    (unsigned long)(X * 1e19) % 7)
  exit_gpu();
  check_f64("o", o, n);
  check_f32("g", g, n);
}
