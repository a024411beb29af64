// Host threads take several steps of a grid at once, tile by tile. A launch is
// then a diagonal of tiles, so there are fewer launches than steps.
//
// RUN: %differential %s --parallel --levels 2 --devices cpu --flags=-ffp-contract=off \
// RUN:   --env OFFLOAD_TILES=1 --at-most launches=200
// RUN: %differential %s --parallel --levels 2 --devices cpu --flags=-ffp-contract=off \
// RUN:   --env OFFLOAD_TILES=0 --at-least launches=800
//
// Without that setting, only a large grid with many steps is tiled.
// RUN: %offload-cc -O2 -mllvm -offload-targets=cpu -Rpass-analysis=offload %s -o %t 2>&1 | FileCheck %s
// RUN: %on-cpu OMP_NUM_THREADS=2 %t 1500 64 > /dev/null
// RUN: %check-report %t.json --parallel --at-most launches=127
// RUN: %on-cpu OMP_NUM_THREADS=2 %t 100 64 > /dev/null
// RUN: %check-report %t.json --parallel --at-least launches=128

#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; ++i)

// clang-format off
__attribute__((noinline)) void two_grids(int steps, int n, int m, double u[n][m], double v[n][m]) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: on host threads a large grid is cut into tiles
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 1, m - 1) v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
    FOR(i, 1, n - 1) FOR(j, 1, m - 1) u[i][j] = (v[i - 1][j + 1] + v[i + 1][j - 1] + u[i][j]) / 3;
  }
  exit_gpu();
}

__attribute__((noinline)) void in_place(int steps, int n, int m, double u[n][m]) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: on host threads a large grid is cut into tiles
  FOR(t, 0, steps) FOR(i, 1, n - 1) FOR(j, 1, m - 1)
    u[i][j] = (u[i - 1][j + 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j - 1] + t) / 4;
  exit_gpu();
}

__attribute__((noinline)) void in_space(int steps, int n, double u[n][n][n], double v[n][n][n]) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: on host threads a large grid is cut into tiles
  FOR(t, 0, steps) {
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) FOR(k, 1, n - 1)
      v[i][j][k] = (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k + 1] + u[i][j + 1][k - 1]) / 4;
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) FOR(k, 1, n - 1) u[i][j][k] = v[i][j][k];
  }
  exit_gpu();
}

// No skew helps if a row depends on its mirror image.
__attribute__((noinline)) void mirrored(int steps, int n, int m, double u[n][m], double v[n][m]) {
  enter_gpu();
  // CHECK-NOT: cut into tiles
  FOR(t, 0, steps) {
    FOR(i, 0, n) FOR(j, 0, m) v[i][j] = u[n - 1 - i][j] / 2;
    FOR(i, 0, n) FOR(j, 0, m) u[i][j] += v[i][j];
  }
  exit_gpu();
}

int main(int argc, char **argv) {
  if (argc > 2) {
    int n = atoi(argv[1]);
    two_grids(atoi(argv[2]), n, n, (void *)random_f64(n * n), (void *)random_f64(n * n));
    return 0;
  }
  int n = opaque(70), m = opaque(600), side = opaque(27), steps = opaque(131);
  double *u = random_f64(n * m), *v = random_f64(n * m);
  two_grids(steps, n, m, (void *)u, (void *)v);
  check_f64("two grids", u, n * m);
  in_place(steps, n, m, (void *)u);
  check_f64("in place", u, n * m);
  in_space(steps, side, (void *)u, (void *)v);
  check_f64("in space", u, side * side * side);
  mirrored(3, n, m, (void *)u, (void *)v);
  check_f64("mirrored", u, n * m);
}
