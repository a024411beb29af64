// Host kernels call the vector forms of libm's functions, except in strict mode.
// RUN: %differential %s --parallel --levels 2 --devices cpu
// RUN: %offload-cc -O2 -S %s -o - | grep -E 'call.*_ZGVbN2v_exp'
// RUN: %offload-cc -O2 -S -mllvm -offload-fp=strict %s -o - | not grep _ZGV
#include <math.h>

#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// clang-format off
int main(void) {
  int n = opaque(5001);
  double *x = random_f64(n), *y = random_f64(n);
  NEST(FOR(i, 0, n) y[i] = exp(x[i]) + log(1 + y[i]));
  check_f64("y", y, n);
}
