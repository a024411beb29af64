// Each iteration reads an element that a later one overwrites.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <offload.h>

#include "check.h"

void differences(int n, double *x, const double *weight) {
  enter_gpu();
  for (int i = 0; i + 1 < n; ++i)
    x[i] = (x[i + 1] - x[i]) * weight[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(50001);
  double *x = random_f64(n);
  differences(n, x, random_f64(n));
  check_f64("x", x, n);
}
