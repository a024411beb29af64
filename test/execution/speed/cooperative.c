// Work-groups that share the inner loops of one point. The trace shows that
// each cooperative variant is what ran.
// REQUIRES: cuda, opencl
// RUN: %differential %s --parallel --levels 2 --devices cuda \
// RUN:   --env OFFLOAD_VARIANT=cooperative --env OFFLOAD_TRACE=%t.trace
// RUN: grep '"kernel"' %t.trace | FileCheck %s
// RUN: %differential %s --parallel --levels 2 --devices opencl \
// RUN:   --env OFFLOAD_VARIANT=cooperative --env OFFLOAD_TILES=1
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
int main(void) {
  int n = opaque(37), m = opaque(300);
  double *a = random_f64(n * m), *x = random_f64(m), *y = random_f64(n);
  int *t = random_ints(n * n, 1000), *first = random_ints(n + 1, 1);
  int *column = random_ints(n * m, m);
  FOR(i, 0, n) first[i + 1] = first[i] + i * i % 7 * 40; // Some rows are empty.

  // CHECK: :[[#@LINE+1]] (cooperative)
  NEST(FOR(i, 0, n) { y[i] = 1; FOR(k, i, m) y[i] -= a[i * m + k] * x[k]; y[i] *= 2; });
  // CHECK: :[[#@LINE+1]] (cooperative)
  NEST(FOR(i, 0, n) { double s = y[i]; FOR(k, first[i], first[i + 1]) s += a[k] * x[column[k]]; y[i] = s; });
  // CHECK: :[[#@LINE+1]] (cooperative)
  NEST(FOR(i, 0, n) { double s = 0; FOR(k, 0, m) if (x[k] > 0.5) s += a[i * m + k]; FOR(k, 0, m) a[i * m + k] /= s + 1; });
  // CHECK: :[[#@LINE+1]] (cooperative)
  NEST(FOR(d, 1, n) FOR(i, 0, n - d) FOR(k, i, i + d) { int v = t[i * n + k] + t[(k + 1) * n + i + d]; t[i * n + i + d] = v < t[i * n + i + d] ? v : t[i * n + i + d]; });
  // Each iteration needs the last, so no loop can be shared.
  // CHECK-NOT: :[[#@LINE+1]] (cooperative)
  NEST(FOR(i, 0, n) { double s = 0; FOR(k, 0, m) a[i * m + k] = s += a[i * m + k]; });
  check_f64("a", a, n * m);
  check_f64("y", y, n);
  check_bytes("t", t, n * n * sizeof *t);
}
