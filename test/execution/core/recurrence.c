// A true recurrence stays serial, and the report says why.
//
// RUN: %differential %s --serial any

#include <math.h>
#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(20000);
  double *x = random_f64(n);
  enter_gpu();
  for (int i = 1; i < n; ++i)
    x[i] = 0.5 * sin(x[i - 1]) + x[i];
  exit_gpu();
  check_f64("x", x, n);
}
