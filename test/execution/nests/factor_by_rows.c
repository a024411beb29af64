// A factorisation written row by row, with triangular bounds, must be
// reordered.
//
// RUN: %differential %s --parallel --at-most launches=800 \
// RUN:   --at-most bytes_to_device=250000

#include <math.h>
#include <offload.h>

#include "check.h"

void factor(int n, double a[n][n]) {
  enter_gpu();
  for (int row = 0; row < n; ++row)
    for (int column = 0; column <= row; ++column) {
      double rest = a[row][column];
      // This loop may be serial.
      for (int k = 0; k < column; ++k)
        rest -= a[row][k] * a[column][k];
      a[row][column] = row == column ? sqrt(rest) : rest / a[column][column];
    }
  exit_gpu();
}

int main(void) {
  int n = opaque(160);
  double *a = random_f64(n * n);
  for (int i = 0; i < n; ++i)
    a[i * n + i] += n;
  factor(n, (void *)a);
  check_f64("a", a, n * n);
}
