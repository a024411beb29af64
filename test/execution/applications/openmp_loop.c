// A project that already builds with -fopenmp adds the markers. The loop under the pragma should still be found.
//
// RUN: %differential %s --parallel \
// RUN:   --flags=-fopenmp

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(80000);
  float *level = random_f32(n);
  enter_gpu();
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    level[i] = level[i] * (1 - level[i]);
  exit_gpu();
  check_f32("level", level, n);
}
