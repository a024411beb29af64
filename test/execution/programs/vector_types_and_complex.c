// Vector extension types and C99's complex numbers.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <complex.h>
#include <offload.h>

typedef float float4 __attribute__((vector_size(16)));

int main(void) {
  int n = opaque(6000);
  float4 *colours = (float4 *)random_f32(4 * n), tint = {0.5f, 0.25f, 2, 1};
  double complex *z = (double complex *)random_f64(2 * n);

  enter_gpu();
  for (int i = 0; i < n; ++i) {
    float4 mixed = colours[i] * tint + 1;
    mixed[3] = mixed[0] + mixed[1];
    colours[i] = mixed;
  }
  for (int i = 0; i < n; ++i)
    z[i] = z[i] * conj(z[i] + I) + cabs(z[i]);
  exit_gpu();

  check_f32("colours", (float *)colours, 4 * n);
  check_f64("z", (double *)z, 2 * n);
}
