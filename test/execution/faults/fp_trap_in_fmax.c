// The program traps on invalid operations, as debug builds of simulations do.
// Its data holds no NaN.
//
// RUN: %differential %s --serial floating-point-mode \
// RUN:   --flags='-D_GNU_SOURCE'

#include "check.h"
#include <fenv.h>
#include <math.h>
#include <offload.h>

int main(void) {
  int n = opaque(300000);
  double *speed = random_f64(n), fastest = 0;
  feenableexcept(FE_INVALID);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    fastest = fmax(fastest, speed[i]);
  exit_gpu();
  printf("%.9f\n", fastest);
}
