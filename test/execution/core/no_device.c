// Without a usable device the program still gives its answer.
//
// RUN: %differential %s --serial no-device --devices cuda:99

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(20000);
  double *x = random_f64(n);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] *= 3;
  exit_gpu();
  check_f64("x", x, n);
}
