// Regions start on the threads of the program's own OpenMP team.
//
// REQUIRES: llvm-22
// RUN: %differential %s --parallel --levels 2 --flags=-fopenmp

#include "check.h"
#include <offload.h>

int main(void) {
  int rows = 12, n = opaque(4000), *a = random_ints(rows * n, 1000);
#pragma omp parallel for num_threads(3)
  for (int row = 0; row < rows; ++row) {
    enter_gpu();
    for (int i = 0; i < n; ++i)
      a[row * n + i] += row * i;
    exit_gpu();
  }
  check_bytes("a", a, rows * n * sizeof *a);
}
