// Remarks use the names of the source, with and without debug information.
//
// DEFINE: %{remarks} = %offload-cxx -O1 -w -Rpass=offload -Rpass-missed=offload -S -emit-llvm \
// DEFINE:   -mllvm -offload-targets=cpu -fno-caret-diagnostics %s -o %t.ll
// DEFINE: %{check} = FileCheck %s --implicit-check-not='{{array [0-9]|array at|a variable|a value|_cast|_M_|__|INDEPENDENT}}'
// RUN: %{remarks} 2>&1 | %{check}
// RUN: not grep -e offload.variable -e '#dbg_' %t.ll
// RUN: %{remarks} -g 2>&1 | %{check}

#include <algorithm>
#include <offload.h>
#include <stdlib.h>
#include <vector>

// clang-format off
struct Grid { double *u, **rows; int n; double total; };
struct Matrix {
  double &operator()(int i, int j) { return cells[i * width + j]; }
  std::vector<double> cells;
  int width;
};

void members(Grid *grid, Grid *levels, int k, const double *weights) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:{{.*}} copies in levels[k].u, weights; copies out grid->u
  for (int i = 0; i < grid->n; ++i) grid->u[i] = levels[k].u[i] * const_cast<double *>(weights)[i];
  // CHECK: :[[#@LINE+1]]:{{.*}} (a sum in grid->total){{.*}} copies in grid->rows, grid->rows[];
  for (int i = 0; i < grid->n; ++i) grid->total += grid->rows[i][k];
  // CHECK: :[[#@LINE+1]]:{{.*}} iterations depend on each other through grid->u;
  for (int i = 2; i < grid->n; ++i) grid->u[i] = grid->u[i - 1] * grid->u[i - 2];
  exit_gpu();
}

static unsigned next_id() {
  static unsigned counter = 7;
  return counter = (counter ^ counter >> 5) * 69069;
}

double scalars(int n, unsigned *keys, unsigned seed) {
  double lowest = 1e9;
  int found = -1;
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:{{.*}} each iteration needs seed from the one before
  for (int i = 0; i < n; ++i) keys[i] = seed = (seed ^ seed >> 9) * 69069;
  // CHECK: :[[#@LINE+1]]:{{.*}} each iteration needs counter from the one before
  for (int i = 0; i < n; ++i) keys[i] = next_id();
  // CHECK: :[[#@LINE+1]]:{{.*}} (a minimum in lowest; the last value of found)
  for (int i = 0; i < n; ++i) {
    if (keys[i] < lowest) lowest = keys[i];
    if (keys[i] == 7) found = i;
  }
  exit_gpu();
  return lowest + found;
}

void containers(Matrix &out, Matrix &in, std::vector<double> &speeds, int n) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:{{.*}} copies in in; copies out out
  for (int j = 0; j < n; ++j) out(0, j) = in(1, j);
  // CHECK: :[[#@LINE+1]]:{{.*}} copies in speeds; copies out speeds
  for (double &speed : speeds) speed *= 2;
  // CHECK: :[[#@LINE+1]]:{{.*}} copies in nothing; copies out in.cells
  std::fill(in.cells.begin(), in.cells.end(), 1.5);
  exit_gpu();
}

// Nobody is told to change the library.
void library(std::vector<int> &keys, char **words) {
  enter_gpu();
  // CHECK: :[[#@LINE+2]]:3: remark: std::sort offloaded as a merge sort
  // CHECK-NOT: :[[#@LINE+1]]:3: remark: loop
  std::sort(keys.begin(), keys.end());
  // CHECK: :[[#@LINE+1]]:{{.*}} it calls strtol, a library function that cannot run on a device; move the call
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = strtol(words[i], nullptr, 0);
  exit_gpu();
}
