// The mode changes between two loops of one region.
//
// RUN: %differential %s --launched
// RUN: %differential %s --launched --serial fp-environment --flags=-frounding-math

#include "check.h"
#include <fenv.h>
#include <offload.h>

int main(void) {
  int n = opaque(5000), *whole = random_ints(n, 1000);
  double *nearest = random_f64(n), *down = random_f64(n);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    whole[i] += 3;
  for (int i = 0; i < n; ++i)
    nearest[i] = 1.0 / whole[i];
  fesetround(FE_DOWNWARD);
  for (int i = 0; i < n; ++i)
    down[i] = 1.0 / whole[i];
  fesetround(FE_TONEAREST);
  exit_gpu();
  check_bytes("nearest", nearest, n * sizeof *nearest);
  check_bytes("down", down, n * sizeof *down);
}
