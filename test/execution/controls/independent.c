// The user vouches for segments that the compiler cannot tell apart.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

void smooth_segments(double *values, const int *start, int segments) {
  enter_gpu();
  OFFLOAD_INDEPENDENT
  for (int s = 0; s < segments; ++s)
    for (int i = start[s] + 1; i < start[s + 1]; ++i)
      values[i] = values[i] * values[i - 1] + 0.25;
  exit_gpu();
}

int main(void) {
  int segments = opaque(5000);
  int *start = random_ints(segments + 1, 12);
  for (int s = 0; s < segments; ++s)
    start[s + 1] += start[s];
  double *values = random_f64(start[segments]);
  smooth_segments(values, start, segments);
  check_f64("values", values, start[segments]);
}
