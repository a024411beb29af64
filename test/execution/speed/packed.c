// Products on host threads, from packed panels, on whole and partial tiles.
// RUN: %differential %s --parallel --levels 2 --devices cpu --tolerance 1e-5 \
// RUN:   --env OFFLOAD_VARIANT=packed --env OFFLOAD_TRACE=%t.trace
// RUN: grep '"kernel"' %t.trace | FileCheck %s
// RUN: %differential %s --parallel --levels 2 --devices cpu --tolerance 1e-5 \
// RUN:   --env OFFLOAD_VARIANT=packed --flags=-march=native
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
void run(int n, int m, int p) {
  double *a = random_f64(n * p), *b = random_f64(p * m), *c = random_f64(n * m), *s = random_f64(n * n), **rows = malloc(n * sizeof *rows);
  float *f = random_f32(n * p), *g = random_f32(m * p), *h = random_f32(n * m);
  int *d = random_ints(n * p, 99), *e = random_ints(n * n, 200);
  FOR(i, 0, n) rows[i] = c + (n - 1 - i) * m;
  // CHECK: :[[#@LINE+1]] (packed)
  NEST(FOR(i, 0, n) { FOR(j, 0, m) c[i * m + j] *= 2; FOR(k, 0, p) FOR(j, 0, m) c[i * m + j] += a[i * p + k] * b[k * m + j]; });
  // CHECK: :[[#@LINE+1]] (packed)
  NEST(FOR(i, 0, n) FOR(j, 0, m) { float t = i; FOR(k, 1, p) t += f[i * p + k] * g[j * p + k]; h[i * m + j] = t * j + f[i * p]; });
  // CHECK: :[[#@LINE+1]] (packed)
  NEST(FOR(i, 0, n) FOR(j, 0, i + 1) FOR(k, 0, p) s[i * n + j] += a[i * p + k] * a[j * p + k]);
  // CHECK: :[[#@LINE+1]] (packed)
  NEST(FOR(i, 0, n) FOR(j, 0, n) FOR(k, 0, p) { int v = d[i * p + k] + d[j * p + k]; e[i * n + j] = v < e[i * n + j] ? v : e[i * n + j]; });
  // CHECK: :[[#@LINE+1]] (packed)
  NEST(FOR(i, 0, n) FOR(j, 0, m) FOR(k, 0, p) rows[i][j] += a[i * p + k] * b[k * m + j]);
  // Columns, as vectors.
  NEST(FOR(j, 0, m) { double t = 0; FOR(k, 0, p) t += b[k * m + j] * a[k]; c[j] += t; });
  check_f64("c", c, n * m);
  check_f64("s", s, n * n);
  check_f32("h", h, n * m);
  check_bytes("e", e, n * n * sizeof *e);
}

int main(void) {
  run(opaque(133), opaque(1031), opaque(19));
  run(opaque(3), opaque(5), opaque(2));
}
