// A first-order linear recurrence is a scan.
//
// RUN: %differential %s --parallel --at-most launches=6

#include <offload.h>

#include "check.h"

void smooth(int n, const double *keep, const double *sample, double *level) {
  enter_gpu();
  for (int i = 1; i < n; ++i)
    level[i] = keep[i] * level[i - 1] + (1 - keep[i]) * sample[i];
  exit_gpu();
}

int main(void) {
  int n = opaque(100003);
  double *level = random_f64(n);
  smooth(n, random_f64(n), random_f64(n), level);
  check_f64("level", level, n);
}
