// The same pointer as input and output is still parallel.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

void axpy(double *out, const double *x, const double *y, double alpha,
          size_t n) {
  enter_gpu();
  for (size_t i = 0; i < n; ++i)
    out[i] = alpha * x[i] + y[i];
  exit_gpu();
}

int main(void) {
  size_t n = opaque(50021);
  double *x = random_f64(n), *y = random_f64(n);
  axpy(y, x, y, 2.5, n);
  axpy(x, x, x, 0.5, n);
  check_f64("x", x, n);
  check_f64("y", y, n);
}
