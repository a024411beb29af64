// OFFLOAD_VERIFY accepts rounding in sums and in the floats of a struct, and
// finds a scalar that is really wrong.
//
// RUN: %differential %s --parallel --at-most mismatches=0 --env OFFLOAD_VERIFY=1
// RUN: %offload-cc -O2 -DWRONG %s -lm -o %t
// RUN: %if cuda %{ %on-cuda OFFLOAD_VERIFY=1 %t 2>&1 | FileCheck %s %}

#include "check.h"
#include <math.h>
#include <offload.h>

struct cell {
  int id;
  float heat;
  double mass;
};

double total;

int main(void) {
  int n = opaque(20000), first = 0;
  struct cell *cells = calloc(n, sizeof *cells);
  double *x = random_f64(n), residual = 0, mean = 0;
  float coarse = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    cells[i].id = i;
    cells[i].heat = expf(x[i]);
    cells[i].mass = sin(x[i]);
  }
  for (int i = 0; i < n; ++i)
    mean += x[i] / n, coarse += x[i], total += x[i] / 3;
  for (int i = 0; i < n; ++i)
    residual += x[i] - mean; // Nothing but rounding is left.
  while (first < n && x[first] < 0.999)
    ++first;
  exit_gpu();
  printf("%.6f %.0f %.3f %d %d\n", mean, coarse, total, fabs(residual) < 1e-6,
         first);

#ifdef WRONG
  // The arrays end up right in any order, but the sum does not.
  int *seen = calloc(n, sizeof *seen), *to = random_ints(n, 1), fresh = 0;
  for (int i = 0; i < n; ++i)
    to[i] = i ? i - 1 : 0;
  enter_gpu();
  OFFLOAD_INDEPENDENT
  // CHECK: structs.c:[[@LINE+1]]: {{.*}} fresh is {{[0-9]+}} on cuda:0 but
  for (int i = 0; i < n; ++i) {
    fresh += seen[to[i]];
    seen[i] = 1;
  }
  exit_gpu();
  printf("%d\n", fresh);
#endif
}
