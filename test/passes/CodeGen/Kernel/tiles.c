// Kernels that load through shared memory, on full and partial tiles. The trace
// shows that each one's tiled entry is what ran.
// REQUIRES: opencl
// RUN: %differential %s --parallel --levels 2 --devices opencl \
// RUN:   --env OFFLOAD_TILES=1 --env OFFLOAD_VARIANT=tiled,staged \
// RUN:   --env OFFLOAD_TRACE=%t.trace
// RUN: grep '"kernel"' %t.trace | FileCheck %s
// RUN: %if ptxas %{ %validate --no-spills %t.d %}
//
// Without tiles, which is the default where the device is a CPU.
// RUN: %differential %s --parallel --levels 0 --devices cpu,opencl \
// RUN:   --env OFFLOAD_TRACE=%t.trace
// RUN: not grep tiled %t.trace
//
// RUN: %if cuda %{ %differential %s --parallel --levels 2 --devices cuda \
// RUN:   --env OFFLOAD_VARIANT=tiled,staged,transposed %}
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
void products(int n, int m, int p, float *a, float *b, float *c) {
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, m) { float s = 0; FOR(k, 0, p) s += a[i * p + k] * b[k * m + j]; c[i * m + j] = s; });
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(k, 0, p) FOR(j, 0, m) c[i * m + j] += a[i * p + k] * b[k * m + j]);
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(k, 3, p) FOR(j, 2, m) FOR(i, 1, n) c[i * m + j] += a[k * n + i] * b[j * p + k]);
}

void scaled(int n, float alpha, float *a, float *b, float *c) {
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, n) { float s = 0; FOR(k, 0, n) s += a[i * n + k] * b[k * n + j]; c[i * n + j] = alpha * s + 3 * c[i * n + j]; });
}

void updates(int n, double *a, double *b, double *c) {
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, n) { c[i * n + j] = 0; FOR(k, 0, n) c[i * n + j] += a[i * n + k] * a[k * n + j]; });
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) { FOR(j, 0, n) c[i * n + j] *= 2; FOR(k, 0, n) FOR(j, 0, n) c[i * n + j] += a[i * n + k] * b[k * n + j]; });
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, i + 1) FOR(k, 0, n) c[i * n + j] += a[i * n + k] * a[j * n + k]);
}

void integers(int n, int *a, int *b, int *c) {
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(k, 0, n) FOR(j, 0, n) { int v = a[i * n + k] + a[k * n + j]; c[i * n + j] = v < c[i * n + j] ? v : c[i * n + j]; });
  // Lanes without a point must not divide by what they happen to load.
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, n) { int s = 0; FOR(k, 0, n) s += a[i * n + k] * b[k * n + j]; c[i * n + j] += s / (a[j] + 1); });
}

void rows(int n, double **a, double **b, double **c) {
  // CHECK: :[[#@LINE+1]] (tiled)
  NEST(FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, n) c[i][j] += a[i][k] * b[k][j]);
}

void walks(int n, int m, double *a, double *x, double *y) {
  // CHECK: :[[#@LINE+1]] (staged)
  NEST(FOR(i, 0, n) { double s = 0; FOR(j, 0, m) s += a[i * m + j] * x[j]; y[i] = s; });
  // CHECK: :[[#@LINE+1]] (staged)
  NEST(FOR(i, 0, n) FOR(j, 0, m) y[i] += a[i * m + j]);
  // CHECK: :[[#@LINE+1]] (staged)
  NEST(FOR(i, 0, n) FOR(j, 0, m) x[j] += a[i * m + j] * y[i]);
}

void transposes(int n, int m, float *a, float *b) {
  // CHECK: :[[#@LINE+1]] (transposed)
  NEST(FOR(i, 0, n) FOR(j, 0, m) b[j * n + i] = a[i * m + j]);
  // CHECK: :[[#@LINE+1]] (transposed)
  NEST(FOR(i, 1, n) FOR(j, 2, m - 1) a[i * m + j] += 2 * b[j * n + i]);
}
// clang-format on

double **table(int n) {
  double **rows = malloc(n * sizeof *rows);
  FOR(i, 0, n) rows[i] = random_f64(n);
  return rows;
}

int main(void) {
  int n = opaque(203), m = opaque(251), p = opaque(77), size = m * m;
  float *f = random_f32(size), *g = random_f32(size);
  products(n, m, p, random_f32(n * p), random_f32(p * m), f);
  scaled(n, 0.5f, random_f32(n * n), random_f32(n * n), f);
  check_f32("products", f, size);

  double *c = random_f64(n * n);
  updates(n, random_f64(n * n), random_f64(n * n), c);
  check_f64("updates", c, n * n);

  int *k = random_ints(n * n, 99);
  integers(n, random_ints(n * n, 99), random_ints(n * n, 9), k);
  check_bytes("integers", k, sizeof(int) * n * n);

  double **r = table(n);
  rows(n, table(n), table(n), r);
  FOR(i, 0, n) check_f64("rows", r[i], n);

  double *x = random_f64(m), *y = random_f64(n);
  walks(n, m, random_f64(n * m), x, y);
  check_f64("x", x, m);
  check_f64("y", y, n);

  transposes(n, m, f, g);
  check_f32("f", f, size);
  check_f32("g", g, size);
}
