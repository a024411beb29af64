// A serial time loop around parallel sweeps: the grids cross the bus once.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=400000 \
// RUN:   --at-most bytes_from_device=400000

#include <offload.h>

#include "check.h"

void relax(int steps, int n, double u[n][n], double v[n][n]) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        v[i][j] =
            0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        u[i][j] =
            0.25 * (v[i - 1][j] + v[i + 1][j] + v[i][j - 1] + v[i][j + 1]);
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(150);
  double *u = random_f64(n * n), *v = random_f64(n * n);
  relax(opaque(20), n, (double (*)[n])u, (double (*)[n])v);
  check_f64("u", u, n * n);
  check_f64("v", v, n * n);
}
