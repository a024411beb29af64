// A running sum kept in a scalar, and one kept in the array.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(150001);
  int *sizes = random_ints(n, 100);
  long *offsets = calloc(n, sizeof *offsets), next = 5;
  double *cdf = random_f64(n);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    offsets[i] = next;
    next += sizes[i];
  }
  for (int i = 1; i < n; ++i)
    cdf[i] += cdf[i - 1];
  exit_gpu();
  printf("%ld\n", next);
  check_bytes("offsets", offsets, n * sizeof *offsets);
  check_f64("cdf", cdf, n);
}
