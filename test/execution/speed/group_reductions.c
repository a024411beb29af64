// A sum is one launch, a scan two, and a small histogram needs no merging.
// REQUIRES: gpusim, opencl
// RUN: %differential %s --parallel --levels 2 --devices cuda,opencl \
// RUN:   --env OFFLOAD_TILES=1 --env OFFLOAD_TRACE=%t.trace
// RUN: grep '"kernel"' %t.trace | FileCheck %s
// RUN: %offload-cc -O2 %s -o %t -lm && %on-gpusim %t
// RUN: not grep -E '_(combine|sum|spread|merge)"' %t.profile.json
// RUN: %check-profile %t.profile.json --at-most kernels.launches=11
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
int main(void) {
  int n = opaque(30011), rows = opaque(131), columns = opaque(77), where = -1;
  double *x = random_f64(n), sum = 3, grid = 0, least = 2;
  int *v = random_ints(n, 9), *prefix = random_ints(n, 9), *bins = random_ints(256, 5), run = 7, few = 1;

  // CHECK: :[[#@LINE+1]] (grouped)
  NEST(FOR(i, 0, n) sum += x[i]);
  // CHECK: :[[#@LINE+1]] (grouped)
  NEST(FOR(i, 0, rows) FOR(j, 0, columns) grid += x[i * columns + j] * j);
  // CHECK: :[[#@LINE+1]] (grouped)
  NEST(FOR(i, 0, n) if (x[i] < least) least = x[i], where = i);
  // CHECK: :[[#@LINE+1]] (grouped)
  NEST(FOR(i, 0, n) { prefix[i] = run += v[i]; sum += x[i]; });
  // CHECK: :[[#@LINE+1]] (grouped)
  NEST(FOR(i, 0, rows) v[i] = few += v[i]);
  // CHECK: :[[#@LINE+1]] (binned)
  NEST(FOR(i, 0, n) ++bins[prefix[i] & 255]);
  double reals[] = {sum, grid, least};
  check_f64("reals", reals, 3);
  printf("%d %d %d\n", where, run, few);
  check_bytes("prefix", prefix, n * sizeof *prefix);
  check_bytes("v", v, n * sizeof *v);
  check_bytes("bins", bins, 256 * sizeof *bins);
}
