// Every iteration reuses one heap scratch row, whose last contents are visible
// afterwards.
//
// RUN: %differential %s --parallel --at-most launches=6

#include <offload.h>

#include "check.h"

void transform_rows(int rows, int n, double *data, const double *basis,
                    double *scratch) {
  enter_gpu();
  for (int r = 0; r < rows; ++r) {
    for (int j = 0; j < n; ++j) {
      scratch[j] = 0;
      for (int k = 0; k < n; ++k)
        scratch[j] += data[r * n + k] * basis[k * n + j];
    }
    for (int j = 0; j < n; ++j)
      data[r * n + j] = scratch[j];
  }
  exit_gpu();
}

int main(void) {
  int rows = opaque(900), n = opaque(37);
  double *data = random_f64(rows * n), *scratch = random_f64(n);
  transform_rows(rows, n, data, random_f64(n * n), scratch);
  check_f64("data", data, rows * n);
  check_f64("scratch", scratch, n);
}
