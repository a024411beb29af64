// With two threads and no history, `auto` goes by how much a loop that can fail
// has to check. One look-up among many math calls is worth threads at once. A
// loop of nothing but look-ups is not, and nor is a light one whose array
// would have to be copied first.
//
// RUN: %offload-cc -O2 -mllvm -offload-targets=cpu %s -o %t -lm
// RUN: rm -rf %t.cache
// RUN: env OFFLOAD_DEVICE=auto OMP_NUM_THREADS=2 OFFLOAD_CACHE_DIR=%t.cache OFFLOAD_REPORT=%t.json %t
// RUN: FileCheck %s < %t.json
// CHECK-DAG: "function": "light", "calls": 1, "device": "cpu"
// CHECK-DAG: "function": "heavy", "calls": 1, "device": "serial"
// CHECK-DAG: "function": "shift", "calls": 1, "device": "serial"

#include "check.h"
#include <math.h>
#include <offload.h>

__attribute__((noinline)) void light(int n, const int *at, const double *x,
                                     double *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    y[i] = exp(sin(x[at[i]]));
  exit_gpu();
}

__attribute__((noinline)) void heavy(int n, const int *at, const double *x,
                                     double *y) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    y[i] = x[at[at[i]]];
  exit_gpu();
}

__attribute__((noinline)) void shift(int n, double *x) {
  enter_gpu();
  for (int i = 0; i + 1 < n; ++i)
    x[i] = x[i + 1] - x[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(200000), *at = random_ints(n, n);
  double *x = random_f64(n), *y = random_f64(n);
  light(n, at, x, y);
  for (int i = 0; i < n; ++i)
    if (fabs(y[i] - exp(sin(x[at[i]]))) > 1e-12)
      return 1;
  heavy(n, at, x, y);
  for (int i = 0; i < n; ++i)
    if (y[i] != x[at[at[i]]])
      return 1;
  double first = x[1] - x[0];
  shift(n, x);
  return x[0] != first;
}
