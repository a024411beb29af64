// Under -ffp-contract=fast, an optimising back end fuses a product that has one
// use, and -O0 fuses nothing.
//
// RUN: %differential %s --parallel --flags='-march=haswell -ffp-contract=fast' \
// RUN:   --plugin-flags='-mllvm -offload-fp=strict'

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(3000);
  double *a = random_f64(n), *b = random_f64(n), *c = random_f64(n);
  double *out = random_f64(5 * n), scale = a[1] / 3, shift = a[2] / 7;
  for (int i = 0; i < n; ++i)
    a[i] /= 3, b[i] /= 7;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = a[i] * b[i] - c[i];
  for (int i = 0; i < n; ++i)
    out[n + i] = c[i] - scale * b[i];
  for (int i = 0; i < n; ++i)
    out[2 * n + i] = scale * shift + c[i];
  for (int i = 0; i < n; ++i) {
    double twice_used = a[i] * b[i];
    out[3 * n + i] = twice_used + c[i];
    out[4 * n + i] = twice_used;
  }
  exit_gpu();
  check_bytes("out", out, 5 * n * sizeof *out);
}
