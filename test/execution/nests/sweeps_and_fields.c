// An in-place sweep, staggered fields, and line solves in both directions.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>

static void gauss_seidel(int steps, int n, double a[n][n]) {
  enter_gpu();
  for (int t = 0; t < steps; ++t)
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        a[i][j] = (a[i - 1][j - 1] + a[i - 1][j + 1] + a[i][j - 1] +
                   a[i][j + 1] + a[i + 1][j]) /
                  5;
  exit_gpu();
}

static void fields(int steps, int n, double ex[n][n], double ey[n][n],
                   double hz[n][n]) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    for (int j = 0; j < n; ++j)
      ey[0][j] = t;
    for (int i = 1; i < n; ++i)
      for (int j = 0; j < n; ++j)
        ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < n; ++i)
      for (int j = 1; j < n; ++j)
        ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < n - 1; ++i)
      for (int j = 0; j < n - 1; ++j)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
  exit_gpu();
}

static void line_solves(int steps, int n, double u[n][n], double p[n][n]) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i) {
      p[i][0] = 0;
      for (int j = 1; j < n; ++j)
        p[i][j] = (u[j][i] + 1) / (p[i][j - 1] + 3);
      for (int j = n - 2; j >= 0; --j)
        u[j][i] = p[i][j] * u[j + 1][i] + 0.1;
    }
    for (int i = 0; i < n; ++i)
      for (int j = 1; j < n; ++j)
        u[i][j] = u[i][j] / (u[i][j - 1] + 1);
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(61), steps = opaque(4);
  void *a = random_f64(n * n), *b = random_f64(n * n), *c = random_f64(n * n);
  gauss_seidel(steps, n, a);
  line_solves(steps, n, b, c);
  fields(steps, n, a, b, c);
  check_f64("a", a, n * n);
  check_f64("b", b, n * n);
  check_f64("c", c, n * n);
}
