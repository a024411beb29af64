// A ring walked with the last two indices in scalars.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <offload.h>

#include "check.h"

void bend(int n, const double *x, double *curvature) {
  enter_gpu();
  int before = n - 2, last = n - 1;
  for (int i = 0; i < n; ++i) {
    curvature[last] = x[before] - 2 * x[last] + x[i];
    before = last;
    last = i;
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(20021);
  double *curvature = random_f64(n);
  bend(n, random_f64(n), curvature);
  check_f64("curvature", curvature, n);
}
