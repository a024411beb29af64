// As written, only the columns are parallel. On a GPU every element is: the
// first nest is distributed, and the second reads from a copy.
// REQUIRES: cuda
// RUN: %differential %s --parallel --levels 2 --devices cuda \
// RUN:   --at-least max_work_items=2400
// RUN: %differential %s --parallel --devices cpu,opencl
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
int main(void) {
  int m = opaque(30), n = opaque(41);
  double *a = random_f64(m * m), *b = random_f64(m * n), *c = random_f64(m * n);
  NEST(FOR(i, 0, m) FOR(j, 0, n) { double s = 0; FOR(k, 0, i) { c[k * n + j] += b[i * n + j] * a[i * m + k]; s += b[k * n + j] * a[i * m + k]; } c[i * n + j] = 2 * c[i * n + j] + s; });
  NEST(FOR(i, 0, m) FOR(j, 0, n) FOR(k, i + 1, m) b[i * n + j] += a[k * m + i] * b[k * n + j]);
  check_f64("b", b, m * n);
  check_f64("c", c, m * n);
}
