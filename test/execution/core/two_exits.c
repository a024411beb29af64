// An early return with its own exit_gpu.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int normalise(double *x, int n, double least) {
  double total = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    total += x[i];
  if (total < least) {
    exit_gpu();
    return 0;
  }
  for (int i = 0; i < n; ++i)
    x[i] /= total;
  exit_gpu();
  return 1;
}

int main(void) {
  int n = opaque(30000);
  double *x = random_f64(n);
  printf("%d\n", normalise(x, n, 10.0));
  printf("%d\n", normalise(x, n, 10.0));
  check_f64("x", x, n);
}
