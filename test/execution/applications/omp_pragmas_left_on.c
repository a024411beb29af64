// Built with -fopenmp, as the Makefiles of most simulation codes do. The pragmas say that the loops are parallel.
//
// RUN: %differential %s --parallel \
// RUN:   --flags=-fopenmp

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(40000);
  double *u = random_f64(n), *v = calloc(n, sizeof *v);

  enter_gpu();
  for (int step = 0; step < 10; step++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      v[i] = (u[i - 1] + u[i + 1]) / 2;
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      u[i] = v[i];
  }
  exit_gpu();

  check_f64("u", u, n);
  return !(u[9] > 0 && u[9] < 1);
}
