// An imperfect nest whose summed loop is in the middle.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <offload.h>

#include "check.h"

void update(int m, int n, int k, double alpha, double beta, double c[m][n],
            double a[m][k], double b[k][n]) {
  enter_gpu();
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j)
      c[i][j] *= beta;
    for (int p = 0; p < k; ++p)
      for (int j = 0; j < n; ++j)
        c[i][j] += alpha * a[i][p] * b[p][j];
  }
  exit_gpu();
}

int main(void) {
  int m = opaque(120), n = opaque(133), k = opaque(70);
  double *c = random_f64(m * n);
  update(m, n, k, 1.5, 0.5, (void *)c, (void *)random_f64(m * k),
         (void *)random_f64(k * n));
  check_f64("c", c, m * n);
}
