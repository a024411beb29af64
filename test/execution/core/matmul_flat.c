// Flat subscripts with run-time row lengths, and a sum inside each iteration.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

void matmul(int m, int n, int k, const double *a, const double *b, double *c,
            int ldc) {
  enter_gpu();
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      double sum = 0;
      for (int p = 0; p < k; ++p)
        sum += a[i * k + p] * b[p * n + j];
      c[i * ldc + j] = sum;
    }
  exit_gpu();
}

int main(void) {
  int m = opaque(131), n = opaque(97), k = opaque(75), ldc = opaque(104);
  double *a = random_f64(m * k), *b = random_f64(k * n),
         *c = random_f64(m * ldc);
  matmul(m, n, k, a, b, c, ldc);
  check_f64("c", c, m * ldc);
}
