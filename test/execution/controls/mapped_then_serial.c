// A region that falls back to serial code must see the mapped array's current
// contents.
//
// RUN: %differential %s --launched --serial overlapping-arrays

#include <offload.h>

#include "check.h"

void shift(double *out, const double *in, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = 0.5 * in[i] + 0.25 * out[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(30000);
  double *a = random_f64(n + 1), *b = random_f64(n);
  offload_map(a, (n + 1) * sizeof *a, OFFLOAD_TOFROM);
  shift(a, b, n);
  shift(a + 1, a, n);
  shift(a, b, n);
  offload_unmap(a);
  check_f64("a", a, n + 1);
}
