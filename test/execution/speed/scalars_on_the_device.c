// Solvers whose outer loop is serial. On a GPU each is one unit, so no scalar
// visits the host between steps. Other devices run the inner loops as units.
// REQUIRES: cuda
// RUN: %differential %s --parallel --levels 2 --devices cuda \
// RUN:   --at-most launches=100
// RUN: %differential %s --launched --levels 2 --devices cpu \
// RUN:   --at-least launches=300
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
int main(void) {
  int n = opaque(150), few = opaque(12);
  double *a = random_f64(n * n), *b = random_f64(n), *y = random_f64(n), *z = random_f64(n), *norms = random_f64(few), alpha = 0.5;
  // Substitution.
  NEST(FOR(i, 0, n) { double w = b[i]; FOR(j, 0, i) w -= a[i * n + j] * y[j]; y[i] = w / n; });
  // A scalar that is carried, and used afterwards.
  NEST(FOR(k, 1, n) { double s = 0; FOR(i, 0, k) s += b[k - i] * y[i]; alpha = (1 - alpha * alpha) / (2 + s * s); FOR(i, 0, k) z[i] = y[i] + alpha * y[k - 1 - i] / n; FOR(i, 0, k) y[i] = z[i]; });
  // A norm between parallel sweeps.
  NEST(FOR(k, 0, few) { double s = 0; FOR(i, 0, n) s += a[i * n + k] * a[i * n + k]; norms[k] = s; FOR(i, 0, n) FOR(j, k + 1, n) a[i * n + j] -= a[i * n + k] / norms[k]; });
  check_f64("a", a, n * n);
  check_f64("y", y, n);
  check_f64("alpha", &alpha, 1);
}
