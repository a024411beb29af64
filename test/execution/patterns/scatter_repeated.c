// The same scatter with one repeated index must give the serial answer.
//
// RUN: %differential %s --serial conflicting-iterations

#include <offload.h>

#include "check.h"

void permute(double *out, const double *in, const int *to, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[to[i]] = 0.5 * out[to[i]] + in[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(100003);
  int *to = malloc(n * sizeof *to);
  for (int i = 0; i < n; ++i)
    to[i] = 7919L * i % n;
  to[n - 2] = to[n - 3] = to[11];
  double *out = random_f64(n);
  permute(out, random_f64(n), to, n);
  check_f64("out", out, n);
}
