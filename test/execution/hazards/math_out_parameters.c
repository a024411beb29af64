// sincos, modf and frexp return results through pointers, both to locals and
// into arrays.
//
// RUN: %differential %s --parallel

#define _GNU_SOURCE
#include "check.h"
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(6000), *exponent = random_ints(n, 1);
  double *x = random_f64(n), *sine = random_f64(n), *cosine = random_f64(n),
         *whole = random_f64(n);
  double *fraction = random_f64(n), *mantissa = random_f64(n);
  float *single = random_f32(n);
  for (int i = 0; i < n; ++i)
    x[i] = (x[i] - 0.5) * 200;
  x[1] = 0, x[2] = -3, x[3] = 0x1p-1060;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    sincos(x[i], &sine[i], &cosine[i]);
  for (int i = 0; i < n; ++i) {
    float s, c;
    sincosf(single[i], &s, &c);
    single[i] = s + c;
  }
  for (int i = 0; i < n; ++i)
    fraction[i] = modf(x[i], &whole[i]);
  for (int i = 0; i < n; ++i)
    mantissa[i] = frexp(x[i], &exponent[i]);
  exit_gpu();

  check_f64("sine", sine, n);
  check_f64("cosine", cosine, n);
  check_f32("single", single, n);
  check_bytes("whole", whole, n * sizeof *whole);
  check_bytes("fraction", fraction, n * sizeof *fraction);
  check_bytes("mantissa", mantissa, n * sizeof *mantissa);
  check_bytes("exponent", exponent, n * sizeof *exponent);
}
