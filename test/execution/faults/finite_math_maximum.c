// With finite math, no NaN may stand in for "nothing yet".
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-ffast-math'

#include <math.h>
#include <offload.h>

#include "check.h"

float peak(int n, const float *a) {
  float most = -1;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    most = fmaxf(a[i], most);
  exit_gpu();
  return most;
}

int main(void) {
  int n = opaque(400000);
  printf("%g\n", peak(n, random_f32(n)));
}
