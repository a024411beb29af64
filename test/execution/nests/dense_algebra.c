// Products as the textbooks write them: scaled, chained, symmetric, triangular.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>

// clang-format off
#define FOR(i, from, to) for (int i = (from); i < (to); ++i)

static void chained(int n, double a[n][n], double b[n][n], double t[n][n], double d[n][n]) {
  enter_gpu();
  FOR(i, 0, n) FOR(j, 0, n) {
    t[i][j] = 0;
    FOR(k, 0, n) t[i][j] += 1.5 * a[i][k] * b[k][j];
  }
  FOR(i, 0, n) {
    FOR(j, 0, n) d[i][j] *= 0.5;
    FOR(k, 0, n) FOR(j, 0, n) d[i][j] += t[i][k] * a[k][j];
  }
  exit_gpu();
}

static void rank_two_update(int n, double a[n][n], double b[n][n], double c[n][n]) {
  enter_gpu();
  FOR(i, 0, n) {
    FOR(j, 0, i + 1) c[i][j] *= 1.2;
    FOR(k, 0, n) FOR(j, 0, i + 1) c[i][j] += a[j][k] * b[i][k] + b[j][k] * a[i][k];
  }
  exit_gpu();
}

static void triangular_product(int n, double a[n][n], double b[n][n]) {
  enter_gpu();
  FOR(i, 0, n) FOR(j, 0, n) {
    FOR(k, i + 1, n) b[i][j] += a[k][i] * b[k][j];
    b[i][j] *= 0.5;
  }
  exit_gpu();
}

static void symmetric_product(int n, double a[n][n], double b[n][n], double c[n][n]) {
  enter_gpu();
  FOR(i, 0, n) FOR(j, 0, n) {
    double sum = 0;
    FOR(k, 0, i) {
      c[k][j] += b[i][j] * a[i][k];
      sum += b[k][j] * a[i][k];
    }
    c[i][j] = 0.5 * c[i][j] + b[i][j] * a[i][i] + sum;
  }
  exit_gpu();
}

static void both_ways(int n, double a[n][n], double *x, double *y, double *z) {
  enter_gpu();
  FOR(i, 0, n) {
    y[i] = 0;
    FOR(j, 0, n) y[i] += a[i][j] * x[j];
    FOR(j, 0, n) z[j] += a[i][j] * y[i];
  }
  exit_gpu();
}

// clang-format on

int main(void) {
  int n = opaque(67);
  void *a = random_f64(n * n), *b = random_f64(n * n);
  void *c = random_f64(n * n), *d = random_f64(n * n);
  double *x = random_f64(n), *y = random_f64(n), *z = random_f64(n);
  chained(n, a, b, c, d);
  rank_two_update(n, a, b, c);
  triangular_product(n, a, b);
  symmetric_product(n, a, b, d);
  both_ways(n, a, x, y, z);
  check_f64("b", b, n * n);
  check_f64("c", c, n * n);
  check_f64("d", d, n * n);
  check_f64("z", z, n);
}
