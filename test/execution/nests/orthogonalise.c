// Gram and Schmidt's process, Cholesky's factors and a triangular solve.
//
// RUN: %differential %s --launched --at-least launches=100 --levels 2 --tolerance 1e-7

#include "check.h"
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(50);
  double (*a)[n] = (void *)random_f64(n * n),
         (*l)[n] = (void *)random_f64(n * n);
  double *x = random_f64(n);
  for (int i = 0; i < n; ++i)
    a[i][i] += 5, l[i][i] += n;

  enter_gpu();
  for (int k = 0; k < n; ++k) {
    double norm = 0;
    for (int i = 0; i < n; ++i)
      norm += a[i][k] * a[i][k];
    for (int i = 0; i < n; ++i)
      a[i][k] /= sqrt(norm);
    for (int j = k + 1; j < n; ++j) {
      double along = 0;
      for (int i = 0; i < n; ++i)
        along += a[i][k] * a[i][j];
      for (int i = 0; i < n; ++i)
        a[i][j] -= along * a[i][k];
    }
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) {
      for (int k = 0; k < j; ++k)
        l[i][j] -= l[i][k] * l[j][k];
      l[i][j] /= l[j][j];
    }
    for (int k = 0; k < i; ++k)
      l[i][i] -= l[i][k] * l[i][k];
    l[i][i] = sqrt(l[i][i]);
  }
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j)
      x[i] -= l[i][j] * x[j];
    x[i] /= l[i][i];
  }
  exit_gpu();

  check_f64("a", a[0], n * n);
  check_f64("l", l[0], n * n);
  check_f64("x", x, n);
}
